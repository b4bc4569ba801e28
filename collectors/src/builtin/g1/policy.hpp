// G1's decisions from pause to pause. Young pauses go Normal, ..., Concurrent Start, Normal while
// the cycle runs, Prepare Mixed, Mixed, ..., Normal. It changes only in a stop.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <gclab/collectors/layout/regions.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/region_policies.hpp>

namespace gclab::g1 {

enum class YoungKind : std::uint8_t { normal, concurrent_start, prepare_mixed, mixed };

class Policy {
 public:
  struct YoungOutcome {
    YoungKind kind;
    PauseSample sample;
    std::size_t eden_regions;
    std::size_t promoted_bytes;
    bool survivor_overflowed;
    std::span<const std::size_t> bytes_by_age;
  };

  Policy(const Options& options, const Regions& regions);

  // --- Young ---

  const Decision<std::size_t>& young_target() const { return young_target_; }
  std::size_t survivor_limit() const;
  const Decision<unsigned>& threshold() const { return threshold_; }
  Tenuring tenuring() const;
  YoungKind next_kind() const;
  double predicted_ms(std::size_t old_regions) const;

  // --- Starting a cycle, if none is running ---

  // Whether old and humongous regions, with `bytes` more, are past the initiating occupancy.
  bool is_over(std::size_t bytes) const;
  std::string describe_occupancy(std::size_t bytes) const;
  void want_cycle(std::string reason) { cycle_reason_ = std::move(reason); }
  void want_cycle_if_over();
  const std::string& why_cycle() const { return *cycle_reason_; }
  double wait_ms(double now_ms) const;  // before Remark or Cleanup

  // --- Mixed collections ---

  // Of regions with these live bytes, least first. Returns how many of them become candidates.
  Decision<std::size_t> choose_candidates(std::vector<std::size_t> live_bytes);
  std::size_t candidates_taken() const { return taken_; }
  Decision<std::size_t> candidates_to_take() const;
  void drop_candidates();

  // --- The end of each pause, in this order. Capacities are in regions ---

  Decision<std::size_t> capacity_after_young(double start_ms, double now_ms);
  Decision<std::size_t> capacity_after_marking() const;
  void end_young(const YoungOutcome& outcome, double start_ms);
  void end_full();
  void end_pause(const Pause& pause, double now_ms);

 private:
  enum class Stage : std::uint8_t { young_only, prepare_mixed, mixed };

  std::size_t capacity_bytes() const { return regions_.committed() * regions_.region_bytes(); }
  std::size_t tenured_bytes() const;
  std::size_t ihop_bytes() const;
  double running_ms(double now_ms) const { return now_ms - paused_ms_; }
  std::optional<Decision<std::size_t>> fixed_young() const;
  YoungLimits young_limits() const;
  void size_young();
  Survivors survivors() const;
  void sample_rates(const YoungOutcome& outcome, double start_ms);

  const Options& options_;
  const Regions& regions_;
  const double goal_ms_;
  const double interval_ms_;
  const double confidence_;
  const TenuringRule tenuring_rule_;
  const MixedRules mixed_rules_;
  PauseModel model_;
  PauseBudget budget_;
  Prediction cycle_pause_ms_;
  Prediction eden_regions_per_ms_;
  Ihop ihop_;
  RegionHeapSizing sizing_;

  Decision<std::size_t> young_target_;
  std::size_t usual_target_ = 0;  // the latest not for a mixed pause, before the reserve cut it
  Decision<unsigned> threshold_;
  // Of the last young pause.
  std::array<std::size_t, max_age + 1> bytes_by_age_ = {};
  std::size_t promoted_bytes_ = 0;
  bool survivor_overflowed_ = false;
  std::size_t humongous_regions_ = 0;

  Stage stage_ = Stage::young_only;
  std::optional<std::string> cycle_reason_;  // if the next young pause is to start one
  std::vector<std::size_t> candidates_;      // their live bytes
  std::size_t taken_ = 0;

  double paused_ms_ = 0;
  double last_end_ms_ = 0;
  // In the program's running time.
  double last_young_at_ms_ = 0;
  std::optional<double> cycle_began_at_ms_;
};

}  // namespace gclab::g1
