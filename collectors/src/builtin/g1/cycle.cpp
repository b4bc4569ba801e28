#include "builtin/g1/cycle.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gclab::g1 {
namespace {

constexpr std::size_t slots_at_a_time = 1024;
constexpr std::size_t scrubbed_at_a_time = 32 * KB;

bool is_tenured(const Region& region) {
  return region.role == RegionRole::old || region.role == RegionRole::humongous;
}

}  // namespace

// Acquire pairs with the barrier's release: the target's region has its state.
template <class Visit>
void Cycle::Walk::advance(Visit visit) {
  for (std::size_t done = 0; done < slots_at_a_time && !is_done(); ++done) {
    if (slots.empty()) {
      Object* const object = Object::at(objects.data());
      __builtin_prefetch(object->address() + 1 * KB);
      slots = object->slots();
      objects = objects.subspan(object->header().size_bytes());
    }
    const std::size_t count = std::min(slots.size(), slots_at_a_time);
    for (Narrow& slot : slots.first(count))
      visit(&slot, std::atomic_ref(slot).load(std::memory_order_acquire));
    slots = slots.subspan(count);
    done += count;
  }
}

Cycle::Cycle(RegionHeap& heap, unsigned threads, std::size_t live_threshold_bytes)
    : heap_(heap), threads_(threads), live_threshold_bytes_(live_threshold_bytes) {
  survivor_roots_.reserve(heap.regions.all().size());
  old_roots_.reserve(heap.regions.all().size());
  rebuilding_.reserve(heap.regions.all().size());
}

// The first has no work, since gclab has no class loaders. Readers of HotSpot's log expect it.
CyclePhase Cycle::phase() const {
  constexpr std::array<CyclePhase, 9> phases{{{},
                                              {"Concurrent Clear Claimed Marks"},
                                              {"Concurrent Scan Root Regions"},
                                              {"Concurrent Mark From Roots"},
                                              {"Concurrent Preclean"},
                                              {"Pause Remark", true},
                                              {"Concurrent Rebuild Remembered Sets"},
                                              {"Pause Cleanup", true},
                                              {"Concurrent Cleanup for Next Mark"}}};
  return phases[static_cast<std::size_t>(stage())];
}

RegionCollector::Background Cycle::background() const {
  using enum RegionCollector::Background;
  if (stage_ == Stage::idle || stage_ == Stage::clear) return idle;
  return stage_ <= Stage::remark ? marking : reading;
}

bool Cycle::is_known_dead(Object* object) const {
  return stage_ == Stage::rebuild && !heap_.marker.is_live(heap_.codec().encode(object));
}

void Cycle::note_tops() {
  for (Region& region : heap_.regions.all()) {
    if (is_tenured(region)) heap_.notes(region).top_at_mark_start = region.space.top();
    region.is_closed = false;  // from now on, the room that is given up counts as live
  }
}

// The objects that stayed in a failed region are marked, so that its fillers do not count as live.
void Cycle::begin(std::span<const Narrow> roots, std::span<Region* const> failed) {
  heap_.marker.begin_cycle(SoftReferences::keep);
  for (const Region* region : failed) heap_.notes(*region).top_at_mark_start = region->space.top();
  for (Region& region : heap_.regions.all()) {
    RegionNotes& notes = heap_.notes(region);
    const std::span<std::byte> copies{notes.top_at_mark_start, region.space.top()};
    if (!copies.empty())
      (region.role == RegionRole::old ? old_roots_ : survivor_roots_).push_back({copies});
    notes.has_marks = notes.top_at_mark_start != region.space.bottom();
    if (notes.has_marks) heap_.marker.set_scope({region.space.bottom(), notes.top_at_mark_start});
  }
  heap_.marker.shade(roots);
  heap_.workers.gang.for_each_item(failed, 1, [this](unsigned /*worker*/, const Region* region) {
    ShadeBuffer kept(heap_.marker);
    region->space.for_each_object([&](Object* object) { kept.push(heap_.codec().encode(object)); });
    kept.flush();
  });
  stage_ = Stage::starting;
}

void Cycle::undo() {
  for (const Region& region : heap_.regions.all()) heap_.clear_marks(region);
  is_undone_ = true;
  stage_ = Stage::clear;
}

// A cycle that is undone holds nothing, and ends by itself.
void Cycle::abort() {
  if (is_undone_) return;
  if (background() == RegionCollector::Background::marking) heap_.marker.abort_cycle();
  survivor_roots_.clear();
  old_roots_.clear();
  rebuilding_.clear();
  uncleared_ = 0;
  stage_ = Stage::idle;
}

void Cycle::step(CycleStep& step) {
  const auto finishes = [&](bool (Cycle::*do_some)()) {
    while ((this->*do_some)()) {
      if (step.should_yield()) return false;
    }
    return true;
  };
  switch (stage_) {
    case Stage::starting:
      stage_ = Stage::scan_roots;
      break;
    case Stage::scan_roots:
      if (finishes(&Cycle::scan_some_roots)) stage_ = Stage::mark;
      break;
    case Stage::mark:
      if (heap_.marker.step(step, threads_)) stage_ = Stage::preclean;
      break;
    case Stage::preclean:  // what the barrier has shaded since
      if (heap_.marker.step(step, threads_)) stage_ = Stage::remark;
      break;
    case Stage::rebuild:
      if (finishes(&Cycle::rebuild_some)) stage_ = Stage::cleanup;
      break;
    default:
      if (!finishes(&Cycle::clear_some)) break;
      is_undone_ = false;
      stage_ = Stage::idle;
  }
}

void Cycle::shade_some(Walk& walk) {
  ShadeBuffer found(heap_.marker);
  walk.advance([&](Narrow* /*slot*/, Narrow target) {
    if (!heap_.marker.is_live(target)) found.push(target);
  });
  found.flush();
}

bool Cycle::scan_some_roots() {
  std::vector<Walk>& walks = survivor_roots_.empty() ? old_roots_ : survivor_roots_;
  if (walks.empty()) return false;
  shade_some(walks.back());
  if (walks.back().is_done()) walks.pop_back();
  return true;
}

void Cycle::finish_scanning_survivors(Collection& collection) {
  if (survivor_roots_.empty()) return;
  collection.phase("root regions", [this] {
    heap_.workers.gang.for_each_item(std::span(survivor_roots_), 1,
                                     [this](unsigned /*worker*/, Walk& walk) {
                                       while (!walk.is_done()) shade_some(walk);
                                     });
    survivor_roots_.clear();
  });
}

Cycle::Remarked Cycle::remark(Collection& collection) {
  collection.phase("mark", [this] { heap_.marker.finish_cycle(); });
  collection.phase("census", [this] {
    heap_.workers.gang.for_each_item(heap_.regions.all(), 16,
                                     [this](unsigned /*worker*/, Region& region) {
                                       if (is_tenured(region)) count_live_bytes(region);
                                     });
  });
  Remarked done;
  collection.phase("free", [&] {
    bool has_tracked = false;
    for (Region& region : heap_.regions.all()) {
      if (region.role != RegionRole::old && !region.starts_object) continue;
      if (heap_.notes(region).live_bytes == 0) {
        done.freed_regions += heap_.release(region);
      } else if (track_if_wanted(region)) {
        has_tracked = true;
        done.tracked_regions += region.role == RegionRole::old;
      }
    }
    plan_rebuilding(has_tracked);
  });
  stage_ = Stage::rebuild;
  return done;
}

void Cycle::count_live_bytes(Region& region) {
  RegionNotes& notes = heap_.notes(region);
  const Space& space = region.space;
  const auto above = [&](const std::byte* end) {
    return static_cast<std::size_t>(end - notes.top_at_mark_start);
  };
  const std::size_t marked = notes.has_marks ? heap_.marks.marked_bytes(space.range()) : 0;
  notes.live_bytes = marked + above(region.is_closed ? space.end() : space.top());
  region.dead_bytes = space.used() - std::min(space.used(), marked + above(space.top()));
  heap_.remembered.forget_dead(space.range(), notes.top_at_mark_start, heap_.marks);
}

// No copy is made into a tracked old region, so the retained one is left out.
bool Cycle::track_if_wanted(Region& region) {
  RegionNotes& notes = heap_.notes(region);
  notes.is_rebuilding = region.starts_object ? heap_.regions.state_of(region) == RegionState::old &&
                                                   region.first_object()->slots().empty()
                                             : notes.live_bytes < live_threshold_bytes_ &&
                                                   &region != heap_.regions.retained();
  if (!notes.is_rebuilding) return false;
  notes.rank = 0;
  heap_.regions.set_state(region,
                          region.starts_object ? RegionState::watched : RegionState::candidate);
  return true;
}

// A humongous array without slots is left out, since a young pause may free it meanwhile.
void Cycle::plan_rebuilding(bool has_tracked) {
  for (Region& region : heap_.regions.all()) {
    Rebuilding work;
    if (region.role == RegionRole::old) {
      work.unscrubbed = {region.space.bottom(), heap_.notes(region).top_at_mark_start};
      if (has_tracked) work.walk.objects = region.space.extent();
    } else if (region.starts_object && has_tracked) {
      work.walk.slots = region.first_object()->slots();
    }
    if (!work.unscrubbed.empty() || !work.walk.is_done()) rebuilding_.push_back(work);
  }
}

bool Cycle::rebuild_some() {
  if (rebuilding_.empty()) return false;
  auto& [unscrubbed, walk] = rebuilding_.back();
  if (!unscrubbed.empty()) {
    unscrubbed = heap_.scrub(unscrubbed, scrubbed_at_a_time);
    return true;
  }
  const Regions& regions = heap_.regions;
  const RegionStates states = regions.states();
  const Codec codec = heap_.codec();
  StoreBuffer<RegionSlotSet> to_arrays(&heap_.remembered);
  StoreBuffer<RegionSlotSet, &RegionSlotSet::add_for_mixed> to_candidates(&heap_.remembered);
  walk.advance([&](Narrow* slot, Narrow target) {
    const RegionState state = states.of(target);
    to_candidates.push_if(state == RegionState::candidate &&
                              regions.index_at(slot) != regions.index_at(codec.decode(target)),
                          slot);
    if (state == RegionState::watched) [[unlikely]]
      to_arrays.push(slot);
  });
  to_arrays.flush();
  to_candidates.flush();
  if (walk.is_done()) rebuilding_.pop_back();
  return true;
}

void Cycle::cleanup(std::vector<Region*>& tracked) {
  for (Region& region : heap_.regions.all()) {
    if (std::exchange(heap_.notes(region).is_rebuilding, false) && region.role == RegionRole::old)
      tracked.push_back(&region);
  }
  std::ranges::sort(tracked, {}, [this](const Region* region) {
    return std::pair(heap_.notes(*region).live_bytes, region);
  });
  uncleared_ = heap_.regions.all().size();
  stage_ = Stage::clear;
}

bool Cycle::clear_some() {
  if (uncleared_ == 0) return false;
  heap_.clear_marks(heap_.regions.all()[--uncleared_]);
  return true;
}

}  // namespace gclab::g1
