// G1, after Detlefs, Flood, Heller and Printezis (2004), with the decisions of HotSpot's in JDK 17.
//
// The heap is made of regions (layout/regions.hpp). A young pause evacuates all of young, whose
// size keeps it within a goal (evacuation.hpp, policy.hpp). When old has grown, a cycle marks it
// beside the program (cycle.hpp), and the following mixed pauses each evacuate some of its sparsest
// regions too. If that does not free memory in time, a full collection compacts all (heap.hpp).
//
// This file says which pause (pauses.hpp) runs when. A pause may free a region without tracing the
// heap because every reference into that region is a root, lies in young, or is in a remembered
// slot.
#include "builtin/g1/collector.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/mutator_thread.hpp>

#include "builtin/g1/flags.hpp"
#include "builtin/g1/pauses.hpp"

namespace gclab::g1 {
namespace {

constexpr const char* for_compaction = "G1 Compaction Pause";
constexpr const char* for_program = "System.gc()";
constexpr const char* for_metadata = "Metadata GC Threshold";
constexpr const char* for_idleness = "G1 Periodic Collection";

class G1 final : public RegionCollector {
 public:
  explicit G1(Options options)
      : options_(std::move(options)),
        heap_(options_),
        cycle_(heap_, static_cast<unsigned>(options_.get(marking_threads)),
               regions_.region_bytes() * count_of(options_, live_threshold_percent) / 100),
        policy_(options_, regions_),
        pauses_(options_, heap_, cycle_, policy_),
        period_ms_(options_.get(periodic_interval)) {}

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

  std::vector<NamedSpace> spaces() const override {
    return {{"heap", &addresses_, false, addresses_.range()}};
  }
  Occupancy occupancy() const override {
    return regions_.occupancy(policy_.young_target().value, pauses_.survivor_limit());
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
    return heap_.table_bytes() + pauses_.table_bytes();
  }
  bool is_known_dead(Object* object) const override { return cycle_.is_known_dead(object); }
  const char* objection_to(const Narrow& slot) override { return heap_.objection_to(slot); }
  void verify(Heap& /*heap*/, std::vector<std::string>& faults) override { heap_.verify(faults); }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    pauses_.begin_stop();
    if (regions_.is_humongous(bytes)) {
      if (is_over(bytes)) {
        start_cycle(stop, for_humongous,
                    "a humongous object of " + format_size(bytes) + " is wanted",
                    policy_.describe_occupancy(bytes));
      }
      if (std::byte* room = place_humongous(bytes, stop)) return room;
      pauses_.collect_young(stop, for_humongous, why_no_room(bytes));
    } else {
      pauses_.collect_young(stop, "G1 Evacuation Pause", why_eden_is_full());
    }
    if (std::byte* room = place_growing(stop, bytes)) return room;
    for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
      pauses_.collect_full(
          stop, {scope, for_compaction, "even after a collection " + why_no_room(bytes)});
      if (std::byte* room = place_growing(stop, bytes)) return room;
    }
    return nullptr;
  }

  void collect(Stop& stop, const Request& request) override {
    pauses_.begin_stop();
    if (request.scope == Request::Scope::young) {
      pauses_.collect_young(stop, request.cause, request.reason);
    } else if (request.scope == Request::Scope::cycle) {
      if (!cycle_.is_running()) start_cycle(stop, request.cause, request.reason);
    } else if (request.scope == Request::Scope::full && request.cause == for_program &&
               options_.get(explicit_is_concurrent)) {
      stop.await_cycle();
      is_cycle_owed_ = true;
      if (!cycle_.is_running()) start_owed_cycle(stop);
    } else if (request.cause == "Last ditch collection") {
      pauses_.collect_full(stop,
                           {request.scope, "Metadata GC Clear Soft References", request.reason});
    } else {
      pauses_.collect_full(stop, request);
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
    if (stage <= Cycle::Stage::starting && has_served(step.wait())) {
      served_wait_ = 0;
      return step.put_off(0);
    }
    if (stage == Cycle::Stage::starting) served_wait_ = step.wait();
    if (stage == Cycle::Stage::idle) {
      step.stop_world([this](Stop& stop) { collect_unasked(stop); });
    } else if (cycle_.phase().is_pause) {
      pause_when_due(step);
    } else {
      pause_due_ms_.reset();
      cycle_.step(step);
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
      if (room != nullptr) pauses_.want_cycle_if_over();
      return room;
    }
    if (regions_.count(RegionRole::free) == 0) {
      const std::size_t step =
          divide_up(options_.min_heap_delta_bytes.value_or(0), regions_.region_bytes());
      pauses_.resize(stop, {regions_.committed() + std::max<std::size_t>(step, 1),
                            "eden had no free region to take"});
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

  // --- Stepping a cycle ---

  // A mutator that has waited through a whole cycle does not wait for the next, or it might wait
  // for ever.
  bool has_served(std::uint64_t wait) const {
    return wait != 0 && wait <= served_wait_ && !is_cycle_owed_;
  }

  // The time is set once, since young pauses that use up the goal would keep moving it.
  void pause_when_due(CycleStep& step) {
    const double now_ms = clock_.now_ms();
    if (!pause_due_ms_) pause_due_ms_ = now_ms + policy_.wait_ms(now_ms);
    if (now_ms < *pause_due_ms_) return step.rest(*pause_due_ms_ - now_ms);
    step.stop_world([this](Stop& stop) {
      cycle_.stage() == Cycle::Stage::remark ? pauses_.remark(stop) : pauses_.cleanup(stop);
    });
  }

  // --- Starting a cycle at once ---

  // A cycle that the program did not ask for waits until the mixed collections are over.
  void start_cycle(Stop& stop, std::string_view cause, std::string reason, std::string why = {}) {
    const bool may_wait = cause == for_metadata || cause == for_idleness;
    if (!may_wait) pauses_.drop_candidates();
    policy_.want_cycle(policy_.next_kind() >= YoungKind::prepare_mixed ? reason : std::move(why));
    pauses_.collect_young(stop, cause, std::move(reason));
    if (regions_.available() != 0 || (cause != for_humongous && cause != for_program)) return;
    pauses_.collect_full(stop,
                         {Request::Scope::full, for_compaction, "the pause left no region free"},
                         SoftReferences::clear);
  }

  void start_owed_cycle(Stop& stop) {
    is_cycle_owed_ = false;
    served_wait_ = 0;
    start_cycle(stop, for_program,
                "the program asked for it, and ExplicitGCInvokesConcurrent is on");
  }

  bool is_idle() const {
    return period_ms_ != 0 && clock_.now_ms() - pauses_.last_end_ms() >= period_ms_;
  }

  void collect_unasked(Stop& stop) {
    pauses_.begin_stop();
    if (is_cycle_owed_) return start_owed_cycle(stop);
    const bool is_cycle = options_.get(periodic_is_concurrent);
    collect(stop, {is_cycle ? Request::Scope::cycle : Request::Scope::full, for_idleness,
                   fmt::format("there has been no pause for {:g} ms", period_ms_)});
  }

  const Options options_;
  RegionHeap heap_;
  Regions& regions_ = heap_.regions;
  const Space addresses_{{heap_.memory.begin(), heap_.memory.end()}};  // for logs; it stays empty
  Cycle cycle_;
  Policy policy_;
  Pauses pauses_;
  const double period_ms_;
  Clock clock_;

  std::atomic<bool> is_cycle_owed_ = false;  // to a System.gc() that found one running
  // Of the steps, which take turns with each other and with stops.
  std::uint64_t served_wait_ = 0;       // the latest that went on when the last cycle began
  std::optional<double> pause_due_ms_;  // of Remark or Cleanup
};

}  // namespace

std::unique_ptr<Collector> make_collector(const Options& options) {
  return std::make_unique<G1>(options);
}

}  // namespace gclab::g1
