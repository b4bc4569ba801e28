// What has changed in old behind the marker's back: written slots, and promoted objects.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include <gclab/collectors/work/sparse_bit_set.hpp>

#include "builtin/cms/shader.hpp"

namespace gclab::cms {

// HotSpot keeps this in cards, which the young collection reads and cleans too. Here it has exact
// slots and tables of its own, so neither reader can take anything from the other.
class ModUnion {
 public:
  ModUnion(const Reservation& heap, const Space& old, const MarkBitmap& marks, PageOptions pages);

  // Any running thread may add. The slots have been written already.
  void add_written(std::span<Narrow* const> slots);
  std::size_t written_stripes() const { return written_.stripes(); }
  // Shades what some of them hold now, and returns how many stripes it took. Several threads may.
  std::size_t rescan_written(Shader& shader);

  // From the workers of a young collection.
  void add_promoted(std::span<std::byte> piece);
  void remove_promoted(std::span<std::byte> unused) { promoted_.unmark(unused); }
  // Shades what some promoted objects hold. Returns false once none is left. One thread at a time.
  bool scan_promoted(Shader& shader);

  void clear();
  std::size_t resident_bytes() const { return written_.peak_bytes() + promoted_.resident_bytes(); }

 private:
  std::size_t scan_run(std::size_t first, std::size_t limit, Shader& shader);
  Narrow* first_slot() const { return reinterpret_cast<Narrow*>(old_.bottom()); }

  const Codec codec_;
  const Space& old_;
  const MarkBitmap& marks_;
  SparseBitSet written_;  // by slot, from old's bottom
  MarkBitmap promoted_;   // the words of objects that have yet to be scanned
  std::atomic<bool> has_new_promotions_ = false;
  std::size_t next_word_ = 0;     // no promoted word is below it, unless there are new promotions
  std::size_t end_word_ = 0;      // nor above this
  std::span<Narrow> long_array_;  // the part of it that is left to scan
};

}  // namespace gclab::cms
