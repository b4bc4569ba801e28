// When a cycle of CMS begins, and how it goes from one phase to the next.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "builtin/cms/cms.hpp"
#include "builtin/cms/flags.hpp"
#include "builtin/cms/floating_garbage.hpp"

namespace gclab::cms {
namespace {

constexpr const char* initial_mark_name = "CMS Initial Mark";
constexpr const char* remark_name = "CMS Final Remark";

// After a round that found fewer stripes written, precleaning rests.
constexpr std::size_t stripes_of_a_busy_round = 100;
constexpr double longest_rest_ms = 100;

}  // namespace

// --- Beginning ---

bool Cms::is_young_safe() const {
  return serial_scavenge_is_safe(outlook(), options_.handle_promotion_failure);
}

CmsTrigger::Outlook Cms::cycle_outlook() const {
  const PromotionOutlook promotion = outlook();
  const std::size_t young = generations_.eden().capacity() + generations_.from().capacity();
  return {.old_used = promotion.old_used,
          .old_capacity = promotion.old_capacity,
          .expected_bytes = std::min(young, promotion.expected_bytes),
          .young_is_safe = serial_scavenge_is_safe(promotion, options_.handle_promotion_failure),
          .has_expanded = has_expanded_,
          .ms_since_cycle = clock_.now_ms() - cycle_start_ms_};
}

bool Cms::is_cycle_due() const {
  return requested_ || trigger_.cause(cycle_outlook()) != CmsTrigger::Cause::none;
}

// The initial mark follows in the same stop, while eden is empty. But the collector's thread must
// first record the end of a cycle that this stop has ended, so it begins the next itself.
void Cms::look_after_pause(Stop& stop) {
  last_look_ms_ = stop.now_ms();
  next_look_ms_.reset();
  if (cycle_.state() != State::idle || !is_cycle_due()) return;
  if (has_ended_cycle_) {
    next_look_ms_ = last_look_ms_;
  } else {
    begin_due_cycle(stop);
  }
}

// A mutator that waits for the cycle need not wait for the clock too.
void Cms::look_when_it_is_time(CycleStep& step) {
  const double now_ms = clock_.now_ms();
  const double period_ms = look_period_ms(options_);
  if (!next_look_ms_ || now_ms > *next_look_ms_ + period_ms)
    next_look_ms_ = now_ms + period_ms - std::fmod(now_ms - last_look_ms_, period_ms);
  const bool is_time = step.wait() != 0 ? step.wait() > served_wait_ : now_ms >= *next_look_ms_;
  if (!is_time && !requested_) return step.put_off(std::max(*next_look_ms_ - now_ms, 0.1));
  step.stop_world([&](Stop& stop) {
    count_look_for(step.wait());
    if (is_cycle_due()) begin_due_cycle(stop);
  });
}

// With too much alive cycles are due for ever, so a wait gets only those that can free something.
// A second cycle finds what the first did, unless each also collects young. Then the first frees
// dead old objects, the second the young ones that they held, and the third what those held in old.
void Cms::count_look_for(std::uint64_t wait) {
  if (wait != std::exchange(counted_wait_, wait)) looks_for_wait_ = 0;
  const unsigned most = options_.get(scavenge_before_remark) ? 3 : 1;
  if (++looks_for_wait_ >= most) served_wait_ = std::max(served_wait_, wait);
}

void Cms::begin_due_cycle(Stop& stop) {
  begin_cycle(stop, requested_ ? *requested_ : trigger_.reason(cycle_outlook()));
}

void Cms::begin_cycle(Stop& stop, std::string reason) {
  is_requested_cycle_ = std::exchange(requested_, std::nullopt).has_value();
  has_expanded_ = false;
  cycle_start_ms_ = stop.now_ms();
  preclean_ = {};
  why_remark_.reset();
  cycle_pause(stop, initial_mark_name, std::move(reason), &Cycle::initial_mark);
}

void Cms::cycle_pause(Stop& stop, const char* name, std::string reason,
                      void (Cycle::*work)(Collection&)) {
  stop.collect(PauseKind::cycle, name, std::move(reason), [&](Collection& collection) {
    collection.pause.name = name;
    (cycle_.*work)(collection);
    add_gauges(collection.pause);
  });
}

// --- The phases ---

CyclePhase Cms::cycle_phase() const {
  constexpr std::array<CyclePhase, 7> phases{{{initial_mark_name, true},
                                              {"Concurrent Mark"},
                                              {"Concurrent Preclean"},
                                              {"Concurrent Abortable Preclean"},
                                              {remark_name, true},
                                              {"Concurrent Sweep"},
                                              {"Concurrent Reset"}}};
  const State state = cycle_.state();
  if (state == State::idle && !is_cycle_due()) return {};
  return phases[static_cast<std::size_t>(state)];
}

// Only the interval makes a cycle due with nothing allocated.
std::optional<double> Cms::idle_check_ms() const {
  if (options_.get(trigger_interval) < 0) return std::nullopt;
  return std::clamp<double>(options_.get(trigger_interval), 1, look_period_ms(options_));
}

void Cms::step(CycleStep& step) {
  if (is_requested_cycle_ && cycle_.state() != State::idle)
    served_wait_ = std::max(served_wait_, step.wait());
  switch (cycle_.state()) {
    case State::idle:
      return look_when_it_is_time(step);
    case State::mark:
      if (cycle_.mark(step)) cycle_.enter(State::preclean);
      return;
    case State::preclean:
      if (cycle_.preclean(step)) end_preclean();
      return;
    case State::abortable_preclean:
      return preclean_until_remark(step);
    case State::remark:
      step.stop_world([this](Stop& stop) { remark(stop); });
      return;
    case State::sweep:
      if (cycle_.sweep(step)) end_sweep(step);
      return;
    case State::reset:
      if (!cycle_.reset(step)) return;
      last_look_ms_ = clock_.now_ms();
      next_look_ms_.reset();
      trigger_.record_cycle(last_look_ms_ - cycle_start_ms_ - preclean_.elapsed_ms);
      cycle_.enter(State::idle);
  }
}

void Cms::end_preclean() {
  const Space& eden = generations_.eden();
  const std::size_t used = eden.used();
  preclean_.watches_eden = is_early_in_eden(remark_rules_, used, eden.capacity());
  preclean_start_ms_ = clock_.now_ms();
  if (used > remark_rules_.eden_threshold_bytes) return cycle_.enter(State::abortable_preclean);
  why_remark_ = fmt::format("old is marked, and eden holds only {}", format_size(used));
  cycle_.enter(State::remark);
}

// A round is always finished, which leaves the remark less to do. Rests are short enough to see
// eden fill.
void Cms::preclean_until_remark(CycleStep& step) {
  const bool has_finished_round = cycle_.preclean(step);
  preclean_.rounds += has_finished_round ? 1 : 0;
  preclean_.eden_used = generations_.eden().used();
  preclean_.eden_capacity = generations_.eden().capacity();
  preclean_.young_is_safe = is_young_safe();
  preclean_.elapsed_ms = clock_.now_ms() - preclean_start_ms_;
  if (!why_remark_) why_remark_ = why_preclean_ends(remark_rules_, preclean_);
  if (!has_finished_round) return;
  if (why_remark_) {
    if (preclean_.elapsed_ms > remark_rules_.max_ms)
      step.notice(Notice::Kind::policy, "Abortable precleaning has run out of time.");
    cycle_.enter(State::remark);
  } else if (cycle_.precleaned_stripes() < stripes_of_a_busy_round) {
    const double period_ms = trigger_.young_period_ms();
    step.rest(period_ms == 0 ? longest_rest_ms : std::clamp(period_ms / 16, 0.05, longest_rest_ms));
  }
}

void Cms::remark(Stop& stop) {
  if (options_.get(scavenge_before_remark) && is_young_safe()) {
    SerialCollector::collect(stop,
                             {Request::Scope::young, remark_name, "CMSScavengeBeforeRemark is on"});
  }
  if (cycle_.is_marking())  // unless that ended in a full collection
    cycle_pause(stop, remark_name, why_remark_.value_or(""), &Cycle::remark);
}

void Cms::end_sweep(CycleStep& step) {
  if (!tell_of_sweep(step)) return;
  full_collections_ = 0;
  grow_after_sweep(step);
  cycle_.end_sweep();
}

// Returns false if another stop came first.
bool Cms::tell_of_sweep(CycleStep& step) {
  const auto outcome = [this] {
    return fmt::format("The sweep has freed {}. Old has {} free, and its largest block is {}.",
                       format_size(lists_.swept_bytes()), format_size(lists_.free_bytes()),
                       format_size(lists_.largest_block_bytes()));
  };
  if (!options_.given("--explain")) {
    step.notice(Notice::Kind::policy, outcome());
    return true;
  }
  return step.stop_world([&](Stop& stop) {
    const std::size_t used = generations_.old_usage().used;
    const std::size_t live =
        reachable_bytes_in(generations_.old(), stop.view(), generations_.memory());
    stop.notice(Notice::Kind::policy,
                fmt::format("{} The cycle leaves {} of floating garbage, and {} of live objects.",
                            outcome(), format_size(used - live), format_size(live)));
  });
}

void Cms::grow_after_sweep(CycleStep& step) {
  const PromotionOutlook before = outlook();
  const unsigned min_free = free_ratios(options_, Family::serial).min;
  const std::size_t wanted = capacity_with_free(before.old_used, min_free);
  if (wanted <= before.old_capacity) return;
  generations_.grow_old(wanted - before.old_capacity);
  const std::size_t after = generations_.old().capacity();
  if (after == before.old_capacity) return;
  step.notice(Notice::Kind::resize,
              fmt::format("Old grows from {} to {}: it holds {} after the sweep, and "
                          "MinHeapFreeRatio wants {}% free.",
                          format_size(before.old_capacity), format_size(after),
                          format_size(before.old_used), min_free));
}

}  // namespace gclab::cms
