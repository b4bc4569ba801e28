// The capacity of tempo's heap and, under a pause goal, how much of it is kept for the nursery.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>
#include <gclab/collectors/policy/pacing.hpp>

namespace gclab {

// What the flags allow. Both are multiples of a huge page, and so is each capacity between them.
struct CapacityLimits {
  std::size_t least = 0;
  std::size_t most = 0;

  std::size_t nearest(std::size_t bytes) const;  // rounded up
};

struct HeapDivision {
  std::size_t capacity = 0;
  std::size_t nursery_room = 0;  // the nursery takes as much of it as the goal allows

  std::size_t old_capacity() const { return capacity - nursery_room; }
  bool operator==(const HeapDivision&) const = default;
};

// It keeps a wanted capacity, which the heap follows in steps that each fit a short stop.
// `old_room` is always the free memory in old that survivors can be promoted into.
class PacedSizing {
 public:
  // With less room than this, old might not take even the least nursery.
  static constexpr std::size_t vital_room_bytes = 8 * NurseryForGoal::least_bytes;

  PacedSizing(CapacityLimits limits, std::size_t capacity, std::size_t most_nursery_bytes);

  const Decision<std::size_t>& wanted() const { return wanted_; }
  // Wants this capacity for old, and the nursery's room besides.
  void want_for_old(Decision<std::size_t> old_capacity);
  // The heap grows rather than stall the program: by a quarter, and by an object that found no
  // hole.
  bool must_grow(HeapDivision now, std::size_t old_room) const;
  void want_growth(std::size_t capacity, std::size_t old_room, std::size_t object_bytes);

  // The wanted capacity at once, when old is compact and needs so much.
  HeapDivision around(std::size_t old_bytes) const;
  // One step towards it. The heap grows at once, and the nursery may take an eighth of the growth.
  // It shrinks by a huge page at a time.
  HeapDivision next(HeapDivision now) const;
  // A full collection of a nearly full heap may have left the nursery less than its usual room.
  bool may_regain_granule(HeapDivision now, std::size_t old_room) const;

  static std::size_t nursery_bytes(std::size_t for_goal, HeapDivision now, std::size_t old_room);

 private:
  std::size_t nursery_room_in(std::size_t capacity) const;

  CapacityLimits limits_;
  std::size_t most_nursery_bytes_;
  Decision<std::size_t> wanted_;
};

}  // namespace gclab
