// G1, after Detlefs, Flood, Heller and Printezis (2004), with the decisions of HotSpot's in JDK 17.
//
// The heap is made of regions (layout/regions.hpp). A young pause evacuates all of young, whose
// size keeps it within a goal (evacuation.hpp, policy.hpp). When old has grown, a cycle marks it
// beside the program (cycle.hpp), and the following mixed pauses each evacuate some of its sparsest
// regions too. If that does not free memory in time, a full collection compacts all (heap.hpp).
//
// This file says which pause runs when. A pause may free a region without tracing the heap because
// every reference into that region is a root, lies in young, or is in a remembered slot.
#include "builtin/g1/collector.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/mutator_thread.hpp>

#include "builtin/g1/cycle.hpp"
#include "builtin/g1/evacuation.hpp"
#include "builtin/g1/flags.hpp"
#include "builtin/g1/policy.hpp"

namespace gclab::g1 {
namespace {

constexpr const char* for_humongous = "G1 Humongous Allocation";
constexpr const char* for_compaction = "G1 Compaction Pause";
constexpr const char* for_program = "System.gc()";
constexpr const char* for_metadata = "Metadata GC Threshold";
constexpr const char* for_idleness = "G1 Periodic Collection";

constexpr std::array young_names{"Pause Young (Normal)", "Pause Young (Concurrent Start)",
                                 "Pause Young (Prepare Mixed)", "Pause Young (Mixed)"};

std::string regions_text(std::size_t count) {
  return fmt::format("{} region{}", count, count == 1 ? "" : "s");
}

double phase_ms(const Pause& pause, std::string_view name) {
  return std::ranges::find(pause.phases, name, &Phase::name)->duration_ms;
}

class G1 final : public RegionCollector {
 public:
  explicit G1(Options options)
      : options_(std::move(options)),
        heap_(options_),
        evacuation_(heap_, count_of(options_, eager_reclaim_cards)),
        cycle_(heap_, static_cast<unsigned>(options_.get(marking_threads)),
               regions_.region_bytes() * count_of(options_, live_threshold_percent) / 100),
        policy_(options_, regions_),
        period_ms_(options_.get(periodic_interval)) {
    candidates_.reserve(regions_.all().size());
  }

  Codec codec() const override { return heap_.codec(); }
  void start(Heap& heap) override { clock_ = heap.clock(); }
  void expect_stop() override { heap_.workers.gang.wake_ahead(); }

  BarrierChoice barrier() const override { return barrier_of<RegionBarrier>(); }
  BarrierParts barrier_parts() override {
    return {regions_.states(), heap_.remembered, heap_.marker};
  }
  Background background() const override { return cycle_.background(); }

  std::unique_ptr<Allocator> make_allocator(MutatorThread& mutator) override {
    return std::make_unique<RegionAllocator>(*this, mutator.heap());
  }

  Occupancy occupancy() const override {
    return regions_.occupancy(policy_.young_target().value, survivor_limit_);
  }
  std::string_view space_of(Object* object) const override {
    return name_of(regions_.at(object).role);
  }
  void for_each_extent(const VisitExtent& visit) override {
    for (const Region& region : regions_.all()) {
      if (region.role <= RegionRole::old) visit(name_of(region.role), region.space.extent());
      if (region.starts_object)
        visit(name_of(region.role), {region.space.bottom(), region.first_object()->end()});
    }
  }
  std::size_t side_table_bytes() const override {
    return heap_.table_bytes() + evacuation_.table_bytes();
  }
  bool is_known_dead(Object* object) const override { return cycle_.is_known_dead(object); }
  const char* objection_to(const Narrow& slot) override { return heap_.objection_to(slot); }
  void verify(Heap& /*heap*/, std::vector<std::string>& faults) override { heap_.verify(faults); }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    has_aborted_ = false;
    if (regions_.is_humongous(bytes)) {
      if (is_over(bytes)) {
        start_cycle(stop, for_humongous,
                    "a humongous object of " + format_size(bytes) + " is wanted",
                    policy_.describe_occupancy(bytes));
      }
      if (std::byte* room = place_humongous(bytes, stop)) return room;
      collect_young(stop, for_humongous, why_no_room(bytes));
    } else {
      collect_young(stop, "G1 Evacuation Pause", why_eden_is_full());
    }
    if (std::byte* room = place_growing(stop, bytes)) return room;
    for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
      collect_full(stop, {scope, for_compaction, "even after a collection " + why_no_room(bytes)});
      if (std::byte* room = place_growing(stop, bytes)) return room;
    }
    return nullptr;
  }

  void collect(Stop& stop, const Request& request) override {
    has_aborted_ = false;
    if (request.scope == Request::Scope::young) {
      collect_young(stop, request.cause, request.reason);
    } else if (request.scope == Request::Scope::cycle) {
      if (!cycle_.is_running()) start_cycle(stop, request.cause, request.reason);
    } else if (request.scope == Request::Scope::full && request.cause == for_program &&
               options_.get(explicit_is_concurrent)) {
      stop.await_cycle();
      is_cycle_owed_ = true;
      if (!cycle_.is_running()) start_owed_cycle(stop);
    } else if (request.cause == "Last ditch collection") {
      collect_full(stop, {request.scope, "Metadata GC Clear Soft References", request.reason});
    } else {
      collect_full(stop, request);
    }
  }

  bool is_concurrent() const override { return true; }
  std::optional<double> idle_check_ms() const override {
    return period_ms_ == 0 ? std::nullopt : std::optional(period_ms_ / 4);
  }
  CyclePhase cycle_phase() const override {
    const CyclePhase phase = cycle_.phase();
    if (!phase.name.empty() || !(is_cycle_owed_ || is_idle())) return phase;
    return {"Pause Young (Concurrent Start)", true};
  }

  void step(CycleStep& step) override {
    const Cycle::Stage stage = cycle_.stage();
    if (stage == Cycle::Stage::idle) {
      step.stop_world([this](Stop& stop) { collect_unasked(stop); });
    } else if (!cycle_.phase().is_pause) {
      cycle_.step(step);
    } else if (const double wait_ms = policy_.wait_ms(clock_.now_ms()); wait_ms > 0) {
      step.rest(wait_ms);
    } else {
      step.stop_world(
          [&](Stop& stop) { stage == Cycle::Stage::remark ? remark(stop) : cleanup(stop); });
    }
  }

 private:
  class RegionAllocator final : public Allocator {
   public:
    RegionAllocator(G1& collector, Heap& heap) : g1_(collector), heap_(heap) {}

    std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override {
      Regions& regions = g1_.regions_;
      if (regions.is_humongous(bytes))
        return g1_.is_over(bytes) ? nullptr : g1_.place_humongous(bytes, heap_);
      const std::size_t target = g1_.policy_.young_target().value;
      const std::size_t tlab_bytes = std::min(target * regions.region_bytes() / 64, 128 * KB);
      if (!heap_.options().uses_tlabs() || bytes > tlab_bytes / 8) {
        tlab.retire_if_last();
        return regions.allocate_in_eden(bytes, bytes, target).top;
      }
      tlab.retire();
      tlab = regions.allocate_in_eden(bytes, tlab_bytes, target);
      return tlab.free() != 0 ? tlab.take(bytes) : nullptr;
    }
    void retire(AllocationBuffer& tlab) override { tlab.retire(); }

   private:
    G1& g1_;
    Heap& heap_;
  };

  // --- Allocating ---

  bool is_over(std::size_t bytes) const { return !cycle_.is_running() && policy_.is_over(bytes); }

  // In HotSpot an aborted cycle counts as running until the stop has ended.
  void want_cycle_if_over() {
    if (!cycle_.is_running() && !has_aborted_) policy_.want_cycle_if_over();
  }

  std::byte* place_humongous(std::size_t bytes, Notices& notices) {
    std::byte* room = regions_.allocate_humongous(bytes);
    if (room == nullptr) return nullptr;
    notices.notice(Notice::Kind::placement,
                   fmt::format("An object of {} is humongous, and gets {} to itself: it is over "
                               "half a region of {}.",
                               format_compared(bytes, regions_.region_bytes() / 2),
                               regions_text(divide_up(bytes, regions_.region_bytes())),
                               format_size(regions_.region_bytes())));
    return room;
  }

  std::byte* place_growing(Stop& stop, std::size_t bytes) {
    if (regions_.is_humongous(bytes)) {
      std::byte* room = place_humongous(bytes, stop);
      if (room != nullptr) want_cycle_if_over();
      return room;
    }
    if (regions_.count(RegionRole::free) == 0) {
      resize({regions_.committed() + 1, "eden had no free region to take"});
      tell(stop);
    }
    return regions_.allocate_in_eden(bytes, bytes, policy_.young_target().value).top;
  }

  std::string why_eden_is_full() const {
    const std::size_t young =
        regions_.count(RegionRole::eden) + regions_.count(RegionRole::survivor);
    const auto& [target, why] = policy_.young_target();
    if (young >= target) return fmt::format("young has its {}: {}", regions_text(target), why);
    return fmt::format("no region is free, and young has {} of its {}", young,
                       regions_text(target));
  }

  std::string why_no_room(std::size_t bytes) const {
    if (!regions_.is_humongous(bytes)) return "no region is free for eden";
    return fmt::format("an object of {} needs {} in a row, and of the {} free no run is that long",
                       format_size(bytes), regions_text(divide_up(bytes, regions_.region_bytes())),
                       regions_.available());
  }

  // --- Pauses ---

  void pause(Stop& stop, PauseKind kind, const char* name, std::string_view cause,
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
      last_pause_ms_ = collection.clock.now_ms();
      policy_.end_pause(record, last_pause_ms_);
    });
    tell(stop);
  }

  // Notices wait for the end of their pause.
  void note(Notice::Kind kind, std::string text) { untold_.push_back({kind, std::move(text)}); }
  void tell(Stop& stop) {
    for (auto& [kind, text] : std::exchange(untold_, {})) stop.notice(kind, std::move(text));
  }

  void resize(const Decision<std::size_t>& capacity) {
    const std::size_t before = regions_.committed();
    regions_.resize(capacity.value);
    note_resizing(before, capacity.reason);
  }

  void note_resizing(std::size_t before, std::string_view reason) {
    const std::size_t after = regions_.committed();
    if (after == before) return;
    note(Notice::Kind::resize,
         fmt::format("The heap {} from {} to {}: {}.", after > before ? "grows" : "shrinks",
                     format_size(before * regions_.region_bytes()),
                     format_size(after * regions_.region_bytes()), reason));
  }

  void collect_young(Stop& stop, std::string_view cause, std::string reason) {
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

  std::size_t promotion_allowance() {
    if (!options_.promotion_failure_a_lot ||
        ++young_pauses_ % options_.promotion_failure_a_lot_interval != 0)
      return Plab::unlimited;
    return options_.promotion_failure_a_lot_count * 32;
  }

  void run_young(Collection& collection, YoungKind kind, const CollectionSet& set) {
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
    note_outcome(done, capacity);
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

  void note_outcome(const Evacuated& done, std::size_t capacity_before) {
    note_resizing(capacity_before, "no region was free to copy into");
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
                     options_.promotion_failure_a_lot ? "PromotionFailureALot allowed no more"
                                                      : "no region was free",
                     format_size(done.kept_bytes), regions_text(done.failed.size())));
  }

  void begin_or_undo_cycle(Collection& collection, const Evacuated& done) {
    if (collection.pause.cause != for_humongous || policy_.is_over(0))
      return collection.phase("shade", [&] { cycle_.begin(collection.roots, done.failed); });
    cycle_.undo();
    note(Notice::Kind::policy, "The cycle is undone: " + policy_.describe_occupancy(0) + ".");
  }

  // A cycle that the program did not ask for waits until the mixed collections are over.
  void start_cycle(Stop& stop, std::string_view cause, std::string reason, std::string why = {}) {
    const bool may_wait = cause == for_metadata || cause == for_idleness;
    if (!may_wait) drop_candidates();
    policy_.want_cycle(policy_.next_kind() >= YoungKind::prepare_mixed ? reason : std::move(why));
    collect_young(stop, cause, std::move(reason));
    if (regions_.available() != 0 || (cause != for_humongous && cause != for_program)) return;
    collect_full(stop, {Request::Scope::full, for_compaction, "the pause left no region free"},
                 SoftReferences::clear);
  }

  void start_owed_cycle(Stop& stop) {
    is_cycle_owed_ = false;
    start_cycle(stop, for_program,
                "the program asked for it, and ExplicitGCInvokesConcurrent is on");
  }

  bool is_idle() const { return period_ms_ != 0 && clock_.now_ms() - last_pause_ms_ >= period_ms_; }

  void collect_unasked(Stop& stop) {
    has_aborted_ = false;
    if (is_cycle_owed_) return start_owed_cycle(stop);
    const bool is_cycle = options_.get(periodic_is_concurrent);
    collect(stop, {is_cycle ? Request::Scope::cycle : Request::Scope::full, for_idleness,
                   fmt::format("there has been no pause for {:g} ms", period_ms_)});
  }

  void remark(Stop& stop) {
    pause(stop, PauseKind::cycle, "Pause Remark", "", {}, [this](Collection& collection) {
      const Cycle::Remarked done = cycle_.remark(collection);
      collection.pause.reason = fmt::format(
          "marking is done; it frees {} with nothing live, and {} more are under {}% live",
          regions_text(done.freed_regions), done.tracked_regions,
          options_.get(live_threshold_percent));
      resize(policy_.capacity_after_marking());
    });
  }

  void cleanup(Stop& stop) {
    pause(stop, PauseKind::cycle, "Pause Cleanup", "", {}, [this](Collection& collection) {
      collection.phase("choose", [&] { collection.pause.reason = choose_candidates(); });
    });
  }

  std::string choose_candidates() {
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

  void untrack_from(std::size_t rank) {
    for (const Region* region : std::span(candidates_).subspan(rank))
      regions_.set_state(*region, RegionState::old);
    candidates_.resize(rank);
  }

  void drop_candidates() {
    if (policy_.next_kind() >= YoungKind::prepare_mixed) untrack_from(policy_.candidates_taken());
    policy_.drop_candidates();
  }

  void collect_full(Stop& stop, const Request& request,
                    SoftReferences soft = SoftReferences::keep) {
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

  const Options options_;
  RegionHeap heap_;
  Regions& regions_ = heap_.regions;
  Evacuation evacuation_;
  Cycle cycle_;
  Policy policy_;
  const double period_ms_;
  Clock clock_;

  // These change only in a stop. Any thread reads the atomic ones.
  std::vector<Region*> candidates_;  // by rank, with those that have been collected
  std::vector<std::pair<Notice::Kind, std::string>> untold_;
  std::size_t survivor_limit_ = policy_.survivor_limit();  // of the latest young pause
  std::uint64_t young_pauses_ = 0;
  bool has_aborted_ = false;                 // a cycle, in this stop
  std::atomic<bool> is_cycle_owed_ = false;  // to a System.gc() that found one running
  std::atomic<double> last_pause_ms_ = 0;
};

}  // namespace

std::unique_ptr<Collector> make_collector(const Options& options) {
  return std::make_unique<G1>(options);
}

}  // namespace gclab::g1
