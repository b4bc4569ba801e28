// The generational layout, and the two collections that work on it. It decides nothing: a
// collector is Generations plus the policies that say when to collect and how far to resize.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include <gclab/collectors/trace/references.hpp>
#include <gclab/collectors/trace/summary.hpp>
#include <gclab/collectors/work/techniques.hpp>
#include <gclab/heap/collector.hpp>
#include <gclab/heap/space.hpp>
#include <gclab/heap/stop.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

class Destination;
class FreeLists;

enum class RememberedSetKind : std::uint8_t { slot_log, card_table };

struct GenerationsOptions {
  // Sizes at the start, and limits. All are multiples of 64 KB.
  std::size_t eden_bytes = 0;
  std::size_t survivor_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t young_max_bytes = 0;
  std::size_t old_max_bytes = 0;

  // To place `s` bytes, old grows by `s` rounded up to the grain, and by at least the minimum.
  std::size_t expansion_grain_bytes = 4 * KB;
  std::size_t min_expansion_bytes = 192 * KB;

  unsigned young_workers = 1;
  unsigned full_workers = 1;
  OverflowRule overflow = OverflowRule::next_space;
  RememberedSetKind remembered_set = RememberedSetKind::slot_log;
  PageOptions pages = {};
  // If not 0, every scavenge in `promotion_failure_period` refuses each worker's promotions after
  // this many bytes (PromotionFailureALot).
  std::size_t promotion_failure_after_bytes = 0;
  unsigned promotion_failure_period = 5;
  std::shared_ptr<Launcher> launcher = {};  // of worker threads; oneTBB's if null
  Techniques techniques = {};
  // Old then has holes, which a sweep makes and promotion fills. Its remembered set is a slot log.
  bool old_has_free_lists = false;
};

struct ScavengeResult {
  // Nothing was freed, and the survivor spaces did not swap. A full collection must come next.
  bool promotion_failed = false;
  bool survivor_overflowed = false;  // an object under the threshold did not fit to-space
  std::size_t survived_bytes = 0;    // copied to to-space
  std::size_t promoted_bytes = 0;
  std::size_t refused_bytes = 0;          // the object that found no free block, if old has those
  std::vector<std::size_t> bytes_by_age;  // of the survivors; indexed by age, 0 to max_age
};

class Generations {
 public:
  explicit Generations(const GenerationsOptions& options);
  ~Generations();

  Space& eden() { return eden_; }
  Space& from() { return survivors_[from_index_]; }
  Space& to() { return survivors_[1 - from_index_]; }
  // Allocate in old only through allocate_in_old().
  const Space& old() const { return old_; }
  const Space& eden() const { return eden_; }
  const Space& from() const { return survivors_[from_index_]; }
  const Space& to() const { return survivors_[1 - from_index_]; }

  // These count free blocks too, which old() knows nothing of.
  SpaceUsage old_usage() const;
  std::size_t old_free() const;

  // For a collector that marks and sweeps old. The marks must be clear at each compaction.
  FreeLists* free_lists() const { return free_lists_.get(); }  // or null
  const Reservation& memory() const { return memory_; }
  MarkBitmap& marks();
  Gang& young_gang();

  // For the Collector interface. The spaces are "eden", "survivor", "to" and "old".
  Codec codec() const { return memory_.codec(); }
  std::vector<NamedSpace> spaces() const;
  RememberedSet* remembered_set() { return remembered_.get(); }
  BarrierChoice barrier() const;
  std::size_t side_table_bytes() const;
  void expect_stop();

  enum class Expansion : bool { forbidden, allowed };
  // Room, or null. Any thread may call it. Growth stays even if the object still does not fit.
  std::byte* allocate_in_old(std::size_t bytes, Expansion expansion);
  // By at least that much, as far as its maximum allows. Any thread may call it.
  void grow_old(std::size_t bytes);

  // The rest needs the world stopped. Both collections add their phases and workers to the pause,
  // and a scavenge also sets its `promotion_failed` and `promoted_bytes`.

  // To-space must be empty. On success eden is emptied and the survivor spaces swap.
  ScavengeResult scavenge(Collection& collection, unsigned tenuring_threshold);

  using SoftReferences = gclab::SoftReferences;
  // Marks, then slides what lives into old, eden, from and to, in that order. Objects may be left
  // in to-space, and no scavenge is possible until another compaction empties it.
  void compact(Collection& collection, SoftReferences soft);

  void swap_survivors() { from_index_ = 1 - from_index_; }

  // Each of these commits what it needs and returns the rest to the system, but young keeps all
  // while it is at its maximum. If the system refuses, the sizes stay as they were.

  // A multiple of 4 KB, which is held between what old holds and its maximum.
  void resize_old(std::size_t bytes);
  // Multiples of 64 KB. Spaces that hold objects cannot move, so the result may be smaller than
  // asked: a survivor space that is not empty keeps its size, and eden keeps what it holds.
  void resize_young(std::size_t eden_bytes, std::size_t survivor_bytes);

 private:
  struct Parts;

  std::byte* young_begin() const { return memory_.begin() + options_.old_max_bytes; }
  std::span<std::byte> young_range() const { return {young_begin(), memory_.end()}; }
  std::span<std::byte> cut_from_old(std::size_t least, std::size_t most, Expansion expansion);
  bool expand_old(std::size_t wanted_bytes);
  bool extend_old(std::size_t bytes);
  ScavengeResult scavenge_into(Destination& old, Collection& collection,
                               unsigned tenuring_threshold);
  void release_all_but(std::span<const std::span<std::byte>> ranges);

  GenerationsOptions options_;
  Reservation memory_;
  Space old_;
  Space eden_;
  std::array<Space, 2> survivors_;
  unsigned from_index_ = 0;
  std::mutex expansion_mutex_;
  std::unique_ptr<RememberedSet> remembered_;
  std::unique_ptr<FreeLists> free_lists_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gclab
