// How to keep to a pause goal: the size of the nursery, when to start a cycle, and when to hold the
// program back so that the cycle ends in time.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include <gclab/collectors/policy/decision.hpp>
#include <gclab/collectors/policy/nursery_planning.hpp>

namespace gclab {

// Sizes the nursery so that a scavenge takes half of the goal, which leaves the rest for noise. It
// shrinks at once and grows slowly.
class NurseryForGoal {
 public:
  static constexpr std::size_t least_bytes = 16 * 1024;

  explicit NurseryForGoal(double goal_ms);

  // A program may at any time begin to keep all that it makes. This bounds that one pause.
  std::size_t most_bytes() const;
  std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }

  void record(const Survival& found, std::size_t room_bytes);  // and stays within the room

 private:
  double goal_ms_;
  double bytes_;
  // For each byte of the nursery. One estimate follows any rise, and soon forgets it. The other
  // at most doubles, and remembers for long, so a program with bursts keeps a small nursery.
  double recent_ms_per_byte_ = 0;
  double lasting_ms_per_byte_ = 0;
};

// The runway is the room in old that the program will use up while a cycle runs.
class Pacer {
 public:
  void record_growth(std::size_t bytes, double now_ms);  // of what old holds

  // A cycle starts when the room is under this: three runways, and at least an eighth of old.
  // But an eighth of the room that the last one left must have been used, or it would free nothing.
  std::size_t start_room_bytes(std::size_t old_bytes, std::size_t old_capacity) const;
  std::string explain(std::size_t old_bytes, std::size_t room_bytes, std::size_t start_bytes) const;
  // For old: enough that cycles run for a small part of the time, within three times the live data.
  Decision<std::size_t> capacity_for(std::size_t live_bytes) const;

  void begin_cycle(std::size_t old_bytes, std::size_t room_bytes);
  // The program may use half of the room freely, and the rest only as the cycle's work gets done.
  // This is the room that must be left after that much work. It falls towards 0.
  std::size_t least_room_bytes(double worked_ms) const;
  void end_cycle(double worked_ms, std::size_t room_bytes);
  // After a compaction or a growth of the heap.
  void record_new_room(std::size_t room_bytes) { room_at_end_ = room_bytes; }

 private:
  std::size_t runway_bytes(std::size_t old_bytes) const;
  double cycle_ms(std::size_t old_bytes) const;

  // Sums that decay with time, so that their ratio is the recent rate of growth.
  double grown_bytes_ = 0;
  double growing_ms_ = 0;
  double last_growth_ms_ = 0;
  double ms_per_byte_ = 0.5 / (1024 * 1024);  // of old, for a cycle
  std::size_t old_at_start_ = 0;
  std::size_t room_at_start_ = 0;
  std::size_t room_at_end_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace gclab
