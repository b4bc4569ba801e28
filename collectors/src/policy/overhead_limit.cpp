#include <gclab/collectors/policy/overhead_limit.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Decision<bool> OverheadLimit::exceeded(const Overhead& overhead) {
  const std::size_t eden_free = overhead.eden_max - std::min(overhead.eden_used, overhead.eden_max);
  const std::size_t old_free = overhead.old_max - overhead.old_used;
  const bool strike = enabled_ && 100 * overhead.cost > time_percent_ &&
                      100 * eden_free < free_percent_ * overhead.eden_max &&
                      100 * old_free < free_percent_ * overhead.old_max;
  strikes_ = strike ? strikes_ + 1 : 0;
  if (strikes_ < fatal_strikes) return {false, {}};
  strikes_ = 0;
  return {true,
          fmt::format("collecting takes {:.1f}% of the time, and {} full collections in a row "
                      "left under {}% free: {} in eden and {} in old",
                      100 * overhead.cost, fatal_strikes, free_percent_, format_size(eden_free),
                      format_size(old_free))};
}

}  // namespace gclab
