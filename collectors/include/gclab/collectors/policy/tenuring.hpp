// The age at which a young collection promotes an object instead of copying it again.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

// What a successful young collection left behind.
struct Survivors {
  std::span<const std::size_t> bytes_by_age;  // in the survivor space; [0] is 0
  std::size_t capacity = 0;                   // of that space
  std::size_t desired_bytes = 0;              // TargetSurvivorRatio percent of it
  std::size_t promoted_bytes = 0;
  bool overflowed = false;  // an object was promoted for lack of room
  unsigned threshold = 0;   // that this collection used
  unsigned max_threshold = 0;
};

// Gives the next collection's threshold, which the collector caps at `max_threshold`. The first is
// `max_threshold`. Each heap calls a copy of its own, so a rule may keep state.
using TenuringRule = std::function<Decision<unsigned>(const Survivors&)>;

// Serial's: the first age at which the running total of bytes exceeds the desired size.
Decision<unsigned> tenure_by_age_table(const Survivors& survivors);

// Parallel's, without the adaptive size policy.
Decision<unsigned> tenure_at_maximum(const Survivors& survivors);

}  // namespace gclab
