// The remembered set of a heap of regions: one bit for each slot of the heap, for all regions.
//
// It is exact, so no card is refined and no object parsed, and its size does not depend on the
// graph. Two figures for each stripe say which pauses must read its bits:
//
// - It is dirty if a slot was added since its last scan. The next pause scans it.
// - It is due at a rank if its slots refer to candidates for mixed collections, which are collected
//   in the order of their ranks. Only the pause that reaches the lowest of those scans it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/heap/remembered_set.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

class RegionSlotSet {
 public:
  static constexpr std::size_t slots_per_word = 64;
  // Memory that is copied into during a scan must begin on a multiple of this.
  static constexpr std::size_t grain_bytes = slots_per_word * sizeof(Narrow);

  RegionSlotSet(const Reservation& heap, PageOptions pages);

  void add(std::span<Narrow* const> slots);  // from any thread
  // For slots that only mixed collections need. From one thread, beside any number in add().
  void add_for_mixed(std::span<Narrow* const> slots);
  bool contains(const Narrow* slot) const;

  // These take whole stripes, with the world stopped.
  bool is_empty(std::span<std::byte> range) const;
  void forget(std::span<std::byte> range);
  // Drops the slots of unmarked objects below `marked_end`, and all that only waited for a rank.
  void forget_dead(std::span<std::byte> range, const std::byte* marked_end,
                   const MarkBitmap& marks);

  // Returns the number of stripes to scan: the dirty ones, and those due below `ranks`. Meanwhile
  // slots may be added to stripes that have been scanned or are empty, and from `copies` upwards.
  std::size_t begin_scan(std::size_t ranks, const std::byte* copies);
  // Removes and writes the slots of the `index`th of them. Returns the end of what it wrote.
  std::uintptr_t* take(std::size_t index, std::uintptr_t* out);
  // Puts back a slot that this thread has just taken, until a pause reaches `rank`.
  void defer(const Narrow* slot, std::uint16_t rank) {
    const std::size_t index = index_of(slot);
    bits_[index / slots_per_word] |= std::uint64_t{1} << index % slots_per_word;
    std::uint16_t& due = due_[index / RememberedSet::stripe_slots];
    due = std::min(due, rank);
  }

  std::size_t resident_bytes() const;

 private:
  static constexpr std::size_t stripe_words = RememberedSet::stripe_slots / slots_per_word;
  static constexpr std::uint16_t never = 0xFFFF;

  std::size_t index_of(const void* slot) const {
    return static_cast<std::size_t>(static_cast<const Narrow*>(slot) - first_slot_);
  }
  bool may_have_slots(std::size_t stripe) const {
    return is_dirty_[stripe] != 0 || due_[stripe] != never;
  }
  template <class Flag>
  void set_bits(std::span<Narrow* const> slots, Flag flag);
  template <class Visit>
  void for_each_stripe(std::span<std::byte> range, Visit visit) const;
  void clear(std::size_t stripe);

  Codec codec_;
  Narrow* first_slot_;
  SideTable<std::uint64_t> bits_;
  std::vector<std::uint8_t> is_dirty_;  // by stripe
  std::vector<std::uint16_t> due_;      // by stripe
  std::vector<std::uint32_t> scanning_;
  std::size_t first_copied_word_ = 0;
};

}  // namespace gclab
