#include "builtin/g1/pauses.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "builtin/g1/flags.hpp"

namespace gclab::g1 {
namespace {

constexpr std::array young_names{"Pause Young (Normal)", "Pause Young (Concurrent Start)",
                                 "Pause Young (Prepare Mixed)", "Pause Young (Mixed)"};

double phase_ms(const Pause& pause, std::string_view name) {
  return std::ranges::find(pause.phases, name, &Phase::name)->duration_ms;
}

}  // namespace

std::string regions_text(std::size_t count) {
  return fmt::format("{} region{}", count, count == 1 ? "" : "s");
}

Pauses::Pauses(const Options& options, RegionHeap& heap, Cycle& cycle, Policy& policy)
    : options_(options),
      heap_(heap),
      regions_(heap.regions),
      cycle_(cycle),
      policy_(policy),
      evacuation_(heap, count_of(options, eager_reclaim_cards)),
      survivor_limit_(policy.survivor_limit()) {
  candidates_.reserve(regions_.all().size());
}

// In HotSpot an aborted cycle counts as running until the stop has ended.
void Pauses::want_cycle_if_over() {
  if (!cycle_.is_running() && !has_aborted_) policy_.want_cycle_if_over();
}

void Pauses::pause(Stop& stop, PauseKind kind, const char* name, std::string_view cause,
                   std::string reason, const std::function<void(Collection&)>& work) {
  stop.collect(kind, cause, std::move(reason), [&](Collection& collection) {
    Pause& record = collection.pause;
    record.name = name;
    record.regions_before = regions_.counts();
    heap_.workers.gang.begin_collection(collection.clock);
    work(collection);
    heap_.workers.gang.end_collection(record);
    record.regions_after = regions_.counts();
    record.region_map = regions_.map();
    last_end_ms_ = collection.clock.now_ms();
    policy_.end_pause(record, last_end_ms_);
  });
  tell(stop);
}

void Pauses::tell(Stop& stop) {
  for (auto& [kind, text] : std::exchange(untold_, {})) stop.notice(kind, std::move(text));
}

void Pauses::resize(const Decision<std::size_t>& capacity) {
  const std::size_t before = regions_.committed();
  regions_.resize(capacity.value);
  note_resizing(before, capacity.reason);
}

void Pauses::resize(Stop& stop, const Decision<std::size_t>& capacity) {
  resize(capacity);
  tell(stop);
}

void Pauses::note_resizing(std::size_t before, std::string_view reason) {
  const std::size_t after = regions_.committed();
  if (after == before) return;
  note(Notice::Kind::resize,
       fmt::format("The heap {} from {} to {}: {}.", after > before ? "grows" : "shrinks",
                   format_size(before * regions_.region_bytes()),
                   format_size(after * regions_.region_bytes()), reason));
}

void Pauses::collect_young(Stop& stop, std::string_view cause, std::string reason) {
  const YoungKind kind = policy_.next_kind();
  survivor_limit_ = policy_.survivor_limit();
  CollectionSet set{.survivor_limit = survivor_limit_,
                    .tenuring_threshold = policy_.threshold().value,
                    .promotion_allowance = promotion_allowance()};
  if (kind == YoungKind::mixed) {
    const Decision<std::size_t> old = policy_.candidates_to_take();
    set.old = std::span(candidates_).subspan(policy_.candidates_taken(), old.value);
    set.ranks = policy_.candidates_taken() + old.value;
    reason += "; " + old.reason;
  } else if (kind == YoungKind::concurrent_start && !policy_.why_cycle().empty()) {
    reason += "; a cycle starts, since " + policy_.why_cycle();
  }
  pause(stop, kind == YoungKind::mixed ? PauseKind::mixed : PauseKind::young,
        young_names[static_cast<std::size_t>(kind)], cause, std::move(reason),
        [&](Collection& collection) { run_young(collection, kind, set); });
}

std::size_t Pauses::promotion_allowance() {
  if (!options_.promotion_failure_a_lot ||
      ++young_pauses_ % options_.promotion_failure_a_lot_interval != 0)
    return Plab::unlimited;
  return options_.promotion_failure_a_lot_count * 32;
}

void Pauses::run_young(Collection& collection, YoungKind kind, const CollectionSet& set) {
  Pause& record = collection.pause;
  record.gauges = {{"predicted pause", policy_.predicted_ms(set.old.size()), Gauge::Unit::ms}};
  const std::size_t eden = regions_.count(RegionRole::eden);
  const std::size_t young = eden + regions_.count(RegionRole::survivor);
  const std::size_t capacity = regions_.committed();
  std::size_t old_live = 0;
  for (const Region* region : set.old) old_live += region->live_bytes();

  cycle_.finish_scanning_survivors(collection);
  if (kind == YoungKind::concurrent_start) cycle_.note_tops();
  const Evacuated done = evacuation_.run(collection, set);
  record.promotion_failed = !done.failed.empty();
  record.promoted_bytes = done.old_bytes - std::min(done.old_bytes, old_live);
  note_resizing(capacity, "no region was free to copy into");
  note_outcome(set, done);
  resize(policy_.capacity_after_young(record.start_ms, collection.clock.now_ms()));
  if (kind == YoungKind::concurrent_start) begin_or_undo_cycle(collection, done);

  const PauseSample sample{.young_regions = young,
                           .old_regions = set.old.size(),
                           .copied_bytes = done.survivor_bytes + done.old_bytes + done.kept_bytes,
                           .has_failed = record.promotion_failed,
                           .copy_ms = phase_ms(record, "copy"),
                           .free_ms = phase_ms(record, "free"),
                           .total_ms = collection.clock.now_ms() - record.start_ms};
  policy_.end_young({kind, sample, eden, record.promoted_bytes + done.kept_bytes,
                     done.result.survivor_overflowed, done.result.bytes_by_age},
                    record.start_ms);
  record.tenuring = policy_.tenuring();
  if (const auto& [threshold, why] = policy_.threshold(); threshold != set.tenuring_threshold) {
    note(Notice::Kind::threshold, fmt::format("The tenuring threshold goes from {} to {}: {}.",
                                              set.tenuring_threshold, threshold, why));
  }
  want_cycle_if_over();
}

void Pauses::note_outcome(const CollectionSet& set, const Evacuated& done) {
  if (done.reclaimed_regions != 0) {
    note(Notice::Kind::policy,
         fmt::format("Eager reclaim frees {} of humongous arrays that nothing refers to.",
                     regions_text(done.reclaimed_regions)));
  }
  if (done.failed.empty()) return;
  note(Notice::Kind::policy,
       fmt::format("To-space is exhausted: after {} was copied, {}. {} stays in place, and "
                   "turns {} old.",
                   format_size(done.survivor_bytes + done.old_bytes),
                   set.promotion_allowance != Plab::unlimited
                       ? "PromotionFailureALot allowed no more"
                       : "no region was free",
                   format_size(done.kept_bytes), regions_text(done.failed.size())));
}

void Pauses::begin_or_undo_cycle(Collection& collection, const Evacuated& done) {
  if (collection.pause.cause != for_humongous || policy_.is_over(0))
    return collection.phase("shade", [&] { cycle_.begin(collection.roots, done.failed); });
  cycle_.undo();
  note(Notice::Kind::policy, "The cycle is undone: " + policy_.describe_occupancy(0) + ".");
}

void Pauses::remark(Stop& stop) {
  pause(stop, PauseKind::cycle, "Pause Remark", "", {}, [this](Collection& collection) {
    const Cycle::Remarked done = cycle_.remark(collection);
    collection.pause.reason = fmt::format(
        "marking is done; it frees {} with nothing live, and {} more are under {}% live",
        regions_text(done.freed_regions), done.tracked_regions,
        options_.get(live_threshold_percent));
    resize(policy_.capacity_after_marking());
  });
}

void Pauses::cleanup(Stop& stop) {
  pause(stop, PauseKind::cycle, "Pause Cleanup", "", {}, [this](Collection& collection) {
    collection.phase("choose", [&] { collection.pause.reason = choose_candidates(); });
  });
}

std::string Pauses::choose_candidates() {
  candidates_.clear();
  cycle_.cleanup(candidates_);
  std::vector<std::size_t> live_bytes;
  for (const Region* region : candidates_) {
    heap_.notes(*region).rank = static_cast<std::uint16_t>(live_bytes.size());
    live_bytes.push_back(heap_.notes(*region).live_bytes);
  }
  Decision<std::size_t> kept = policy_.choose_candidates(std::move(live_bytes));
  untrack_from(kept.value);
  return std::move(kept.reason);
}

void Pauses::untrack_from(std::size_t rank) {
  for (const Region* region : std::span(candidates_).subspan(rank))
    regions_.set_state(*region, RegionState::old);
  candidates_.resize(rank);
}

void Pauses::drop_candidates() {
  if (policy_.next_kind() >= YoungKind::prepare_mixed) untrack_from(policy_.candidates_taken());
  policy_.drop_candidates();
}

void Pauses::collect_full(Stop& stop, const Request& request, SoftReferences soft) {
  const bool is_maximal = request.scope == Request::Scope::maximal;
  pause(stop, PauseKind::full, "Pause Full", request.cause, request.reason,
        [&](Collection& collection) {
          has_aborted_ |= cycle_.is_running();
          cycle_.abort();
          heap_.compact(collection, is_maximal ? SoftReferences::clear : soft,
                        is_maximal ? 0 : count_of(options_, dead_percent));
          resize(policy_.capacity_after_marking());
          policy_.end_full();
          want_cycle_if_over();
        });
}

}  // namespace gclab::g1
