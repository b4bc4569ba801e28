#include <gclab/collectors/policy/region_policies.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Ihop::Ihop(const Settings& settings)
    : settings_(settings),
      marking_ms_(0.05, settings.confidence),
      bytes_per_ms_(0.05, settings.confidence) {}

void Ihop::sample_growth(std::size_t bytes, double ms) {
  if (ms > 0.001) bytes_per_ms_.sample(static_cast<double>(bytes) / ms);
}

bool Ihop::has_adapted() const {
  return settings_.is_adaptive && std::min(marking_ms_.samples(), bytes_per_ms_.samples()) >= 3;
}

std::size_t Ihop::goal(std::size_t capacity) const {
  const std::size_t spared =
      std::min<std::size_t>(settings_.reserve_percent + settings_.waste_percent, 100);
  return std::min(settings_.max_heap_bytes * (100 - spared),
                  capacity * (100 - settings_.waste_percent)) /
         100;
}

std::size_t Ihop::growth_while_marking() const {
  return static_cast<std::size_t>(std::min(marking_ms_.value() * bytes_per_ms_.value(), 0x1p60));
}

std::size_t Ihop::threshold(std::size_t capacity, std::size_t young_bytes) const {
  if (!has_adapted()) return capacity * settings_.percent / 100;
  return goal(capacity) - std::min(goal(capacity), growth_while_marking() + young_bytes);
}

std::string Ihop::why(std::size_t capacity, std::size_t young_bytes) const {
  if (!has_adapted()) return fmt::format("{}% of {}", settings_.percent, format_size(capacity));
  return fmt::format("{} less {} for young and the {} that old is predicted to gain in {:.1f} ms",
                     format_size(goal(capacity)), format_size(young_bytes),
                     format_size(growth_while_marking()), marking_ms_.value());
}

std::size_t MixedRules::share(std::size_t candidates) const {
  return divide_up(candidates, std::max<std::size_t>(count_target, 1));
}

// HotSpot means to leave a whole share, and leaves one less.
Decision<std::size_t> MixedRules::prune(std::span<const std::size_t> live_bytes,
                                        std::size_t regions) const {
  const std::size_t all = live_bytes.size();
  const std::size_t fewest = share(all) < all ? share(all) - 1 : all;
  const std::size_t allowed = regions * region_bytes * waste_percent / 100;
  std::size_t left = all;
  std::size_t wasted = 0;
  while (left > fewest && wasted + region_bytes - live_bytes[left - 1] <= allowed)
    wasted += region_bytes - live_bytes[--left];
  std::size_t garbage = 0;
  for (const std::size_t live : live_bytes.first(left)) garbage += region_bytes - live;
  return {left, fmt::format("of {} sparse old regions, {} become candidates and will free {}; the "
                            "other {} hold {} of the {} that may go to waste",
                            all, left, format_size(garbage), all - left, format_size(wasted),
                            format_size(allowed))};
}

Decision<std::size_t> MixedRules::take(std::span<const std::size_t> live_bytes,
                                       std::size_t at_first, std::size_t regions,
                                       const PauseModel& model, double spare_ms) const {
  const std::size_t least = share(at_first);
  const std::size_t most = std::max(least, divide_up(regions * most_percent, 100));
  std::size_t taken = 0;
  std::size_t live = 0;
  double time_ms = 0;
  for (; taken < std::min(most, live_bytes.size()); ++taken) {
    const double more_ms = model.old_region_ms(live_bytes[taken]);
    if (taken >= least && time_ms + more_ms > spare_ms) break;
    time_ms += more_ms;
    live += live_bytes[taken];
  }
  std::string limit = fmt::format("its share of the {} that there were", at_first);
  if (taken > least)
    limit = fmt::format("as many as fit the {:.2f} ms that young leaves", spare_ms);
  if (taken > least && taken == most) limit = "the most that one pause may take";
  if (taken == live_bytes.size()) limit = "all that are left";
  return {taken, fmt::format("it takes {} of {} candidates, with {} live, which is {}", taken,
                             live_bytes.size(), format_size(live), limit)};
}

Decision<std::size_t> RegionHeapSizing::after_marking(std::size_t capacity,
                                                      std::size_t used) const {
  const auto why = [&](const char* flag, unsigned percent) {
    return fmt::format("{} of its {} regions are in use, and {} is {}", used, capacity, flag,
                       percent);
  };
  const auto [least_free, most_free] = settings_.free;
  const std::size_t least =
      least_free == 100 ? settings_.max : divide_up(100 * used, 100 - least_free);
  if (capacity < least)
    return {std::min(least, settings_.max), why("MinHeapFreeRatio", least_free)};
  const std::size_t most =
      most_free == 100 ? settings_.max : divide_up(100 * used, 100 - most_free);
  return {std::min(capacity, std::max(most, settings_.min)), why("MaxHeapFreeRatio", most_free)};
}

Decision<std::size_t> RegionHeapSizing::after_pause(std::size_t capacity, double pause_ms,
                                                    double elapsed_ms) {
  const double fullness = static_cast<double>(capacity) / static_cast<double>(settings_.max);
  const double bar = std::max(0.01, time_goal() * std::min(1.0, 2 * fullness));
  const double share = elapsed_ms > 0 ? pause_ms / elapsed_ms : 0;
  if (capacity >= settings_.max) window_ = {};
  if (capacity >= settings_.max || (share <= bar && window_.over == 0)) return {capacity, {}};

  ++window_.pauses;
  window_.over += share > bar;
  window_.sum_over += share > bar ? share : 0;
  window_.pause_ms += pause_ms;
  window_.elapsed_ms += elapsed_ms;
  if (window_.over < 4 && window_.pauses <= 10) return {capacity, {}};
  const Window seen = std::exchange(window_, {});
  const double mean = seen.over == 4 ? seen.sum_over / 4 : seen.pause_ms / seen.elapsed_ms;
  if (mean <= bar) return {capacity, {}};
  return {std::min(capacity + growth(capacity, mean - bar), settings_.max),
          fmt::format("recent pauses took {:.1f}% of the time, and {:.1f}% is allowed", 100 * mean,
                      100 * bar)};
}

std::size_t RegionHeapSizing::growth(std::size_t capacity, double excess) const {
  if (4 * capacity < settings_.initial) return divide_up(settings_.initial - capacity, 2);
  const double goals = excess / time_goal();
  const double factor = goals < 1 ? std::max(0.2, goals) : std::clamp(0.25 + goals / 2, 1.0, 2.0);
  const double step =
      std::min(static_cast<double>(capacity),
               static_cast<double>((settings_.max - capacity) * settings_.expand_percent) / 100);
  return static_cast<std::size_t>(std::max(1.0, std::ceil(factor * step)));
}

}  // namespace gclab
