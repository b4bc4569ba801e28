// The promotion guarantee: a young collection starts only if old is likely to take what it
// promotes, because recovering from a failed one costs more than a full collection.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

struct PromotionOutlook {
  std::size_t young_used = 0;
  std::size_t to_space_used = 0;
  std::size_t expected_bytes = 0;  // the padded average of earlier promotions
  std::size_t old_used = 0;
  std::size_t old_capacity = 0;
  std::size_t old_max = 0;
};

// Serial counts the room into which old could grow. Without HandlePromotionFailure it does not
// trust the average, and needs room for all of young.
Decision<bool> serial_may_scavenge(const PromotionOutlook& outlook, bool handle_promotion_failure);
// The same without a reason, for a caller that asks often.
bool serial_scavenge_is_safe(const PromotionOutlook& outlook, bool handle_promotion_failure);

// Parallel counts only what is free now.
Decision<bool> parallel_may_scavenge(const PromotionOutlook& outlook);

// After a scavenge Parallel looks ahead to the next, and makes room for it at once: "Ergonomics".
Decision<bool> parallel_needs_full(const PromotionOutlook& outlook);

}  // namespace gclab
