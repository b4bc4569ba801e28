// Blocks and lines, the layout of a mark-region collector.
//
// The heap is cut into blocks, and each block into lines. The mark bitmap is the only record of
// what is in use: a line is free if none of its words is marked, and a run of free lines is a hole.
// Allocators mark what they have filled, so between collections the marked words are exactly the
// objects, and a trace begins by clearing them.
//
// A block is free, recyclable (it has holes), full, or taken by one allocator. Sweeping is lazy:
// census() only counts each block's words and lines, and an allocator finds the holes as it goes.
//
// Large objects are packed into runs of free blocks, from the top of the heap down, and listed.
// Their blocks are never evacuated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/heap/collector.hpp>

namespace gclab {

struct BlockUsage {
  std::size_t capacity = 0;
  std::size_t used = 0;  // by objects, large ones included
  std::size_t large = 0;
  std::size_t free = 0;  // in whole lines
  std::size_t in_free_blocks = 0;

  std::size_t wasted() const { return capacity - used - free; }
  // The share of the room outside objects that is wasted.
  double fragmentation() const;
};

class Blocks {
 public:
  // Both sizes are powers of two. A block is at least 512 bytes, and divides the reservation.
  Blocks(Reservation& memory, MarkBitmap& marks, std::size_t block_bytes, std::size_t line_bytes);

  std::size_t block_bytes() const { return std::size_t{1} << block_shift_; }
  std::size_t line_bytes() const { return line_bytes_; }
  bool is_large(std::size_t bytes) const { return bytes > block_bytes() / 4; }
  std::span<std::byte> range() const { return {memory_.begin(), blocks_.size() << block_shift_}; }
  BlockUsage usage() const;
  bool is_large_object(Object* object) const { return is_large(object->header().size_bytes()); }
  std::size_t table_bytes() const;

  // --- For any thread. Each of the first three gives nothing if there is no room ---

  std::span<std::byte> take_recyclable();
  std::span<std::byte> take_free();
  std::byte* allocate_large(std::size_t bytes);
  // Its new objects have been marked. Unless it `is_spent`, another allocator may take it.
  void give_back(std::span<std::byte> block, bool is_spent);
  // The first hole in the rest of a block, or nothing.
  std::span<std::byte> next_hole(std::span<std::byte> rest) const;

  // --- With the world stopped and all blocks given back ---

  // Commits free blocks up to that capacity, a multiple of 2 MB, as far as the system allows.
  void grow_to(std::size_t bytes);
  // So many bytes of free blocks are then refused to takers: the headroom for an evacuation.
  void set_headroom(std::size_t bytes) { headroom_blocks_ = bytes >> block_shift_; }

  // Chooses the sparsest blocks of the last census, as many as the free ones could then hold.
  // Returns their number. The choice lasts until the next census.
  std::size_t choose_candidates();
  // For an evacuator to keep in registers.
  struct Candidates {
    const std::uint8_t* by_block;
    Narrow first_word;
    unsigned word_shift;
    bool contains(Narrow object) const {
      return by_block[(object - first_word) >> word_shift] != 0;
    }
  };
  Candidates candidates() const;

  void clear_marks(Gang& gang);
  // After a trace: drops the dead large objects, and lists the others for a compactor to update.
  std::span<Narrow> sweep_large_objects();
  void census(Gang& gang);

 private:
  enum class State : std::uint8_t { free, in_use, taken };

  struct Block {
    std::uint32_t used = 0;
    std::uint32_t free = 0;
    std::uint32_t survived = 0;  // `used` at the last census
    State state = State::free;
  };

  std::span<std::byte> bytes_of(std::size_t block) const;
  std::size_t index_of(const void* address) const;
  std::uint64_t lines_in_use(std::uint64_t cell) const;  // with all their bits set
  Block count(std::size_t block) const;
  std::span<std::byte> take(std::size_t block);
  bool extend_large_buffer(std::size_t bytes);

  Reservation& memory_;
  MarkBitmap& marks_;
  const unsigned block_shift_;
  const std::size_t line_bytes_;
  const unsigned line_words_in_cell_;
  const std::uint64_t line_tops_;
  std::vector<std::uint8_t> is_candidate_;

  mutable std::mutex mutex_;  // guards the rest, but for a taken block's bits in the bitmap
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> recyclable_;  // the lowest last
  std::vector<Narrow> large_objects_;
  BlockUsage usage_;  // a taken block counts as all used
  std::size_t headroom_blocks_ = 0;
  std::size_t low_ = 0;                // no block below it is free
  std::size_t high_ = 0;               // the search for a run of free blocks goes down from here
  std::span<std::byte> large_buffer_;  // filled from its end
};

// One mutator's bump allocation into holes. An object that is longer than a line and does not fit
// the hole at hand goes to a free block of its own kind, so that it makes no hole be skipped.
class HoleAllocator final : public Allocator {
 public:
  HoleAllocator(Blocks& blocks, MarkBitmap& marks) : blocks_(blocks), marks_(marks) {}

  std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override;
  void retire(AllocationBuffer& tlab) override;

 private:
  struct Cursor {
    std::span<std::byte> block;
    std::byte* hole = nullptr;  // the start of the one that its buffer is filling
  };

  std::byte* allocate_in_overflow_block(std::size_t bytes);
  void close_hole(Cursor& cursor, AllocationBuffer& buffer);
  void give_back(Cursor& cursor, AllocationBuffer& buffer, bool is_spent);

  Blocks& blocks_;
  MarkBitmap& marks_;
  Cursor holes_;
  Cursor overflow_;
  AllocationBuffer overflow_buffer_;
};

// The free blocks, for an evacuation. Copies count as marked.
class FreeBlockDestination final : public Destination {
 public:
  FreeBlockDestination(Blocks& blocks, MarkBitmap& marks) : blocks_(blocks), marks_(marks) {}

  std::span<std::byte> allocate(std::size_t least, std::size_t most) override;
  void give_back(std::span<std::byte> unused) override { marks_.unmark(unused); }
  std::size_t free_bytes() const override { return blocks_.usage().in_free_blocks; }

 private:
  Blocks& blocks_;
  MarkBitmap& marks_;
  std::mutex mutex_;
  std::span<std::byte> rest_;  // of the block that is being cut up
};

}  // namespace gclab
