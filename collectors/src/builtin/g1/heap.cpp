#include "builtin/g1/heap.hpp"

#include <utility>

#include <fmt/format.h>

#include "builtin/g1/flags.hpp"

namespace gclab::g1 {

RegionHeap::RegionHeap(const Options& options)
    : pages{options.huge_pages, options.pre_touch},
      memory(options.max_heap_bytes, pages),
      regions(memory, options.get(region_size)),
      remembered(memory, pages),
      marks(memory, pages),
      workers(options.gc_threads, options.launcher, memory, options.techniques),
      marking_pool(workers.gang, memory, options.techniques),
      marker(memory, marks, marking_pool),
      compactor_(memory, marks, workers.gang, pages),
      notes_(regions.all().size()) {
  memory.commit({memory.begin(), options.initial_heap_bytes});
  regions.resize(options.initial_heap_bytes / regions.region_bytes());
  for (const Region& region : regions.all())
    notes(region).top_at_mark_start = region.space.bottom();
  sliding_.reserve(notes_.size());
  pinned_.reserve(notes_.size());
}

void RegionHeap::clear_marks(const Region& region) {
  notes(region).top_at_mark_start = region.space.bottom();
  if (!std::exchange(notes(region).has_marks, false)) return;
  marks.clear(region.space.range());
  marker.clear_scope(region.space.range());
}

std::size_t RegionHeap::release(Region& region) {
  const std::span<Region> run = regions.run_from(region);
  for (Region& each : run) {
    if (has(regions.state_of(each), RegionState::source)) remembered.forget(each.space.range());
    clear_marks(each);
    notes(each).is_rebuilding = false;
    regions.release(each);
  }
  return run.size();
}

std::span<std::byte> RegionHeap::scrub(std::span<std::byte> range, std::size_t most_bytes) {
  const std::size_t first = codec().encode(range.data());
  const std::size_t end = first + range.size() / word_bytes;
  const std::size_t limit = std::min(end, first + most_bytes / word_bytes);
  std::size_t word = first;
  while (word < limit && (word = marks.next_unmarked(word, limit)) < limit) {
    const std::size_t dead = std::exchange(word, marks.next_marked(word, end));
    Object::create(&range[(dead - first) * word_bytes], Header::filler((word - dead) * word_bytes));
  }
  return range.subspan((word - first) * word_bytes);
}

// The compactor pins only what is marked throughout, so the fillers are marked too.
bool RegionHeap::pin_if_dense(Region& region, std::size_t dead_percent) {
  if (dead_percent == 0 || region.space.is_empty()) return false;
  const std::size_t live = marks.marked_bytes(region.space.range());
  if (100 * live <= (100 - dead_percent) * regions.region_bytes()) return false;
  scrub(region.space.extent());
  const std::size_t end = codec().encode(region.space.top());
  for (std::size_t word = codec().encode(region.space.bottom());
       (word = marks.next_unmarked(word, end)) < end;)
    marks.try_mark(codec().decode(static_cast<Narrow>(word)));
  region.dead_bytes = region.space.used() - live;
  return true;
}

void RegionHeap::compact(Collection& collection, SoftReferences soft, std::size_t dead_percent) {
  regions.close_eden();
  regions.retain(nullptr);
  collection.phase("mark", [&] {
    workers.gang.for_each_item(regions.all(), 16, [this](unsigned /*worker*/, Region& region) {
      clear_marks(region);
      remembered.forget(region.space.range());
      notes(region).is_rebuilding = false;
      region.dead_bytes = 0;
    });
    marker.mark(collection.roots, soft);
    workers.gang.for_each_item(regions.all(), 16, [&](unsigned /*worker*/, Region& region) {
      region.is_closed = region.role == RegionRole::humongous || pin_if_dense(region, dead_percent);
    });
  });
  sliding_.clear();
  pinned_.clear();
  for (Region& region : regions.all()) {
    if (region.starts_object && !marks.is_marked(codec().encode(region.first_object())))
      release(region);
    if (region.role != RegionRole::uncommitted)
      (region.is_closed ? pinned_ : sliding_).push_back(&region.space);
  }
  compactor_.run(collection, sliding_, OverflowRule::next_space, {}, pinned_);
  for (Region& region : regions.all()) {
    if (region.role >= RegionRole::humongous && region.space.is_empty()) continue;
    if (region.space.is_empty()) {
      regions.release(region);
    } else {
      regions.set_role(region,
                       region.role == RegionRole::humongous ? region.role : RegionRole::old);
    }
  }
}

const char* RegionHeap::objection_to(const Narrow& slot) {
  const RegionStates states = regions.states();
  if (!has(states.at(&slot), RegionState::source) || !has(states.of(slot), RegionState::tracked))
    return nullptr;
  if (regions.index_at(&slot) == regions.index_at(codec().decode(slot))) return nullptr;
  if (notes(slot).is_rebuilding || remembered.contains(&slot)) return nullptr;
  return "is in a tracked region, but the remembered set lacks the slot";
}

void RegionHeap::verify(std::vector<std::string>& faults) {
  for (const Region& region : regions.all()) {
    const auto require = [&](bool holds, const char* otherwise) {
      if (!holds)
        faults.push_back(fmt::format("region {} {}", regions.index_of(region), otherwise));
    };
    const RegionState state = regions.state_of(region);
    const RegionNotes& noted = notes(region);
    require(!has(state, RegionState::collected), "is still in a collection set");
    require(has(state, RegionState::source) || remembered.is_empty(region.space.range()),
            "is neither old nor humongous, and has remembered slots");
    require(has(state, RegionState::source) || !noted.has_marks,
            "is neither old nor humongous, and is within the marker's scope");
    require(noted.has_marks || noted.top_at_mark_start == region.space.bottom(),
            "has a top at mark start left over");
    require(noted.has_marks || region.role == RegionRole::uncommitted ||
                marks.marked_bytes(region.space.range()) == 0,
            "has marks left over");
  }
}

std::size_t RegionHeap::table_bytes() const {
  return regions.table_bytes() + notes_.size() * sizeof(RegionNotes) + remembered.resident_bytes() +
         marks.resident_bytes() + workers.pool.peak_bytes() + marking_pool.peak_bytes() +
         marker.resident_bytes() + compactor_.resident_bytes();
}

}  // namespace gclab::g1
