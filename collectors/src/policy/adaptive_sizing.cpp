#include <gclab/collectors/policy/adaptive_sizing.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/policy/serial_sizing.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr double shrink_step = 0.05;
constexpr double growth_step = 0.20;
constexpr double cost_tolerance = 1.1;  // by which one kind must cost more to move the threshold

double share_of_sum(std::size_t part, std::size_t other) {
  return static_cast<double>(part) / static_cast<double>(part + other);
}

}  // namespace

AdaptiveSizing::AdaptiveSizing(Geometry geometry, const Settings& settings)
    : geometry_(std::move(geometry)),
      settings_(settings),
      survived_(settings.average_weight, settings.survivor_padding),
      promo_(std::min(geometry_.split(geometry_.young.initial).eden, geometry_.old.initial)) {}

void AdaptiveSizing::History::record(double start_ms, double end_ms, std::size_t size) {
  const double pause = end_ms - start_ms;
  pause_ms.sample(pause);
  cost.sample(end_ms > last_end_ms ? pause / (end_ms - last_end_ms) : 0);
  pause_by_size.sample(static_cast<double>(size), pause);
  last_end_ms = end_ms;
}

void AdaptiveSizing::record_scavenge(double start_ms, double end_ms, std::size_t eden,
                                     const Survivors& left) {
  minor_.record(start_ms, end_ms, eden);
  survived_.sample_bytes(std::accumulate(left.bytes_by_age.begin(), left.bytes_by_age.end(),
                                         left.overflowed ? left.promoted_bytes : 0));
}

void AdaptiveSizing::record_full(double start_ms, double end_ms) {
  major_.record(start_ms, end_ms, promo_);
}

double AdaptiveSizing::cost() const {
  return std::min(1.0, minor_.cost.average() + major_.cost.average());
}

// The fraction by which to grow the space that governs `own`, which is `own_share` of both spaces.
Decision<double> AdaptiveSizing::growth(const History& own, const History& other,
                                        double own_share) const {
  const History& longer = own.pause_ms.padded() > other.pause_ms.padded() ? own : other;
  if (settings_.pause_goal_ms && longer.pause_ms.padded() > *settings_.pause_goal_ms) {
    const bool helps = &longer == &own && own.pause_by_size.slope() >= 0;
    return {helps ? -shrink_step : 0,
            fmt::format("{} pauses take up to {:.1f} ms, and MaxGCPauseMillis is {}", longer.name,
                        longer.pause_ms.padded(), *settings_.pause_goal_ms)};
  }
  const std::string costs = fmt::format(
      "collecting takes {:.1f}% of the time, and GCTimeRatio "
      "allows {:.1f}%",
      100 * cost(), 100 * settings_.cost_goal);
  if (cost() > settings_.cost_goal) {
    const std::size_t earlier = std::max<std::size_t>(own.cost.samples(), 1) - 1;
    const unsigned boost_percent = 80U >> std::min<std::size_t>(earlier / own.boost_half_life, 7);
    const double blame = own.cost.average() / (own.cost.average() + other.cost.average());
    return {(growth_step + boost_percent / 100.0) * blame, costs};
  }
  return {warmed_up() ? -shrink_step * own_share : 0, "the goals are met: " + costs};
}

std::size_t AdaptiveSizing::scaled(std::size_t size, double growth) const {
  const auto exact = static_cast<std::size_t>(static_cast<double>(size) * (1 + growth));
  return std::max(round_up(exact, geometry_.grain), geometry_.grain);
}

std::size_t AdaptiveSizing::survivor_limit() const {
  return std::max(round_down(geometry_.young.max / settings_.min_survivor_ratio, geometry_.grain),
                  geometry_.grain);
}

Decision<std::size_t> AdaptiveSizing::survivor_size(std::size_t current) const {
  if (!warmed_up()) return {current, "fewer than 5 scavenges have been measured"};
  const std::size_t expected = survived_.padded_bytes();
  return {std::min(scaled(expected, 0), survivor_limit()),
          fmt::format("up to {} is expected to survive a scavenge", format_size(expected))};
}

Decision<unsigned> AdaptiveSizing::threshold(const Survivors& left) const {
  if (!warmed_up()) return {left.threshold, "fewer than 5 scavenges have been measured"};
  const unsigned lower = left.threshold > 1 ? left.threshold - 1 : left.threshold;
  if (left.overflowed) {
    return {lower, fmt::format("the survivor space of {} overflowed", format_size(left.capacity))};
  }
  if (scaled(survived_.padded_bytes(), 0) > survivor_limit()) {
    return {lower,
            fmt::format("up to {} is expected to survive, and a survivor space is at most {}",
                        format_size(survived_.padded_bytes()), format_size(survivor_limit()))};
  }
  const double minor = minor_.cost.average();
  const double major = major_.cost.average();
  unsigned next = left.threshold;
  if (minor > cost_tolerance * major) next = lower;
  if (major > cost_tolerance * minor) next = std::min(next + 1, left.max_threshold);
  return {next, fmt::format("young collections take {:.1f}% of the time, and full ones {:.1f}%",
                            100 * minor, 100 * major)};
}

Decision<std::size_t> AdaptiveSizing::eden_size(std::size_t current, std::size_t survivors) const {
  const Decision<double> step = growth(minor_, major_, share_of_sum(current, promo_));
  const auto beside_survivors = [&](std::size_t young) {
    return std::max(young, survivors + geometry_.grain) - survivors;
  };
  const std::size_t least = beside_survivors(geometry_.young.min);
  const std::size_t most = beside_survivors(geometry_.young.max);
  const std::size_t size = std::clamp(scaled(current, step.value), least, most);
  if (current >= least && current <= most) return {size, step.reason};
  return {size, fmt::format("young is at {} {}, of which the survivor spaces take {}",
                            current > most ? "most" : "least",
                            format_size(current > most ? geometry_.young.max : geometry_.young.min),
                            format_size(survivors))};
}

Decision<std::size_t> AdaptiveSizing::old_capacity(std::size_t used, std::size_t expected_promotion,
                                                   std::size_t eden) {
  const Decision<double> step = growth(major_, minor_, share_of_sum(promo_, eden));
  promo_ = std::min(scaled(promo_, step.value), scaled(geometry_.old.max - used, 0));
  const std::size_t wanted =
      std::clamp(used + promo_ + expected_promotion, capacity_with_free(used, settings_.free.min),
                 capacity_with_free(used, settings_.free.max));
  return {std::clamp(round_up(wanted, geometry_.grain), geometry_.old.min, geometry_.old.max),
          fmt::format("it holds {}, and should have {} free beside the {} that a scavenge may "
                      "promote, as {}",
                      format_size(used), format_size(promo_), format_size(expected_promotion),
                      step.reason)};
}

}  // namespace gclab
