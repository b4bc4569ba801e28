#include "snapshot.hpp"

#include <array>

#include <fmt/format.h>

#include <gclab/heap/mutator_thread.hpp>

using namespace gclab;

constexpr NumberFlag start_percent{
    "SnapshotStartPercent", 50, {0, 100}, "A cycle starts when this share of the heap is in use"};

CollectorEntry Snapshot::entry() {
  return {.name = "snapshot",
          .description = "Snapshot-at-the-beginning mark-sweep, beside the program",
          .make = [](const Options& options) { return std::make_unique<Snapshot>(options); },
          .flags = {start_percent},
          .heeds = FlagGroups{FlagGroup::collections}};
}

Snapshot::Snapshot(const Options& options)
    : memory_(options.max_heap_bytes, {options.huge_pages, options.pre_touch}),
      in_use_(memory_, {options.huge_pages, options.pre_touch}),
      marks_(memory_, {options.huge_pages, options.pre_touch}),
      workers_(options.gc_threads, options.launcher, memory_, options.techniques),
      marker_(memory_, marks_, workers_.pool),
      start_bytes_(all().size() / 100 * static_cast<std::size_t>(options.get(start_percent))) {
  memory_.commit(all());
  marker_.set_scope(all());
}

BarrierChoice Snapshot::barrier() const { return barrier_of<Barrier>(); }

// While the sweep runs, `in_use_` may hold the tail of a dead object.
void Snapshot::for_each_extent(const VisitExtent& visit) {
  const MarkBitmap& objects = state_ == State::sweep ? marks_ : in_use_;
  objects.for_each_run(all(), [&](std::span<std::byte> run) { visit("heap", run); });
}

std::size_t Snapshot::side_table_bytes() const {
  return in_use_.resident_bytes() + marks_.resident_bytes() + workers_.pool.peak_bytes();
}

class Snapshot::Allocator final : public gclab::Allocator {
 public:
  Allocator(Snapshot& collector, MutatorThread& mutator) : heap_(collector), mutator_(mutator) {}

  std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override {
    const auto has_room = [&] { return tlab.free() >= bytes || heap_.refill(tlab, bytes); };
    if (!has_room()) mutator_.stall_until([&] { return heap_.state_ == State::reset; });
    return has_room() ? tlab.take(bytes) : nullptr;
  }
  void retire(AllocationBuffer& tlab) override { heap_.give_back(tlab); }

 private:
  Snapshot& heap_;
  MutatorThread& mutator_;
};

std::unique_ptr<gclab::Allocator> Snapshot::make_allocator(MutatorThread& mutator) {
  return std::make_unique<Allocator>(*this, mutator);
}

bool Snapshot::refill(AllocationBuffer& tlab, std::size_t bytes) {
  give_back(tlab);
  const std::lock_guard lock(mutex_);
  std::span<std::byte> hole = in_use_.find_hole(all().subspan(next_fit_), bytes);
  if (hole.empty()) hole = in_use_.find_hole(all(), bytes);
  if (hole.empty()) return false;
  tlab = {hole.data(), hole.data() + hole.size()};
  next_fit_ = static_cast<std::size_t>(tlab.end - memory_.begin());
  in_use_.mark(hole);
  blacken(hole);
  used_ += hole.size();
  if (state_ == State::idle && used_ > start_bytes_) state_ = State::initial_mark;
  return true;
}

void Snapshot::blacken(std::span<std::byte> fresh) {
  if (is_marking() || state_ == State::sweep) marks_.mark(fresh);
}

void Snapshot::give_back(AllocationBuffer& tlab) {
  const std::lock_guard lock(mutex_);
  in_use_.unmark({tlab.top, tlab.end});
  marks_.unmark({tlab.top, tlab.end});
  used_ -= tlab.free();
  tlab = {};
}

CyclePhase Snapshot::cycle_phase() const {
  constexpr std::array<CyclePhase, 6> phases{{{},
                                              {"Pause Initial Mark", true},
                                              {"Concurrent Mark"},
                                              {"Pause Remark", true},
                                              {"Concurrent Sweep"},
                                              {"Concurrent Reset"}}};
  return phases[static_cast<std::size_t>(state_.load())];
}

void Snapshot::step(CycleStep& step) {
  if (state_ == State::initial_mark) {
    const Request request{Request::Scope::cycle, "Occupancy",
                          fmt::format("over {} is in use", format_size(start_bytes_))};
    step.stop_world([&](Stop& stop) { initial_mark(stop, request); });
  } else if (state_ == State::mark) {
    if (marker_.step(step)) state_ = State::remark;
  } else if (state_ == State::remark) {
    step.stop_world([this](Stop& stop) { remark(stop); });
  } else {
    sweep_or_reset_a_piece();
  }
}

void Snapshot::pause(Stop& stop, const char* name, const Request& request,
                     const std::function<void(Collection&)>& work) {
  const PauseKind kind =
      request.scope == Request::Scope::cycle ? PauseKind::cycle : PauseKind::full;
  stop.collect(kind, request.cause, request.reason, [&](Collection& collection) {
    collection.pause.name = name;
    workers_.gang.begin_collection(collection.clock);
    collection.phase("mark", [&] { work(collection); });
    workers_.gang.end_collection(collection.pause);
  });
}

void Snapshot::initial_mark(Stop& stop, const Request& request) {
  pause(stop, "Pause Initial Mark", request, [this](Collection& collection) {
    marker_.begin_cycle(SoftReferences::keep);
    marker_.shade(collection.roots);
    state_ = State::mark;
  });
}

void Snapshot::remark(Stop& stop) {
  const Request request{Request::Scope::cycle, "Marking Done", "the marker has run out of work"};
  pause(stop, "Pause Remark", request, [this](Collection& /*collection*/) {
    marker_.finish_cycle();
    state_ = State::sweep;
  });
}

void Snapshot::sweep_or_reset_a_piece() {
  const std::lock_guard lock(mutex_);
  const std::span<std::byte> piece = all().subspan(swept_, 1 * MB);
  if (state_ == State::sweep) {
    used_ -= in_use_.marked_bytes(piece) - marks_.marked_bytes(piece);
    in_use_.copy_from(marks_, piece);
  } else {
    marks_.clear(piece);
  }
  swept_ = (swept_ + piece.size()) % all().size();
  if (swept_ == 0) state_ = state_ == State::sweep ? State::reset : State::idle;
}

// Soft references are cleared only when the alternative is to run out of memory.
std::byte* Snapshot::collect_and_allocate(Stop& stop, std::size_t bytes) {
  for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
    collect(stop, {scope, "Allocation Failure", "no hole holds " + format_size(bytes)});
    if (std::byte* room = stop.allocate(bytes)) return room;
  }
  return nullptr;
}

// Any request but one for a cycle throws away the cycle under way, and does a whole one at once.
void Snapshot::collect(Stop& stop, const Request& request) {
  if (request.scope == Request::Scope::cycle) {
    if (state_ == State::idle || state_ == State::initial_mark) initial_mark(stop, request);
    return;
  }
  pause(stop, "Pause Full", request, [&](Collection& collection) {
    marker_.abort_cycle();
    marks_.clear(all());
    const bool is_maximal = request.scope == Request::Scope::maximal;
    marker_.mark(collection.roots, is_maximal ? SoftReferences::clear : SoftReferences::keep);
    swept_ = next_fit_ = 0;
    for (state_ = State::sweep; state_ != State::idle;) sweep_or_reset_a_piece();
  });
}
