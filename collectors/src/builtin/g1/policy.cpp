#include "builtin/g1/policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/options/geometry.hpp>

#include "builtin/g1/flags.hpp"

namespace gclab::g1 {
namespace {

RegionHeapSizing::Settings sizing_settings(const Options& options, std::size_t region_bytes) {
  const std::size_t least =
      std::max(options.min_heap_bytes, std::min(8 * MB, options.initial_heap_bytes));
  return {.min = divide_up(least, region_bytes),
          .initial = options.initial_heap_bytes / region_bytes,
          .max = options.max_heap_bytes / region_bytes,
          .free = free_ratios(options, Family::serial),
          .time_ratio = options.gc_time_ratio,
          .expand_percent = count_of(options, expand_percent)};
}

}  // namespace

Policy::Policy(const Options& options, const Regions& regions)
    : options_(options),
      regions_(regions),
      goal_ms_(pause_goal_ms(options)),
      interval_ms_(options.given(pause_interval) ? options.get(pause_interval) : goal_ms_ + 1),
      confidence_(options.get(confidence_percent) / 100.0),
      tenuring_rule_(options.tenuring_rule ? options.tenuring_rule : tenure_by_age_table),
      mixed_rules_{regions.region_bytes(), count_of(options, mixed_count_target),
                   count_of(options, waste_percent), count_of(options, old_set_percent)},
      model_(regions.region_bytes(), options.gc_threads, confidence_),
      budget_(goal_ms_, interval_ms_),
      cycle_pause_ms_(0.3, confidence_),
      eden_regions_per_ms_(0.3, confidence_),
      ihop_({count_of(options, ihop_percent), options.get(adaptive_ihop), options.max_heap_bytes,
             count_of(options, reserve_percent), count_of(options, waste_percent), confidence_}),
      sizing_(sizing_settings(options, regions.region_bytes())),
      threshold_{options.max_tenuring_threshold, {}} {
  size_young();
}

std::size_t Policy::survivor_limit() const {
  return divide_up(young_target_.value, options_.survivor_ratio);
}

Survivors Policy::survivors() const {
  const std::size_t capacity = survivor_limit() * regions_.region_bytes();
  return {.bytes_by_age = bytes_by_age_,
          .capacity = capacity,
          .desired_bytes = capacity * options_.target_survivor_ratio / 100,
          .promoted_bytes = promoted_bytes_,
          .overflowed = survivor_overflowed_,
          .threshold = threshold_.value,
          .max_threshold = options_.max_tenuring_threshold};
}

Tenuring Policy::tenuring() const {
  return {{bytes_by_age_.begin(), bytes_by_age_.end()},
          survivors().desired_bytes,
          threshold_.value,
          options_.max_tenuring_threshold};
}

YoungKind Policy::next_kind() const {
  if (stage_ == Stage::prepare_mixed) return YoungKind::prepare_mixed;
  if (stage_ == Stage::mixed) return YoungKind::mixed;
  return cycle_reason_ ? YoungKind::concurrent_start : YoungKind::normal;
}

double Policy::predicted_ms(std::size_t old_regions) const {
  double ms =
      model_.young_ms(regions_.count(RegionRole::eden) + regions_.count(RegionRole::survivor));
  for (const std::size_t live : std::span(candidates_).subspan(taken_, old_regions))
    ms += model_.old_region_ms(live);
  return ms;
}

std::optional<Decision<std::size_t>> Policy::fixed_young() const {
  const std::optional<std::size_t>& least = options_.new_size;
  const std::optional<std::size_t>& most = options_.max_new_size;
  if (least && most && *least >= *most)
    return {{*least / regions_.region_bytes(), "the flags fix it at " + format_size(*least)}};
  if (least || most || !options_.given("NewRatio")) return std::nullopt;
  return {{regions_.committed() / (std::size_t{options_.new_ratio} + 1),
           fmt::format("NewRatio is {}", options_.new_ratio)}};
}

YoungLimits Policy::young_limits() const {
  const std::size_t all = regions_.committed();
  const auto bound = [&](std::optional<std::size_t> bytes, const NumberFlag& percent) {
    return std::max<std::size_t>(
        bytes ? *bytes / regions_.region_bytes() : all * count_of(options_, percent) / 100, 1);
  };
  YoungLimits limits{.survivors = regions_.count(RegionRole::survivor),
                     .low = bound(options_.new_size, new_percent),
                     .high = bound(options_.max_new_size, max_new_percent),
                     .room = regions_.count(RegionRole::free),
                     .goal_ms = goal_ms_,
                     .copy_margin = 1.1 / confidence_};
  if (!options_.new_size) limits.low = std::min(limits.low, limits.high);
  limits.room -= std::min(limits.room, divide_up(all * count_of(options_, reserve_percent), 100));
  if (eden_regions_per_ms_.samples() > 3) {  // eden must last until a longest pause is allowed
    const double lasting = std::ceil(eden_regions_per_ms_.value() * (interval_ms_ - goal_ms_));
    const auto eden = static_cast<std::size_t>(std::min(lasting, static_cast<double>(all)));
    limits.low = std::max(limits.low, std::min(limits.survivors + eden, limits.high));
  }
  limits.high = std::max(limits.high, limits.low);
  return limits;
}

void Policy::size_young() {
  if (const auto fixed = fixed_young()) {
    young_target_ = *fixed;
    usual_target_ = fixed->value;
  } else if (stage_ == Stage::mixed) {
    young_target_ = {young_limits().low, "a mixed collection has the least young"};
  } else {
    const YoungLimits limits = young_limits();
    young_target_ = predicted_young_target(model_, limits);
    usual_target_ = uncut_young_target(model_, limits);
  }
  young_target_.value = std::max(young_target_.value, regions_.count(RegionRole::survivor) + 1);
}

std::size_t Policy::tenured_bytes() const {
  return (regions_.count(RegionRole::old) + regions_.count(RegionRole::humongous)) *
         regions_.region_bytes();
}

std::size_t Policy::ihop_bytes() const {
  return ihop_.threshold(capacity_bytes(), usual_target_ * regions_.region_bytes());
}

bool Policy::is_over(std::size_t bytes) const {
  return stage_ == Stage::young_only && tenured_bytes() + bytes > ihop_bytes();
}

std::string Policy::describe_occupancy(std::size_t bytes) const {
  const std::size_t sum = tenured_bytes() + bytes;
  return fmt::format("old and humongous regions{} take {}, and the threshold is {}, which is {}",
                     bytes == 0 ? "" : " with the new object", format_compared(sum, ihop_bytes()),
                     format_compared(ihop_bytes(), sum),
                     ihop_.why(capacity_bytes(), usual_target_ * regions_.region_bytes()));
}

void Policy::want_cycle_if_over() {
  if (is_over(0)) want_cycle(describe_occupancy(0));
}

// With a fixed young, the goal plays no part.
double Policy::wait_ms(double now_ms) const {
  return fixed_young() ? 0 : budget_.wait_ms(now_ms, cycle_pause_ms_.value());
}

Decision<std::size_t> Policy::choose_candidates(std::vector<std::size_t> live_bytes) {
  Decision<std::size_t> worthwhile = mixed_rules_.prune(live_bytes, regions_.committed());
  if (worthwhile.value == 0) {
    drop_candidates();
  } else {
    candidates_ = std::move(live_bytes);
    candidates_.resize(worthwhile.value);
    stage_ = Stage::prepare_mixed;
  }
  return worthwhile;
}

Decision<std::size_t> Policy::candidates_to_take() const {
  const double spare_ms = fixed_young() ? 0 : goal_ms_ - predicted_ms(0);
  return mixed_rules_.take(std::span(candidates_).subspan(taken_), candidates_.size(),
                           regions_.committed(), model_, spare_ms);
}

void Policy::drop_candidates() {
  candidates_.clear();
  taken_ = 0;
  stage_ = Stage::young_only;
  cycle_began_at_ms_.reset();
}

Decision<std::size_t> Policy::capacity_after_young(double start_ms, double now_ms) {
  return sizing_.after_pause(regions_.committed(), now_ms - start_ms, now_ms - last_end_ms_);
}

Decision<std::size_t> Policy::capacity_after_marking() const {
  return sizing_.after_marking(regions_.committed(),
                               regions_.committed() - regions_.count(RegionRole::free));
}

void Policy::sample_rates(const YoungOutcome& outcome, double start_ms) {
  const double at_ms = running_ms(start_ms);
  const double ran_ms = at_ms - std::exchange(last_young_at_ms_, at_ms);
  if (outcome.eden_regions != 0 && ran_ms > 0)
    eden_regions_per_ms_.sample(static_cast<double>(outcome.eden_regions) / ran_ms);
  const std::size_t humongous = regions_.count(RegionRole::humongous);
  const std::size_t gained = humongous - std::min(humongous, humongous_regions_);
  humongous_regions_ = humongous;
  if (outcome.kind != YoungKind::mixed) {
    ihop_.sample_growth(outcome.promoted_bytes + gained * regions_.region_bytes(), ran_ms);
  } else if (const auto began_at_ms = std::exchange(cycle_began_at_ms_, std::nullopt)) {
    ihop_.sample_marking(at_ms - *began_at_ms);
  }
  if (outcome.kind == YoungKind::concurrent_start) cycle_began_at_ms_ = at_ms;
}

void Policy::end_young(const YoungOutcome& outcome, double start_ms) {
  model_.sample(outcome.sample);
  sample_rates(outcome, start_ms);
  if (outcome.kind == YoungKind::concurrent_start) cycle_reason_.reset();
  if (outcome.kind == YoungKind::prepare_mixed) stage_ = Stage::mixed;
  taken_ += outcome.sample.old_regions;
  if (outcome.kind == YoungKind::mixed && taken_ == candidates_.size()) drop_candidates();

  std::ranges::copy(outcome.bytes_by_age, bytes_by_age_.begin());
  promoted_bytes_ = outcome.promoted_bytes;
  survivor_overflowed_ = outcome.survivor_overflowed;
  size_young();
  threshold_ = tenuring_rule_(survivors());
  threshold_.value = std::min(threshold_.value, options_.max_tenuring_threshold);
}

// As in HotSpot, the ages of the last survivors still set the threshold.
void Policy::end_full() {
  drop_candidates();
  cycle_reason_.reset();
  humongous_regions_ = regions_.count(RegionRole::humongous);
  size_young();
  if (!options_.tenuring_rule) threshold_ = tenure_by_age_table(survivors());
}

void Policy::end_pause(const Pause& pause, double now_ms) {
  if (pause.kind == PauseKind::cycle) cycle_pause_ms_.sample(now_ms - pause.start_ms);
  if (pause.kind != PauseKind::full) budget_.note(pause.start_ms, now_ms);
  paused_ms_ += now_ms - pause.start_ms;
  last_end_ms_ = now_ms;
}

}  // namespace gclab::g1
