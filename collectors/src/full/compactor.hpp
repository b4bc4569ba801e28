// The full collection: marks, then slides live objects together in their order.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/work/work_pool.hpp>
#include <gclab/heap/stop.hpp>

#include "full/live_map.hpp"
#include "full/marker.hpp"
#include "full/summary.hpp"

namespace gclab {

// Workers claim regions in order of rank. A region first moves its live words, guided by the
// bitmap alone, and then fixes the references in the copy while that is in cache. New addresses
// come from the summary and from no object, so a region waits for nothing but the regions under
// its destination to move out. Those have lower ranks, so each is claimed, and the lowest never
// waits: there is no deadlock, however few workers run.
class Compactor {
 public:
  Compactor(const Reservation& memory, RememberedSet& remembered, WorkPool& pool,
            PageOptions pages);

  // `spaces` are both sources and destinations, in this order. The first is old.
  void run(Collection& collection, std::span<Space* const> spaces, OverflowRule rule,
           bool clears_soft);

  std::size_t resident_bytes() const;

 private:
  // The live words of a region that go to one space, as word positions.
  struct Piece {
    std::size_t first;
    std::size_t end;
    std::size_t destination;
    std::size_t live_words;
  };
  struct alignas(cache_line_bytes) Worker {
    SlotBuffer crossing;  // old slots that still refer to young objects
  };

  void slide_regions();
  template <class Visit>
  void for_each_piece(const Summary::Region& region, Visit visit) const;
  void await_room(const Piece& piece) const;
  void move(const Piece& piece) const;
  void fix_references(const Piece& piece, Worker& worker) const;
  void fix_past_first_segment(Narrow& slot, Narrow rank, Worker& worker) const;
  void set_tops(std::span<Space* const> spaces) const;
  std::uint64_t* word_at(std::size_t position) const;

  Codec codec_;
  std::size_t heap_words_;
  RememberedSet& remembered_;
  Gang& gang_;
  LiveMap live_;
  Marker marker_;
  Summary summary_;
  SideTable<bool> is_occupied_;  // by region: it has live words that have yet to move
  std::vector<Worker> workers_;
};

}  // namespace gclab
