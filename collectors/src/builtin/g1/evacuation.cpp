#include "builtin/g1/evacuation.hpp"

#include <gclab/collectors/trace/evacuator.hpp>

namespace gclab::g1 {
namespace {

constexpr std::size_t card_bytes = 512;

class RegionLayout : public EvacuationDefaults {
 public:
  explicit RegionLayout(RegionHeap& heap)
      : states_(heap.regions.states()),
        base_(reinterpret_cast<std::uintptr_t>(heap.codec().base())),
        heap_bytes_(reinterpret_cast<std::uintptr_t>(heap.memory.end()) - base_),
        heap_(&heap) {}

  bool is_traced(Narrow reference) const { return is(reference, RegionState::tracked); }
  bool is_collected(Narrow object) const { return is(object, RegionState::collected); }
  bool may_survive(Narrow object) const { return is(object, RegionState::young); }

  // A watched array has no slots, and a candidate's are remembered.
  bool reach(Narrow object) const {
    if (states_.of(object) == RegionState::watched) note_reached(object);
    return false;
  }
  // Outside the collection set, a weak reference holds its referent.
  bool was_reached(Narrow object) const { return !reach(object); }
  void keep(Object* object) const {
    heap_->marks.try_mark(object);
    note_reached(heap_->codec().encode(object));
  }

  // Unsigned, because a root's slot lies outside the heap, on either side.
  bool may_remember(const Narrow* slot) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(slot) - base_;
    return is(static_cast<Narrow>((offset < heap_bytes_ ? offset : 0) / word_bytes),
              RegionState::source);
  }
  bool must_remember(const Narrow* slot, Narrow target) const {
    return (static_cast<unsigned>(may_remember(slot)) &
            static_cast<unsigned>(has(states_.of_copy(target), RegionState::tracked))) != 0;
  }
  void remember(std::span<Narrow* const> slots) const { heap_->remembered.add(slots); }

  // A slot may have been overwritten since it was remembered.
  Task* scan(std::size_t stripe, Task* top) const {
    for (const Task task : std::span(top, heap_->remembered.take(stripe, top))) {
      const auto* slot = reinterpret_cast<const Narrow*>(task);
      const RegionState target = states_.of(*slot);
      *top = task;
      top += has(target, RegionState::wanted);
      if (target == RegionState::candidate) {
        heap_->remembered.defer(slot, heap_->notes(*slot).rank);
      } else if (target == RegionState::watched) [[unlikely]] {
        count_card(task / card_bytes, heap_->notes(*slot));
      }
    }
    return top;
  }

 private:
  bool is(Narrow reference, RegionState bit) const { return has(states_.of(reference), bit); }

  [[gnu::noinline]] void note_reached(Narrow object) const {
    std::atomic<bool>& is_reached = heap_->notes(object).is_reached;
    if (!is_reached.load(std::memory_order_relaxed))
      is_reached.store(true, std::memory_order_relaxed);
  }
  [[gnu::noinline]] static void count_card(std::uintptr_t card, RegionNotes& target) {
    if (target.last_card.exchange(card, std::memory_order_relaxed) != card)
      target.cards.fetch_add(1, std::memory_order_relaxed);
  }

  RegionStates states_;
  std::uintptr_t base_;
  std::size_t heap_bytes_;
  RegionHeap* heap_;
};

}  // namespace

struct Evacuation::Tracing {
  explicit Tracing(RegionHeap& heap)
      : evacuator(heap.memory, RegionLayout{heap}, heap.workers.pool) {}

  Evacuator<RegionLayout> evacuator;
};

Evacuation::Evacuation(RegionHeap& heap, std::size_t most_cards)
    : heap_(heap), most_cards_(most_cards), tracing_(std::make_unique<Tracing>(heap)) {
  set_.reserve(heap.regions.all().size());
  watched_.reserve(heap.regions.all().size());
}

Evacuation::~Evacuation() = default;

std::size_t Evacuation::table_bytes() const { return tracing_->evacuator.resident_bytes(); }

Evacuated Evacuation::run(Collection& collection, const CollectionSet& set) {
  Regions& regions = heap_.regions;
  std::size_t stripes = 0;
  collection.phase("prepare", [&] {
    prepare(set.old);
    const Region* retained = regions.retained();
    stripes = heap_.remembered.begin_scan(set.ranks, retained ? retained->space.top() : nullptr);
  });
  RegionDestination survivor(regions, RegionRole::survivor, set.survivor_limit);
  RegionDestination old(regions, RegionRole::old, regions.all().size(), regions.retained());
  Evacuated done{
      tracing_->evacuator.run(collection, {.survivor = &survivor,
                                           .old = &old,
                                           .tenuring_threshold = set.tenuring_threshold,
                                           .promotion_allowance = set.promotion_allowance,
                                           .remembered_stripes = stripes})};
  collection.phase("free", [&] {
    retain(old.current());
    done.reclaimed_regions = reclaim_arrays();
    free_set();
  });
  done.survivor_bytes = survivor.copied_bytes();
  done.old_bytes = old.copied_bytes();
  done.failed = set_;
  for (const Region* region : set_) done.kept_bytes += region->live_bytes();
  return done;
}

void Evacuation::prepare(std::span<Region* const> old) {
  Regions& regions = heap_.regions;
  regions.close_eden();
  set_.assign(old.begin(), old.end());
  watched_.clear();
  for (Region* region : old) {
    heap_.remembered.forget(region->space.range());
    heap_.clear_marks(*region);  // which the end of the cycle may not have reached
    regions.set_state(*region, RegionState::collected_old);
  }
  for (Region& region : regions.all()) {
    const RegionState state = regions.state_of(region);
    if (has(state, RegionState::young)) {
      regions.set_state(region, RegionState::collected_young);
      set_.push_back(&region);
    } else if (state == RegionState::watched && region.first_object()->slots().empty()) {
      watched_.push_back(&region);
    } else if (state == RegionState::watched) {  // it had no header yet when it was placed
      regions.set_state(region, RegionState::old);
    }
  }
}

// The next evacuation copies there while it scans the remembered slots just below, so the top is
// rounded up to a word of their bitmap.
void Evacuation::retain(Region* last) {
  const bool has_room = last != nullptr && last->space.free() >= RegionSlotSet::grain_bytes;
  heap_.regions.retain(has_room ? last : nullptr);
  if (!has_room) return;
  Space& space = last->space;
  const std::size_t gap = space.free() % RegionSlotSet::grain_bytes;
  // The second piece keeps the first from being taken back, so that a filler covers it.
  const std::span<std::byte> padding = space.allocate(gap, gap);
  const std::span<std::byte> after = space.allocate(word_bytes, word_bytes);
  space.give_back(padding);
  space.give_back(after);
}

std::size_t Evacuation::reclaim_arrays() {
  std::size_t freed = 0;
  for (Region* region : watched_) {
    RegionNotes& notes = heap_.notes(*region);
    notes.last_card.store(0, std::memory_order_relaxed);
    if (notes.cards.exchange(0, std::memory_order_relaxed) > most_cards_)
      heap_.regions.set_state(*region, RegionState::old);
    if (!notes.is_reached.exchange(false, std::memory_order_relaxed) && !notes.is_rebuilding)
      freed += heap_.release(*region);
  }
  return freed;
}

void Evacuation::free_set() {
  std::erase_if(set_, [this](Region* region) {
    std::atomic<bool>& has_failed = heap_.notes(*region).is_reached;
    if (!has_failed.load(std::memory_order_relaxed)) return heap_.release(*region) != 0;
    has_failed.store(false, std::memory_order_relaxed);
    heap_.regions.set_role(*region, RegionRole::old);
    return false;
  });
  heap_.workers.gang.for_each_item(
      std::span(set_), 1, [this](unsigned /*worker*/, Region* failed) { repair(*failed); });
}

// The objects that stayed are marked, and their slots are right but not remembered.
void Evacuation::repair(Region& failed) {
  failed.dead_bytes = failed.space.used() - heap_.marks.marked_bytes(failed.space.range());
  heap_.scrub(failed.space.extent());
  heap_.marks.clear(failed.space.range());
  const RegionStates states = heap_.regions.states();
  StoreBuffer<RegionSlotSet> remembered(&heap_.remembered);
  failed.space.for_each_object([&](Object* object) {
    for (Narrow& slot : object->slots())
      remembered.push_if(has(states.of(slot), RegionState::tracked), &slot);
  });
  remembered.flush();
}

}  // namespace gclab::g1
