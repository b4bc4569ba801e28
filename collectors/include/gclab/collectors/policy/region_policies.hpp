// G1's decisions about old and about the whole heap: when marking starts, which regions mixed
// collections take, and when the heap grows or shrinks.
#pragma once

#include <cstddef>
#include <span>

#include <gclab/collectors/policy/decision.hpp>
#include <gclab/collectors/policy/geometry.hpp>
#include <gclab/collectors/policy/pause_prediction.hpp>

namespace gclab {

// The initiating heap occupancy: how much old and humongous regions may take before a cycle starts.
class Ihop {
 public:
  struct Settings {
    std::size_t percent = 45;
    bool is_adaptive = true;
    std::size_t max_heap_bytes = 0;
    std::size_t reserve_percent = 10;
    std::size_t waste_percent = 5;
    double confidence = 0.5;
  };

  explicit Ihop(const Settings& settings);

  // Both in the program's own running time.
  void sample_marking(double until_first_mixed_ms) { marking_ms_.sample(until_first_mixed_ms); }
  void sample_growth(std::size_t bytes, double ms);

  std::size_t threshold(std::size_t capacity, std::size_t young_bytes) const;
  std::string why(std::size_t capacity, std::size_t young_bytes) const;  // a noun phrase

 private:
  bool has_adapted() const;
  std::size_t goal(std::size_t capacity) const;
  std::size_t growth_while_marking() const;

  Settings settings_;
  Prediction marking_ms_;
  Prediction bytes_per_ms_;
};

// Which candidates are collected, and how many at a time. They are given by their live bytes, least
// first.
struct MixedRules {
  std::size_t region_bytes = 0;
  std::size_t count_target = 8;
  std::size_t waste_percent = 5;
  std::size_t most_percent = 10;

  std::size_t share(std::size_t candidates) const;
  // How many are worth collecting, in a heap of so many regions.
  Decision<std::size_t> prune(std::span<const std::size_t> live_bytes, std::size_t regions) const;
  // How many the next pause takes: its share of the `at_first` that pruning left, and more while
  // they fit `spare_ms`.
  Decision<std::size_t> take(std::span<const std::size_t> live_bytes, std::size_t at_first,
                             std::size_t regions, const PauseModel& model, double spare_ms) const;
};

// All sizes are in regions.
class RegionHeapSizing {
 public:
  struct Settings {
    std::size_t min = 1;
    std::size_t initial = 1;
    std::size_t max = 1;
    FreeRatios free = {40, 70};
    unsigned time_ratio = 12;
    std::size_t expand_percent = 20;
  };

  explicit RegionHeapSizing(const Settings& settings) : settings_(settings) {}

  // After a trace of the whole heap.
  Decision<std::size_t> after_marking(std::size_t capacity, std::size_t used) const;
  // After a young pause, which with the program's time before it took `elapsed_ms`.
  Decision<std::size_t> after_pause(std::size_t capacity, double pause_ms, double elapsed_ms);

 private:
  // The pauses since one took too great a share of the time.
  struct Window {
    std::size_t pauses = 0;
    std::size_t over = 0;
    double sum_over = 0;
    double pause_ms = 0;
    double elapsed_ms = 0;
  };

  std::size_t growth(std::size_t capacity, double excess) const;
  double time_goal() const { return 1 / (1.0 + settings_.time_ratio); }

  Settings settings_;
  Window window_;
};

}  // namespace gclab
