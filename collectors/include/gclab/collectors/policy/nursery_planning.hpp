// How to divide free memory between a nursery and its copy reserve so that the whole run is
// shortest, and how much free memory pays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

// What one collection found in the nursery, and how long it took.
struct Survival {
  std::size_t nursery_bytes = 0;
  std::size_t survived_bytes = 0;
  double ms = 0;
};

struct NurseryPlan {
  // What is done when the nursery is full.
  enum class Action : std::uint8_t {
    scavenge,
    promote_in_place,  // it lies next to old's objects, and joins them untraced
    compact,           // it has taken all that was free
  };

  std::size_t bytes = 0;
  Action action = Action::compact;
};

// While a program builds its data, most of a nursery survives and a scavenge would only move it.
// So after such a scavenge, nurseries are promoted in place. Between them a small one is scavenged,
// as a sample, to see whether the building goes on. A program's first nursery is such a sample.
//
// The garbage that is promoted in this way is at most a twelfth of the free memory at a time, and
// only brings the next full collection nearer.
class BuildingPhase {
 public:
  bool record_scavenge(const Survival& found);  // returns whether it was a sample
  void record_promotion_in_place(std::size_t bytes);
  void end();

  // Nothing if the program is not building, or if too little is free to take a sample.
  std::optional<Decision<NurseryPlan>> plan(std::size_t free_bytes) const;
  bool is_over() const { return state_ == State::is_over; }
  std::size_t built_bytes() const { return built_bytes_; }

 private:
  enum class State : std::uint8_t { needs_sample, is_building, is_over };

  State state_ = State::needs_sample;
  Survival last_scavenge_;
  std::size_t built_bytes_ = 0;  // promoted since it began
  unsigned empty_samples_ = 0;
};

// A round is some scavenges and then one full collection. The planner keeps the round's time in
// collections least for each byte allocated. A scavenge that copies S bytes of a nursery of N lets
// the program allocate N - S more before the full collection. So it is worth doing while its time
// for each of those bytes is under the round's average, were the round to end now.
class NurseryPlanner {
 public:
  void record_scavenge(const Survival& found, bool has_failed);
  void record_promotion_in_place(std::size_t bytes);
  void record_full(const Survival& found, std::size_t live_bytes);

  Decision<NurseryPlan> plan(std::size_t old_bytes, std::size_t free_bytes) const;

  bool may_be_building() const { return !building_.is_over(); }
  double full_ms(std::size_t old_bytes) const;  // predicted

 private:
  struct Round {
    double allocated_bytes = 0;
    double ms = 0;
    std::vector<Survival> first_scavenges;
    bool has_failed = false;
  };

  double copy_ms(double bytes) const;
  std::size_t nursery_with_reserve(std::size_t free_bytes) const;
  double expected_survivors(std::size_t nursery_bytes) const;
  static bool has_paid(const Survival& scavenge, double round_ms_per_byte);

  BuildingPhase building_;
  Round round_;
  std::vector<Survival> recent_;
  double most_survivors_ = 0;  // in bytes; it fades with each round
  bool has_started_ = false;
  // Sums that decay, so that their ratio is the recent cost of copying a byte.
  double copied_bytes_ = 0;
  double copying_ms_ = 0;
  double last_full_ms_ = 0;
  std::size_t last_live_bytes_ = 0;
  // Dead objects in old can keep young ones alive, which a full collection does not see. So after a
  // scavenge that did not pay, twice as many rounds as the last time go without one.
  unsigned rounds_to_skip_ = 0;
  unsigned backoff_rounds_ = 0;
};

struct HeapCost {
  std::size_t live_bytes = 0;
  std::size_t capacity = 0;
  double collecting_share = 0;  // of the time since the last decision
};

// Collecting costs less in proportion to the free memory. This is the capacity at which it would
// take 5% of the time, but the free memory is from half to three times the live, plus a little.
Decision<std::size_t> capacity_that_pays(const HeapCost& heap);

}  // namespace gclab
