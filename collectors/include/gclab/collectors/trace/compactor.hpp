// Compaction: slides marked objects together in their order. It knows no layout but a list of
// Spaces.
//
// 1. Summary. New addresses follow from the mark bitmap alone; see summary.hpp.
// 2. Roots. Each is replaced with its new address.
// 3. Compact. Workers claim granules in order of rank. A granule first moves its live words, guided
//    by the bitmap, and then fixes the references in the copy while that is in cache.
// 4. Finish. The spaces get their new tops, and the marks are cleared.
//
// No new address is read from an object, so a granule waits for nothing but the granules under its
// destination to move out. Those have lower ranks, so each is claimed, and the lowest never waits:
// there is no deadlock, however few workers run. Where objects slide only a little, each granule
// would wait for the one before it. So a granule that finds its destination occupied moves out
// first, into its worker's shadow buffer.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/trace/summary.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {

class Compactor {
 public:
  // It rebuilds `remembered`, if there is one.
  Compactor(const Reservation& heap, MarkBitmap& marks, Gang& gang, PageOptions pages,
            RememberedSet* remembered = nullptr);

  // `spaces` are both sources and destinations, in this order, and hold all that a Marker has just
  // marked. `others` are references to marked objects, which it updates as it does the roots.
  // `pinned` are further spaces, marked from bottom to top, whose objects stay where they are.
  // Adds its phases to the pause. It belongs between the gang's begin_ and end_collection().
  void run(Collection& collection, std::span<Space* const> spaces,
           OverflowRule rule = OverflowRule::next_space, std::span<Narrow> others = {},
           std::span<Space* const> pinned = {});

  std::size_t resident_bytes() const;

 private:
  // The live words of a granule that go to one space, as word positions.
  struct Piece {
    std::size_t first;
    std::size_t end;
    std::size_t destination;
    std::size_t live_words;
  };
  struct alignas(cache_line_bytes) Worker {
    SlotBuffer crossing;              // old slots that still refer to young objects
    std::uint64_t* shadow = nullptr;  // room for a granule
  };

  void slide_granules();
  template <class Visit>
  void for_each_piece(const Summary::Granule& granule, Visit visit) const;
  void move_out(const Summary::Granule& granule, Worker& worker) const;
  bool has_room(const Piece& piece) const;
  void move(const Piece& piece, std::uint64_t* to) const;
  template <class Visit>
  void for_each_object(const Piece& piece, Visit visit) const;
  Narrow find_end_of_dense_prefix() const;
  void fix_references(const Piece& piece, Worker& worker) const;
  void fix_past_first_segment(Narrow& slot, Narrow rank, Worker& worker) const;
  void set_tops(std::span<Space* const> spaces) const;
  std::uint64_t* word_at(std::size_t position) const;

  Codec codec_;
  std::size_t first_word_;
  Narrow end_of_dense_prefix_ = 0;  // references below it need no fixing
  RememberedSet* remembered_;
  Gang& gang_;
  MarkBitmap& marks_;
  Summary summary_;
  SideTable<bool> is_occupied_;  // by granule: it has live words that have yet to move
  SideTable<std::uint64_t> shadows_;
  std::vector<Worker> workers_;
};

}  // namespace gclab
