#include <gclab/collectors/policy/tenuring.hpp>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Decision<unsigned> tenure_by_age_table(const Survivors& survivors) {
  std::size_t total = 0;
  for (unsigned age = 1; age < survivors.bytes_by_age.size(); ++age) {
    total += survivors.bytes_by_age[age];
    if (total > survivors.desired_bytes && age <= survivors.max_threshold) {
      return {age, fmt::format("survivors up to age {} take {}, more than the {} desired", age,
                               format_compared(total, survivors.desired_bytes),
                               format_compared(survivors.desired_bytes, total))};
    }
  }
  return {survivors.max_threshold,
          fmt::format("the survivors take {}, and {} are desired", format_size(total),
                      format_size(survivors.desired_bytes))};
}

Decision<unsigned> tenure_at_maximum(const Survivors& survivors) {
  return {survivors.max_threshold,
          fmt::format("MaxTenuringThreshold is {}", survivors.max_threshold)};
}

}  // namespace gclab
