#include "builtin/cms/cms.hpp"

#include <utility>

#include <fmt/format.h>

#include "builtin/builtin.hpp"
#include "builtin/cms/barrier.hpp"
#include "builtin/cms/flags.hpp"

namespace gclab {
namespace cms {
namespace {

bool is_system_gc(std::string_view cause) { return cause == "System.gc()"; }

bool young_has_failed(const Pause& pause) {
  using enum YoungAttempt::Outcome;
  const auto& young = pause.young_attempt;
  return young && (young->outcome == failed || young->outcome == skipped);
}

// Only a young collection that succeeds sets a threshold.
bool has_emptied_eden(const Pause& pause) { return pause.tenuring.has_value(); }

}  // namespace

Cms::Cms(const Options& options, const GenerationsOptions& layout)
    : SerialCollector(options, layout),
      lists_(*generations_.free_lists()),
      cycle_(generations_, layout, concurrent_workers(options)),
      remark_rules_(remark_rules(options)),
      trigger_(trigger_rules(options)) {}

BarrierChoice Cms::barrier() const { return barrier_of<Barrier>(); }

std::size_t Cms::side_table_bytes() const {
  return generations_.side_table_bytes() + cycle_.side_table_bytes();
}

// --- Allocation ---

class Cms::SamplingAllocator final : public Allocator {
 public:
  SamplingAllocator(Cms& collector, MutatorThread& mutator)
      : collector_(collector), usual_(collector.Collector::make_allocator(mutator)) {}

  std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override {
    std::byte* const room = usual_->allocate(tlab, bytes);
    collector_.note_allocation(room, bytes);
    return room;
  }
  void retire(AllocationBuffer& tlab) override { usual_->retire(tlab); }

 private:
  Cms& collector_;
  std::unique_ptr<Allocator> usual_;
};

std::unique_ptr<Allocator> Cms::make_allocator(MutatorThread& mutator) {
  return std::make_unique<SamplingAllocator>(*this, mutator);
}

// Relaxed: only a stop reads the count.
void Cms::note_allocation(std::byte* room, std::size_t bytes) {
  cycle_.young().note_start(room);
  if (generations_.old().contains(room)) direct_bytes_.fetch_add(bytes, std::memory_order_relaxed);
}

// --- Collections ---

std::byte* Cms::collect_and_allocate(Stop& stop, std::size_t bytes) {
  has_ended_cycle_ = false;
  std::byte* room = SerialCollector::collect_and_allocate(stop, bytes);
  if (room == nullptr) room = regrow_old_for(bytes, stop);
  if (room == nullptr) return nullptr;
  has_expanded_ = has_expanded_ || has_expanded_for_request();
  note_allocation(room, bytes);
  Object::create(room, Header::filler(bytes));  // an initial mark walks eden
  look_after_pause(stop);
  return room;
}

// The last resort may be the first collection to compact. It then shrinks old, and so can give away
// the room that it has just made.
std::byte* Cms::regrow_old_for(std::size_t bytes, Stop& stop) {
  if (bytes > geometry_.old.max - outlook().old_used) return nullptr;
  return place_in_old(bytes, Expansion::allowed, "the last resort has made room for it", stop);
}

void Cms::collect(Stop& stop, const Request& request) {
  has_ended_cycle_ = false;
  const bool is_for_metadata = request.cause == "Metadata GC Threshold";
  if (request.scope == Request::Scope::cycle &&
      (!is_for_metadata || options_.get(class_unloading))) {
    if (cycle_.state() == State::idle) begin_cycle(stop, request.reason);
    return;
  }
  if (request.scope == Request::Scope::full && is_system_gc(request.cause) &&
      options_.get(explicit_is_concurrent)) {
    SerialCollector::collect(stop, {Request::Scope::young, request.cause, request.reason});
    requested_ = "ExplicitGCInvokesConcurrent is on, and " + request.reason;
    stop.await_cycle();
  } else {
    SerialCollector::collect(stop, request);  // to which a request for a cycle means a full one
  }
  look_after_pause(stop);
}

// Old that has grown, or is nearly full, is left to the next cycle.
std::optional<std::string> Cms::why_young_was_not_enough(std::size_t bytes,
                                                         std::size_t /*old_capacity*/) const {
  return why_eden_still_refuses(bytes);
}

// A failed promotion leaves young in a state that only a compaction can mend.
bool Cms::only_sweeps(const Pause& pause) const {
  if (pause.promotion_failed) return false;
  if (!options_.get(compact_at_full)) return true;
  return full_collections_ < static_cast<std::size_t>(options_.get(full_before_compaction)) &&
         !is_system_gc(pause.cause) && !young_has_failed(pause);
}

void Cms::collect_old(Collection& collection, SoftReferences soft) {
  Pause& pause = collection.pause;
  const bool is_last_ditch = soft == SoftReferences::clear;
  if (!is_last_ditch && !options_.get(compact_at_full) && !pause.young_attempt)
    attempt_young_first(collection);
  if (cycle_.is_under_way()) {
    pause.reason = fmt::format("concurrent mode {}: {}",
                               is_system_gc(pause.cause) ? "interrupted" : "failure", pause.reason);
  }
  has_ended_cycle_ = has_ended_cycle_ || cycle_.state() != State::idle;
  young_has_failed_ = young_has_failed(pause);
  if (!is_last_ditch && only_sweeps(pause)) {
    pause.reason += "; old is marked and swept, and not compacted";
    if (has_emptied_eden(pause)) cycle_.young().forget_starts();  // before young is walked
    cycle_.finish_now(collection);
  } else {
    pause.gauges.push_back(
        {"free before compaction", static_cast<double>(lists_.free_bytes()), Gauge::Unit::bytes});
    pause.gauges.push_back({"largest block before compaction",
                            static_cast<double>(lists_.largest_block_bytes()), Gauge::Unit::bytes});
    cycle_.abort();
    generations_.compact(collection, soft);
    cycle_.young().forget_starts();
  }
  ++full_collections_;
  has_expanded_ = false;
}

Decision<std::size_t> Cms::old_capacity_after_full(std::size_t grown_for_promotion) {
  if (!young_has_failed_) return SerialCollector::old_capacity_after_full(grown_for_promotion);
  return {geometry_.old.max, "it could not take what a young collection promotes"};
}

void Cms::after_collection(Collection& collection) {
  Pause& pause = collection.pause;
  if (has_emptied_eden(pause)) {
    cycle_.young().forget_starts();
    preclean_.watches_eden = true;
    trigger_.record_young(pause.start_ms, pause.promoted_bytes +
                                              direct_bytes_.exchange(0, std::memory_order_relaxed));
  }
  add_gauges(pause);
}

void Cms::add_gauges(Pause& pause) const {
  const auto free = static_cast<double>(lists_.free_bytes());
  const auto largest = static_cast<double>(lists_.largest_block_bytes());
  pause.gauges.insert(pause.gauges.begin(),
                      {{"fragmentation", free == 0 ? 0 : 1 - largest / free, Gauge::Unit::share},
                       {"largest free block", largest, Gauge::Unit::bytes}});
}

// --- Checking ---

void Cms::for_each_extent(const VisitExtent& visit) {
  for (const NamedSpace& named : spaces()) {
    if (named.space != &generations_.old()) visit(named.name, named.space->extent());
  }
  cycle_.for_each_old_extent([&](std::span<std::byte> extent) { visit("old", extent); });
}

void Cms::verify(Heap& /*heap*/, std::vector<std::string>& faults) {
  const std::span<std::byte> old = generations_.old().range();
  if (cycle_.state() == State::idle && generations_.marks().marked_bytes(old) != 0)
    faults.emplace_back("old has marks, and no cycle is under way");
  if (cycle_.state() == State::sweep) return;
  // A filler may also stand for an object that is about to be made, and that counts as used.
  std::size_t objects = 0;
  std::size_t tiled = 0;
  lists_.for_each_extent([&](std::span<std::byte> extent) {
    tiled += extent.size();
    for_each_object_in(extent, [&](Object* object) { objects += object->header().size_bytes(); });
  });
  const std::size_t used = generations_.old_usage().used;
  if (used < objects || used > tiled) {
    faults.push_back(fmt::format(
        "old holds {} bytes of objects, and its free lists leave {} as used", objects, used));
  }
}

}  // namespace cms

CollectorEntry cms_entry() {
  using enum FlagGroup;
  const auto make = [](const Options& options) {
    GenerationsOptions layout = generations_options(options, Family::serial);
    layout.young_workers = options.gc_threads;
    layout.old_has_free_lists = true;
    return std::make_unique<cms::Cms>(options, layout);
  };
  return {.name = "cms",
          .description =
              "Parallel scavenge, and free lists in old, marked and swept beside the program",
          .make = make,
          .chosen_by = {"-XX:+UseConcMarkSweepGC", "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC"},
          .flags = cms::all_flags(),
          .heeds = FlagGroups{collections, young_size, tenuring, age_table, generations, resizing,
                              promotion_failure, serial_rules},
          .complete = cms::complete,
          .log = cms_dialect()};
}

}  // namespace gclab
