// Tempo without a pause goal: Appel's collector with a copy reserve only as large as it needs.
//
// 1. After each collection, the planner divides the free memory. Either the nursery takes all but
//    a reserve for the expected survivors, or it takes all and the next collection is a full one.
// 2. A scavenge promotes all survivors into the reserve. If that runs out, the rest stay where they
//    are and a full collection follows in the same stop.
// 3. A full collection slides all that lives to the bottom, and the heap is resized.
// 4. While the program builds its data, a small nursery lies next to old and joins it untraced.
//
// Whatever the planner predicts, 2 to 4 are safe: a wrong prediction only costs time.
#include <algorithm>

#include <fmt/format.h>

#include "builtin/tempo/tempo.hpp"

namespace gclab {
namespace {

class ThroughputTempo final : public Tempo {
 public:
  explicit ThroughputTempo(const Options& options) : Tempo(options, options.gc_threads) {
    plan_nursery();
  }

  // The room above a nursery that lies beside old is in neither space, and counts as old's.
  Occupancy occupancy() const override {
    SpaceUsage old = heap_.old().usage("old");
    old.capacity = heap_.capacity() - heap_.nursery().capacity();
    return {heap_.nursery().usage("eden"), old};
  }

  // The reserve is taken only when there is no nursery to speak of.
  std::byte* allocate(std::size_t bytes, Notices& /*notices*/) override {
    std::byte* const room = heap_.nursery().allocate(bytes);
    return room || plan_.value.action != Action::compact ? room : heap_.old().allocate(bytes);
  }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    const Request failure = allocation_failure("eden", bytes);
    const bool was_full = collect_as_planned(stop, failure, bytes);
    if (std::byte* room = allocate_after_collection(bytes)) return room;
    return compact_and_allocate(stop, failure, bytes, was_full);
  }

  void collect(Stop& stop, const Request& request) override {
    if (request.scope != Request::Scope::young) {
      compact(stop, request, 0);
    } else if (heap_.old().free() >= heap_.nursery().used()) {
      scavenge_or_compact(stop, request, 0);
    } else {
      // Whoever asks for a collection expects the dead to be found.
      if (plan_.value.action == Action::promote_in_place) plan_.value.action = Action::compact;
      collect_as_planned(stop, request, 0);
    }
    plan_nursery();
  }

 private:
  using Action = NurseryPlan::Action;

  // These four leave the nursery empty. The first two return whether they collected old too.
  bool collect_as_planned(Stop& stop, Request request, std::size_t wanted_bytes) {
    const bool may_give_back =
        !planner_.may_be_building() && is_time_to_give_back(planner_.full_ms(heap_.old().used()),
                                                            stop.now_ms() - last_full_at_ms_);
    request.reason += "; ";
    request.reason += may_give_back ? why_give_back("a full collection") : plan_.reason;
    const Action action = may_give_back ? Action::compact : plan_.value.action;
    if (action == Action::scavenge) return scavenge_or_compact(stop, request, wanted_bytes);
    if (action == Action::promote_in_place) {
      promote_in_place(stop, request);
      return false;
    }
    compact(stop, request, wanted_bytes);
    return true;
  }

  bool scavenge_or_compact(Stop& stop, const Request& request, std::size_t wanted_bytes) {
    Survival found{heap_.nursery().used()};
    const std::size_t reserve_bytes = heap_.old().free();
    bool has_failed = false;
    stop.collect(PauseKind::young, request.cause, request.reason, [&](Collection& collection) {
      const std::size_t old_bytes = heap_.old().used();
      const double start_ms = stop.now_ms();
      SpaceDestination reserve{heap_.old()};
      heap_.scavenge(collection, reserve);
      found.ms = stop.now_ms() - start_ms;
      found.survived_bytes = collection.pause.promoted_bytes = heap_.old().used() - old_bytes;
      has_failed = collection.pause.promotion_failed;
    });
    planner_.record_scavenge(found, has_failed);
    collecting_ms_ += found.ms;
    if (has_failed) {
      compact(
          stop,
          {Request::Scope::full, request.cause,
           fmt::format("more survived than the reserve of {} held", format_size(reserve_bytes))},
          wanted_bytes);
    }
    return has_failed;
  }

  void promote_in_place(Stop& stop, const Request& request) {
    const std::size_t bytes = heap_.nursery().used();
    stop.collect(PauseKind::young, request.cause, request.reason, [&](Collection& collection) {
      collection.pause.name = "Pause Young (In Place)";
      collection.pause.promoted_bytes = bytes;
      heap_.promote_in_place();
    });
    planner_.record_promotion_in_place(bytes);
  }

  void compact(Stop& stop, const Request& request, std::size_t wanted_bytes) override {
    Survival found{heap_.nursery().used()};
    stop.collect(PauseKind::full, request.cause, request.reason, [&](Collection& collection) {
      const double start_ms = stop.now_ms();
      found.survived_bytes = heap_.compact(collection, soft_references_for(request));
      found.ms = stop.now_ms() - start_ms;
    });
    planner_.record_full(found, heap_.old().used());

    const double elapsed_ms = stop.now_ms() - std::exchange(last_full_at_ms_, stop.now_ms());
    const double share = (std::exchange(collecting_ms_, 0) + found.ms) / elapsed_ms;
    arrange(stop, capacity_that_pays({heap_.old().used() + wanted_bytes, heap_.capacity(), share}),
            0);
  }

  // An object that is large beside the nursery goes straight to old.
  std::byte* allocate_after_collection(std::size_t bytes) override {
    plan_nursery();
    if (bytes <= heap_.nursery().capacity() / 4) return heap_.nursery().allocate(bytes);
    heap_.arrange(heap_.capacity(), 0);
    std::byte* const room = heap_.old().allocate(bytes);
    plan_nursery();
    return room;
  }

  void plan_nursery() {
    const std::size_t old_bytes = heap_.old().extent().size();
    plan_ = planner_.plan(old_bytes, heap_.capacity() - old_bytes);
    if (plan_.value.action == Action::promote_in_place) {
      heap_.arrange_beside_old(plan_.value.bytes);
    } else {
      heap_.arrange(heap_.capacity(), plan_.value.bytes);
    }
  }

  NurseryPlanner planner_;
  Decision<NurseryPlan> plan_;
  double last_full_at_ms_ = 0;
  double collecting_ms_ = 0;  // since then
};

}  // namespace

std::unique_ptr<Collector> make_throughput_tempo(const Options& options) {
  return std::make_unique<ThroughputTempo>(options);
}

}  // namespace gclab
