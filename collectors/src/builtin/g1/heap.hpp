// G1's regions and tables, which its pauses and its cycle share. And the full collection.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include <gclab/collectors/layout/region_slot_set.hpp>
#include <gclab/collectors/layout/regions.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/trace/compactor.hpp>
#include <gclab/collectors/trace/marker.hpp>

namespace gclab::g1 {

// What the collector alone knows of a region. Mutators never touch it.
struct RegionNotes {
  // Of the cycle.
  std::byte* top_at_mark_start = nullptr;  // the bottom, if the marker stays out
  bool has_marks = false;                  // or the marker's scope, either of which must be cleared
  bool is_rebuilding = false;              // it is tracked, but some slots are yet to be found
  std::size_t live_bytes = 0;              // as Remark found
  std::uint16_t rank = 0;                  // among the candidates

  // Of the evacuation under way. Relaxed: its end publishes them.
  std::atomic<bool> is_reached = false;  // its humongous array, or an object that had to stay
  std::atomic<std::size_t> cards = 0;    // that refer to its humongous array
  std::atomic<std::uintptr_t> last_card = 0;
};

class RegionHeap {
 public:
  explicit RegionHeap(const Options& options);

  Codec codec() const { return memory.codec(); }
  RegionNotes& notes(const Region& region) { return notes_[regions.index_of(region)]; }
  RegionNotes& notes(Narrow object) { return notes_[regions.index_at(codec().decode(object))]; }

  void clear_marks(const Region& region);
  // Frees a region, or all those of its humongous object. Returns how many.
  std::size_t release(Region& region);

  // Covers with fillers what is unmarked in `range`, which objects tile up to its end. It stops at
  // the first boundary past `most_bytes`, and returns the rest.
  std::span<std::byte> scrub(std::span<std::byte> range, std::size_t most_bytes = max_heap_bytes);

  // Marks, and slides all but humongous objects into the lowest regions, which become old. A region
  // with less than `dead_percent` not live stays as it is. No cycle may be marking.
  void compact(Collection& collection, SoftReferences soft, std::size_t dead_percent);

  const char* objection_to(const Narrow& slot);
  void verify(std::vector<std::string>& faults);
  std::size_t table_bytes() const;

  const PageOptions pages;
  Reservation memory;
  Regions regions;
  RegionSlotSet remembered;
  MarkBitmap marks;
  Workers workers;
  WorkPool marking_pool;  // keeps its tasks while young pauses use the other
  Marker marker;

 private:
  bool pin_if_dense(Region& region, std::size_t dead_percent);

  Compactor compactor_;
  std::vector<RegionNotes> notes_;
  // Of the compaction under way. They are reserved, so that it asks for little memory.
  std::vector<Space*> sliding_;
  std::vector<Space*> pinned_;
};

}  // namespace gclab::g1
