#include <gclab/collectors/policy/placement.hpp>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Decision<bool> SerialPlacement::tries_old(std::size_t bytes, std::size_t eden_capacity) const {
  if (pretenures(bytes)) {
    return {true,
            fmt::format("it is at least PretenureSizeThreshold, {}", format_size(threshold_))};
  }
  if (bytes > eden_capacity) {
    return {true, fmt::format("it is larger than eden's {}", format_size(eden_capacity))};
  }
  if (tight_) return {true, why_tight};
  return {false, {}};
}

Decision<bool> ParallelPlacement::tries_old(std::size_t bytes, std::size_t eden_capacity) {
  if (bytes >= eden_capacity / 2) {
    return {true, fmt::format("it does not fit in what is left of eden, and is at least half of "
                              "eden's {}",
                              format_size(eden_capacity))};
  }
  if (march_ == march_length) march_ = 0;
  if (march_ == 0) return {false, {}};
  return {true, fmt::format("a full collection made no room in eden, so the next {} requests skip "
                            "collecting, and this is number {}",
                            march_length - 1, march_++)};
}

void ParallelPlacement::collected_for(std::size_t bytes, std::size_t eden_capacity, bool fitted) {
  if (fitted) {
    march_ = 0;
  } else if (march_ == 0 && bytes < eden_capacity / 2) {
    march_ = 1;
  }
}

}  // namespace gclab
