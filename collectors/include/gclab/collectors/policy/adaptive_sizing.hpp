// Parallel's adaptive size policy. It has three goals, and the first that is missed decides: short
// pauses, then throughput, then a small footprint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <gclab/collectors/policy/averages.hpp>
#include <gclab/collectors/policy/decision.hpp>
#include <gclab/collectors/policy/geometry.hpp>
#include <gclab/collectors/policy/tenuring.hpp>

namespace gclab {

class AdaptiveSizing {
 public:
  struct Settings {
    FreeRatios free;
    unsigned min_survivor_ratio;
    std::optional<unsigned> pause_goal_ms;
    double cost_goal;  // the share of time spent collecting
    unsigned average_weight;
    unsigned survivor_padding;
  };

  AdaptiveSizing(Geometry geometry, const Settings& settings);

  // Collections that the program asked for are not recorded.
  void record_scavenge(double start_ms, double end_ms, std::size_t eden, const Survivors& left);
  void record_full(double start_ms, double end_ms);

  // The share of time spent collecting, from 0 to 1.
  double cost() const;

  // After a scavenge. Both stay put until the fifth.
  Decision<std::size_t> survivor_size(std::size_t current) const;
  Decision<unsigned> threshold(const Survivors& left) const;

  // After any collection, beside two survivor spaces that take `survivors` bytes together.
  Decision<std::size_t> eden_size(std::size_t current, std::size_t survivors) const;

  // After a full collection.
  Decision<std::size_t> old_capacity(std::size_t used, std::size_t expected_promotion,
                                     std::size_t eden);

 private:
  // The collections of one kind, and the space whose size governs them: eden or promo.
  struct History {
    const char* name;
    std::size_t boost_half_life;  // in collections
    PaddedAverage pause_ms{25, 1};
    PaddedAverage cost{25, 0};
    LinearFit pause_by_size = {};
    double last_end_ms = 0;

    void record(double start_ms, double end_ms, std::size_t size);
  };

  Decision<double> growth(const History& own, const History& other, double own_share) const;
  std::size_t scaled(std::size_t size, double growth) const;
  std::size_t survivor_limit() const;
  bool warmed_up() const { return minor_.cost.samples() >= 5; }

  Geometry geometry_;
  Settings settings_;
  History minor_{"young", 8};
  History major_{"full", 2};
  PaddedAverage survived_;
  std::size_t promo_;  // the free space wanted in old
};

}  // namespace gclab
