// What marking finds out: a bit for every live word of the heap.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/heap/object.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// Positions are in words from the heap's base, as references are. A block is the 64 words of one
// bitmap word. A region is the unit of compaction; spaces start on region boundaries.
inline constexpr std::size_t block_words = 64;
inline constexpr std::size_t region_words = 64 * KB / word_bytes;
inline constexpr std::size_t region_blocks = region_words / block_words;

constexpr std::uint64_t bits_below(std::size_t count) {  // count < 64
  return (std::uint64_t{1} << count) - 1;
}

// The part of an object that reaches into a region from an earlier one. With it, a region can be
// parsed without reading outside itself.
struct alignas(8) Overhang {
  Narrow object;
  std::uint16_t words;
  std::uint16_t slots;  // they come first
};

// All zero between collections, but for null's bit: it is set, so null needs no test of its own.
class LiveMap {
 public:
  LiveMap(std::size_t heap_words, PageOptions pages);

  std::uint64_t* blocks() const { return blocks_.data(); }
  Overhang overhang(std::size_t region) const { return overhangs_[region]; }
  bool is_live(std::size_t word) const {
    return (blocks_[word / block_words] >> word % block_words & 1) != 0;
  }
  std::size_t next_live(std::size_t word) const;  // at or after `word`; there must be one

  // Relaxed, here and below: bits are only ever set, a worker that misses one merely marks an
  // object twice, and the end of the trace publishes them all.
  template <bool is_alone>
  void set_bits(std::size_t block, std::uint64_t bits) {
    if constexpr (is_alone) {
      blocks_[block] |= bits;
    } else {
      std::atomic_ref(blocks_[block]).fetch_or(bits, std::memory_order_relaxed);
    }
  }

  // Marks an object from the end of its first block on.
  template <bool is_alone>
  void mark_tail(Narrow object, Header header) {
    const std::size_t last = object + header.size_bytes() / word_bytes - 1;
    for (std::size_t block = object / block_words + 1; block < last / block_words; ++block) {
      std::atomic_ref(blocks_[block]).store(~std::uint64_t{0}, std::memory_order_relaxed);
    }
    set_bits<is_alone>(last / block_words, ~std::uint64_t{0} >> (63 - last % block_words));
    if (object / region_words != last / region_words) [[unlikely]]
      note_overhangs(object, header);
  }

  void clear(std::size_t region);
  std::size_t resident_bytes() const {
    return blocks_.resident_bytes() + overhangs_.resident_bytes();
  }

 private:
  void note_overhangs(Narrow object, Header header);

  SideTable<std::uint64_t> blocks_;
  SideTable<Overhang> overhangs_;
};

}  // namespace gclab
