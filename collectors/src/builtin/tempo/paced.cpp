// Tempo with a pause goal: a nursery small enough to scavenge within it, over an old generation
// that is marked and swept beside the program, and whose holes take the promoted objects.
//
// 1. Start. When old's room is down to a few runways, a scavenge also shades the roots. The nursery
//    is then empty, so old and the roots are the whole snapshot.
// 2. Mark, beside the program and between scavenges. The barrier shades what is overwritten in old
//    and what is read from weak references. All that enters old meanwhile is marked.
// 3. Remark, a pause: marks what the barriers still held, and clears weak references. If that would
//    overrun the goal, the pause ends and marking goes on.
// 4. Sweep, and then clear the marks, beside the program.
//
// A program that uses up the room faster than the cycle advances is stalled for a step at a time.
// A full collection comes only when a whole cycle has left no room, or when the program asks.
#include <algorithm>
#include <array>
#include <atomic>

#include <fmt/format.h>

#include <gclab/collectors/layout/holes.hpp>
#include <gclab/collectors/policy/pacing.hpp>
#include <gclab/heap/mutator_thread.hpp>

#include "builtin/tempo/barrier.hpp"
#include "builtin/tempo/tempo.hpp"

namespace gclab {
namespace {

// Under this goal, waking a helper costs a scavenge more than it brings, and adds to its spread.
constexpr double least_goal_for_helpers_ms = 1;
constexpr std::size_t vital_room_bytes = PacedSizing::vital_room_bytes;
// A cycle frees nothing that has died since its start, so one may be in vain. Two are not repeated.
constexpr unsigned cycles_worth_waiting = 2;

class PacedTempo final : public Tempo {
 public:
  PacedTempo(const Options& options, double goal_ms)
      : Tempo(options, goal_ms < least_goal_for_helpers_ms ? 1 : options.gc_threads),
        goal_ms_(goal_ms),
        marking_workers_(std::max(1U, options.gc_threads / 4)),
        sizer_(goal_ms),
        old_(heap_.memory(), heap_.old(), heap_.marks(), {options.huge_pages, options.pre_touch},
             options.gc_threads) {
    heap_.arrange(heap_.capacity(), sizing_.around(0).nursery_room);
    old_.follow_space();
    size_nursery();
  }

  BarrierChoice barrier() const override {
    return barrier_of<NurserySnapshotBarrier<PacedTempo>>();
  }
  Marker& marker() { return heap_.marker(); }
  bool is_marking() const { return state_ == State::mark || state_ == State::remark; }

  bool is_concurrent() const override { return true; }
  std::size_t side_table_bytes() const override {
    return Tempo::side_table_bytes() + old_.table_bytes();
  }

  Occupancy occupancy() const override {
    const std::size_t capacity = heap_.old().capacity();
    const std::size_t used = std::min(old_.used(), capacity);
    return {heap_.nursery().usage("eden"),
            {"old", used, capacity, capacity - std::min(used + old_.room(), capacity)}};
  }
  void for_each_extent(const VisitExtent& visit) override {
    visit("eden", heap_.nursery().extent());
    old_.for_each_run(state_ != State::sweep, [&](std::span<std::byte> run) { visit("old", run); });
  }
  void verify(Heap& /*heap*/, std::vector<std::string>& faults) override {
    if (old_.bytes_in_bitmap() == old_.used()) return;
    faults.push_back(fmt::format("old's bitmap has {} bytes in use, and its count is {}",
                                 old_.bytes_in_bitmap(), old_.used()));
  }

  std::unique_ptr<Allocator> make_allocator(MutatorThread& mutator) override {
    return std::make_unique<PacedAllocator>(*this, mutator, Tempo::make_allocator(mutator));
  }

  std::byte* allocate(std::size_t bytes, Notices& /*notices*/) override {
    if (!is_large(bytes)) return heap_.nursery().allocate(bytes);
    std::byte* const room = old_.allocate(bytes);
    if (room != nullptr) pretenured_bytes_.fetch_add(bytes);
    if (room == nullptr || old_.room() < start_room_bytes_) ask_for_cycle();
    return room;
  }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    const Request failure = allocation_failure(is_large(bytes) ? "old" : "eden", bytes);
    collect_young(stop, failure, bytes);
    if (std::byte* room = allocate(bytes, stop)) return room;
    if (can_grow()) {
      grow(stop, bytes);
      if (std::byte* room = allocate(bytes, stop)) return room;
    }
    return compact_and_allocate(stop, failure, bytes, /*was_full=*/false);
  }

  void collect(Stop& stop, const Request& request) override {
    if (request.scope == Request::Scope::cycle) ask_for_cycle();
    const bool is_full =
        request.scope == Request::Scope::full || request.scope == Request::Scope::maximal;
    is_full ? compact(stop, request, 0) : collect_young(stop, request, 0);
  }

  CyclePhase cycle_phase() const override {
    constexpr std::array<CyclePhase, 6> phases{{{},
                                                {starting_pause, true},
                                                {"Concurrent Mark"},
                                                {"Pause Remark", true},
                                                {"Concurrent Sweep"},
                                                {"Concurrent Reset"}}};
    return phases[static_cast<std::size_t>(state_.load())];
  }

  void step(CycleStep& step) override {
    const Clock clock;
    if (state_ == State::due) {
      const Request request{Request::Scope::cycle, "Old Occupancy",
                            "an allocation found old short of room"};
      step.stop_world([&](Stop& stop) { collect_young(stop, request, 0); });
    } else if (state_ == State::remark) {
      step.stop_world([this](Stop& stop) { remark(stop); });
    } else {
      work(step);
      worked_ms_ += clock.now_ms();
      least_room_bytes_ = pacer_.least_room_bytes(worked_ms_);
    }
  }

 private:
  enum class State : std::uint8_t { idle, due, mark, remark, sweep, reset };
  static constexpr const char* starting_pause = "Pause Young (Concurrent Start)";

  class PacedAllocator final : public Allocator {
   public:
    PacedAllocator(PacedTempo& tempo, MutatorThread& mutator, std::unique_ptr<Allocator> plain)
        : tempo_(tempo), mutator_(mutator), plain_(std::move(plain)) {}

    std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override {
      if (tempo_.is_cycle_behind()) {
        const std::size_t seen = tempo_.least_room_bytes_;
        mutator_.stall_until([&] { return tempo_.least_room_bytes_ != seen; });
      }
      std::byte* room = plain_->allocate(tlab, bytes);
      for (unsigned waited = 0; room == nullptr && tempo_.must_wait(bytes, waited); ++waited) {
        tempo_.ask_for_cycle();
        const unsigned sweeps = tempo_.sweeps_;
        mutator_.stall_until([&] { return tempo_.sweeps_ != sweeps && !tempo_.is_resetting(); });
        room = plain_->allocate(tlab, bytes);
      }
      return room;
    }
    void retire(AllocationBuffer& tlab) override { plain_->retire(tlab); }

   private:
    PacedTempo& tempo_;
    MutatorThread& mutator_;
    std::unique_ptr<Allocator> plain_;
  };

  // --- For mutators ---

  bool is_resetting() const { return state_ == State::reset; }
  bool is_large(std::size_t bytes) const { return bytes > heap_.nursery().capacity() / 2; }
  bool can_grow() const { return heap_.capacity() < limits_.most; }
  bool is_cycle_behind() const {
    return (is_marking() || state_ == State::sweep) && !can_grow() &&
           old_.room() < least_room_bytes_;
  }
  // Whether only a cycle can make the room that this allocation, or the next nursery, needs.
  bool must_wait(std::size_t bytes, unsigned waited_cycles) const {
    if (can_grow() || waited_cycles == cycles_worth_waiting) return false;
    return is_large(bytes) ||
           (old_.room() < vital_room_bytes && vain_cycles_ < cycles_worth_waiting);
  }
  void ask_for_cycle() {
    State idle = State::idle;
    state_.compare_exchange_strong(idle, State::due);
  }

  // --- Beside the program ---

  void work(CycleStep& step) {
    if (state_ == State::mark) {
      if (marker().step(step, marking_workers_)) state_ = State::remark;
      return;
    }
    const State state = state_;
    do {
      state == State::sweep ? sweep_a_piece() : reset_a_piece();
    } while (state_ == state && !step.should_yield());
  }

  void sweep_a_piece() {
    if (!old_.sweep(/*discards=*/sizing_.wanted().value < heap_.capacity())) return;
    old_.stop_blackening();
    pacer_.end_cycle(worked_ms_, old_.room());
    sizing_.want_for_old(pacer_.capacity_for(old_.used()));
    vain_cycles_ = old_.room() < vital_room_bytes ? vain_cycles_ + 1 : 0;
    cleared_bytes_ = 0;
    state_ = State::reset;
    ++sweeps_;
  }

  void reset_a_piece() {
    const std::span<std::byte> rest = heap_.old().range().subspan(cleared_bytes_);
    const std::span<std::byte> piece = rest.first(std::min(rest.size(), 2 * MB));
    heap_.marks().clear(piece);
    cleared_bytes_ += piece.size();
    if (piece.size() == rest.size()) state_ = State::idle;
  }

  // --- With the world stopped ---

  void collect_young(Stop& stop, const Request& request, std::size_t wanted_bytes) {
    if (is_fragmented() || !scavenge(stop, request)) {
      compact(stop,
              {Request::Scope::full, request.cause,
               fmt::format("old's holes could not take the survivors, with {} of {} in use",
                           format_size(old_.used()), format_size(heap_.old().capacity()))},
              wanted_bytes);
      return;
    }
    if (sizing_.must_grow(division(), old_.room())) grow(stop, 0);
    follow_wanted_capacity(stop);
    regain_nursery_room();
    size_nursery();
  }

  // Cycles make no room, since nearly all that is free is in holes too short to use.
  bool is_fragmented() const {
    return vain_cycles_ >= cycles_worth_waiting && !can_grow() &&
           heap_.old().capacity() - old_.used() > 8 * (old_.room() + granule_bytes);
  }

  bool scavenge(Stop& stop, const Request& request) {
    Survival found{heap_.nursery().used()};
    bool has_failed = false;
    const std::string reason =
        fmt::format("{}; eden was sized for half of the goal of {} ms", request.reason, goal_ms_);
    stop.collect(PauseKind::young, request.cause, reason, [&](Collection& collection) {
      const double start_ms = stop.now_ms();
      const std::size_t old_bytes = old_.used();
      heap_.scavenge(collection, old_.destination());
      old_.end_evacuation();
      found.survived_bytes = collection.pause.promoted_bytes = old_.used() - old_bytes;
      found.ms = stop.now_ms() - start_ms;
      pacer_.record_growth(found.survived_bytes + pretenured_bytes_.exchange(0), start_ms);
      has_failed = collection.pause.promotion_failed;
      if (!has_failed) start_cycle_if_due(collection, start_ms);
    });
    if (!has_failed) sizer_.record(found, division().nursery_room);
    return !has_failed;
  }

  void start_cycle_if_due(Collection& collection, double now_ms) {
    start_room_bytes_ = pacer_.start_room_bytes(old_.used(), heap_.old().capacity());
    if (state_ != State::idle && state_ != State::due) return;
    if (old_.room() < start_room_bytes_) {
      collection.pause.reason +=
          "; a cycle starts, as " + pacer_.explain(old_.used(), old_.room(), start_room_bytes_);
    } else if (is_time_to_give_back(worked_ms_, now_ms - cycle_at_ms_)) {
      collection.pause.reason += "; a cycle starts, as " + why_give_back("it");
    } else if (state_ == State::idle) {
      return;
    }
    collection.pause.name = starting_pause;
    collection.phase("start", [&] {
      marker().begin_cycle(SoftReferences::keep);
      marker().clear_scope(std::exchange(scope_, heap_.old().extent()));
      marker().set_scope(scope_);
      marker().shade(collection.roots);
    });
    old_.start_blackening();
    pacer_.begin_cycle(old_.used(), old_.room());
    cycle_at_ms_ = now_ms;
    worked_ms_ = 0;
    least_room_bytes_ = pacer_.least_room_bytes(0);
    state_ = State::mark;
  }

  void remark(Stop& stop) {
    const double deadline_ms = stop.now_ms() + goal_ms_ / 3;
    stop.collect(PauseKind::cycle, "Marking Done", "the marker has run out of work",
                 [&](Collection& collection) {
                   collection.pause.name = "Pause Remark";
                   heap_.marker_gang().begin_collection(collection.clock);
                   collection.phase("mark",
                                    [&] { try_to_finish_marking(collection, deadline_ms); });
                   heap_.marker_gang().end_collection(collection.pause);
                 });
  }

  void try_to_finish_marking(Collection& collection, double deadline_ms) {
    if (marker().mark_until([&] { return collection.clock.now_ms() > deadline_ms; })) {
      marker().finish_cycle();
      state_ = State::sweep;
    } else {
      collection.pause.reason +=
          "; the barriers held more than the goal allows, so marking goes on";
      state_ = State::mark;
    }
  }

  void compact(Stop& stop, const Request& request, std::size_t wanted_bytes) override {
    stop.collect(PauseKind::full, request.cause, request.reason, [&](Collection& collection) {
      if (state_ != State::idle) {
        marker().abort_cycle();
        heap_.marks().clear(heap_.old().range());
      }
      state_ = State::idle;
      heap_.compact(collection, soft_references_for(request));
      old_.follow_compaction();
    });
    ++sweeps_;
    const std::size_t needed = heap_.old().extent().size() + round_up(wanted_bytes, granule_bytes);
    sizing_.want_for_old(pacer_.capacity_for(needed));
    arrange(stop, sizing_.wanted(), sizing_.around(needed).nursery_room);
    old_.follow_space();
    size_nursery();
    pacer_.record_new_room(old_.room());
    if (old_.room() >= vital_room_bytes) vain_cycles_ = 0;
  }

  std::byte* allocate_after_collection(std::size_t bytes) override { return old_.allocate(bytes); }

  HeapDivision division() const {
    return {heap_.capacity(), heap_.capacity() - heap_.old().capacity()};
  }

  void grow(Stop& stop, std::size_t wanted_bytes) {
    sizing_.want_growth(heap_.capacity(), old_.room(), wanted_bytes);
    follow_wanted_capacity(stop);
    size_nursery();
  }

  void follow_wanted_capacity(Stop& stop) {
    const HeapDivision now = division();
    const HeapDivision next = sizing_.next(now);
    if (next == now) return;
    if (next.capacity < now.capacity && !vacate_end_of_old(now.capacity - next.capacity)) return;
    arrange(stop, {next.capacity, sizing_.wanted().reason}, next.nursery_room);
    old_.follow_space();
    if (next.capacity > now.capacity) pacer_.record_new_room(old_.room());
  }

  void regain_nursery_room() {
    const HeapDivision now = division();
    if (!sizing_.may_regain_granule(now, old_.room()) || !vacate_end_of_old(granule_bytes)) return;
    heap_.arrange(now.capacity, now.nursery_room + granule_bytes);
    old_.follow_space();
  }

  // Old shrinks only between cycles.
  bool vacate_end_of_old(std::size_t bytes) {
    return state_ == State::idle && old_.vacate_end(bytes);
  }

  void size_nursery() {
    Space& nursery = heap_.nursery();
    nursery.set_end(nursery.bottom() +
                    PacedSizing::nursery_bytes(sizer_.bytes(), division(), old_.room()));
  }

  const double goal_ms_;
  const unsigned marking_workers_;

  // Changed only in stops and steps, which never overlap.
  NurseryForGoal sizer_;
  Pacer pacer_;
  PacedSizing sizing_{limits_, heap_.capacity(), sizer_.most_bytes()};
  std::span<std::byte> scope_ = heap_.old().extent();
  double cycle_at_ms_ = 0;
  double worked_ms_ = 0;  // on that cycle
  std::size_t cleared_bytes_ = 0;
  std::size_t start_room_bytes_ = heap_.capacity() / 2;  // only in stops

  // Mutators use these beside the steps. Nothing here is hot, so all is sequentially consistent.
  Holes old_;
  std::atomic<State> state_ = State::idle;
  std::atomic<unsigned> sweeps_ = 0;
  std::atomic<unsigned> vain_cycles_ = 0;  // in a row, that left less than the vital room
  std::atomic<std::size_t> least_room_bytes_ = 0;
  std::atomic<std::size_t> pretenured_bytes_ = 0;  // since the last scavenge
};

}  // namespace

std::unique_ptr<Collector> make_paced_tempo(const Options& options, double goal_ms) {
  return std::make_unique<PacedTempo>(options, goal_ms);
}

}  // namespace gclab
