#include <gclab/collectors/policy/guarantee.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

Decision<bool> to_space_is_occupied(const PromotionOutlook& outlook) {
  return {false, fmt::format("to-space still holds {}, so survivors have nowhere to go",
                             format_size(outlook.to_space_used))};
}

std::string expectation(const char* which, std::size_t promoted, std::size_t free) {
  return fmt::format("{} scavenge is expected to promote {}, and old has {} free", which,
                     format_compared(promoted, free), format_compared(free, promoted));
}

}  // namespace

bool serial_scavenge_is_safe(const PromotionOutlook& outlook, bool handle_promotion_failure) {
  const std::size_t room = outlook.old_max - outlook.old_used;
  return outlook.to_space_used == 0 &&
         (room >= outlook.young_used ||
          (handle_promotion_failure && room >= outlook.expected_bytes));
}

Decision<bool> serial_may_scavenge(const PromotionOutlook& outlook, bool handle_promotion_failure) {
  if (outlook.to_space_used > 0) return to_space_is_occupied(outlook);
  const std::size_t room = outlook.old_max - outlook.old_used;
  const bool is_safe = serial_scavenge_is_safe(outlook, handle_promotion_failure);
  if (room >= outlook.young_used || !handle_promotion_failure) {
    return {is_safe,
            fmt::format("old has room for {}, and young holds {}{}",
                        format_compared(room, outlook.young_used),
                        format_compared(outlook.young_used, room),
                        handle_promotion_failure ? "" : " (HandlePromotionFailure is off)")};
  }
  const std::size_t expected = std::min(outlook.expected_bytes, outlook.young_used);
  return {is_safe,
          fmt::format("a young collection is expected to promote {} of young's {}, and old has "
                      "room for {}",
                      format_compared(expected, room), format_size(outlook.young_used),
                      format_compared(room, expected))};
}

Decision<bool> parallel_may_scavenge(const PromotionOutlook& outlook) {
  if (outlook.to_space_used > 0) return to_space_is_occupied(outlook);
  const std::size_t free = outlook.old_capacity - outlook.old_used;
  const std::size_t expected = std::min(outlook.expected_bytes, outlook.young_used);
  return {expected < free, expectation("a", expected, free)};
}

Decision<bool> parallel_needs_full(const PromotionOutlook& outlook) {
  const std::size_t free = outlook.old_capacity - outlook.old_used;
  return {outlook.expected_bytes > free, expectation("the next", outlook.expected_bytes, free)};
}

}  // namespace gclab
