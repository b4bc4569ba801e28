// G1's concurrent cycle. It finds how much of each old region is live, and moves nothing.
//
// 1. Concurrent Start, in a young pause. Each old region notes its top at mark start (TAMS). What
//    lies above that, or in young, is live without a mark. The roots are shaded.
// 2. Scan root regions: shades what that pause's copies refer to. A young pause that comes
//    meanwhile first finishes the survivors, which it is about to move.
// 3. Mark, while the barrier shades what the program overwrites. All that was reachable at 1 is
//    then marked, since no path to it can be cut unseen. The marker never enters young, so young
//    pauses may come at any time.
// 4. Remark, a pause: finishes the trace, frees the regions with nothing live, and starts to track
//    the sparse ones. It forgets the slots of dead objects, which may now dangle.
// 5. Rebuild: covers dead objects with fillers, and remembers the slots that lead into the newly
//    tracked regions. The barrier and evacuations remember those that are written meanwhile.
// 6. Cleanup, a pause: the tracked old regions become candidates for mixed collections.
// 7. Clear the marks.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "builtin/g1/heap.hpp"

namespace gclab::g1 {

class Cycle {
 public:
  enum class Stage : std::uint8_t {
    idle,
    starting,
    scan_roots,
    mark,
    preclean,
    remark,
    rebuild,
    cleanup,
    clear,
  };

  struct Remarked {
    std::size_t freed_regions = 0;
    std::size_t tracked_regions = 0;
  };

  Cycle(RegionHeap& heap, unsigned threads, std::size_t live_threshold_bytes);

  // Any running thread may ask.
  Stage stage() const { return stage_; }
  bool is_running() const { return stage_ != Stage::idle; }
  CyclePhase phase() const;
  RegionCollector::Background background() const;

  // Around the evacuation of a Concurrent Start: the first, and then one of the others.
  void note_tops();
  void begin(std::span<const Narrow> roots, std::span<Region* const> failed);
  void undo();

  void finish_scanning_survivors(Collection& collection);  // before any other evacuation
  void step(CycleStep& step);                              // of a stage that is no pause
  Remarked remark(Collection& collection);
  void cleanup(std::vector<Region*>& tracked);  // lists them, the sparsest first
  void abort();                                 // leaves the marks to a full collection

  bool is_known_dead(Object* object) const;

 private:
  // The slots of the objects that tile some memory, to be visited a few at a time.
  struct Walk {
    bool is_done() const { return objects.empty() && slots.empty(); }
    template <class Visit>
    void advance(Visit visit);

    std::span<std::byte> objects;
    std::span<Narrow> slots = {};  // of the object before those
  };
  struct Rebuilding {
    std::span<std::byte> unscrubbed;
    Walk walk;
  };

  void shade_some(Walk& walk);
  void count_live_bytes(Region& region);
  bool track_if_wanted(Region& region);
  void plan_rebuilding(bool has_tracked);
  // Each does a few microseconds of its stage, and returns false once that is over.
  bool scan_some_roots();
  bool rebuild_some();
  bool clear_some();

  RegionHeap& heap_;
  const unsigned threads_;
  const std::size_t live_threshold_bytes_;
  std::atomic<Stage> stage_ = Stage::idle;
  bool is_undone_ = false;
  // What is left of each stage. They are reserved for all regions.
  std::vector<Walk> survivor_roots_;
  std::vector<Walk> old_roots_;
  std::vector<Rebuilding> rebuilding_;
  std::size_t uncleared_ = 0;
};

}  // namespace gclab::g1
