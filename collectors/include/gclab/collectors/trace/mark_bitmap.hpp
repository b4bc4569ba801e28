// A bit for every word of the heap. An object is marked in all its words, so the bitmap alone tells
// how much lives, where it will slide to, and where the holes are.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include <gclab/heap/object.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// Positions are in words from the heap's base, as references are. A cell is the 64 words of one
// bitmap word. A granule is the unit of compaction and of leases; spaces start on one.
inline constexpr std::size_t cell_words = 64;
inline constexpr std::size_t granule_bytes = 64 * KB;
inline constexpr std::size_t granule_words = granule_bytes / word_bytes;
inline constexpr std::size_t granule_cells = granule_words / cell_words;

constexpr std::uint64_t bits_below(std::size_t count) {  // count < 64
  return (std::uint64_t{1} << count) - 1;
}

// The part of an object that reaches into a granule from an earlier one. With it, a granule can be
// parsed without reading outside itself.
struct alignas(8) Overhang {
  Narrow object;
  std::uint16_t words;
  std::uint16_t slots;  // they come first
};

// It starts clear, but for null's bit: that is set, so null needs no test of its own.
class MarkBitmap {
 public:
  MarkBitmap(const Reservation& heap, PageOptions pages);

  std::uint64_t* cells() const { return cells_.data(); }
  Overhang overhang(std::size_t granule) const { return overhangs_[granule]; }

  // Relaxed, here and below: while threads share a cell they only set bits or only clear their own,
  // a marker that misses one merely marks an object twice, and a stop or the end of a trace
  // publishes them all.
  std::uint64_t cell(std::size_t index) const {
    return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed);
  }
  bool is_marked(std::size_t word) const {
    return (cell(word / cell_words) >> word % cell_words & 1) != 0;
  }
  // The first word from `word` on whose bit is set in `select(cell)`, or else `end`.
  template <class Select>
  std::size_t find(std::size_t word, std::size_t end, Select select) const {
    if (word >= end) return end;
    std::size_t index = word / cell_words;
    std::uint64_t bits = select(cell(index)) & ~bits_below(word % cell_words);
    while (bits == 0 && ++index * cell_words < end) bits = select(cell(index));
    return std::min(index * cell_words + static_cast<std::size_t>(std::countr_zero(bits)), end);
  }
  std::size_t next_marked(std::size_t word, std::size_t end) const {
    return find(word, end, std::identity{});
  }
  std::size_t next_unmarked(std::size_t word, std::size_t end) const {
    return find(word, end, std::bit_not{});
  }

  // For memory in words. A range that is marked in this way cannot be compacted.
  void mark(std::span<std::byte> range);
  void unmark(std::span<std::byte> range);
  void mark_own(std::span<std::byte> range) {  // where no other thread touches its cells
    for_each_cell(range, [](std::uint64_t& cell, std::uint64_t bits) { cell |= bits; });
  }
  // Of threads that try at once, one gets true.
  bool try_mark(Object* object);
  // These take whole cells, which no other thread may be writing.
  std::size_t marked_bytes(std::span<std::byte> range) const;
  void copy_from(const MarkBitmap& other, std::span<std::byte> range);

  // The first run of at least `bytes` in `range` that is all unmarked, or nothing. It is cut
  // short at a granule's length, if that is enough.
  std::span<std::byte> find_hole(std::span<std::byte> range, std::size_t bytes) const;
  // Objects tile each run of marked words.
  void for_each_run(std::span<std::byte> range,
                    const std::function<void(std::span<std::byte>)>& visit) const;

  template <bool is_alone>
  void set_bits(std::size_t cell, std::uint64_t bits) {
    if constexpr (is_alone) {
      cells_[cell] |= bits;
    } else {
      std::atomic_ref(cells_[cell]).fetch_or(bits, std::memory_order_relaxed);
    }
  }

  // Marks an object from the end of its first cell on.
  template <bool is_alone>
  void mark_tail(Narrow object, Header header) {
    const std::size_t last = object + header.size_bytes() / word_bytes - 1;
    for (std::size_t cell = object / cell_words + 1; cell < last / cell_words; ++cell) {
      std::atomic_ref(cells_[cell]).store(~std::uint64_t{0}, std::memory_order_relaxed);
    }
    set_bits<is_alone>(last / cell_words, ~std::uint64_t{0} >> (63 - last % cell_words));
    if (object / granule_words != last / granule_words) [[unlikely]]
      note_overhangs(object, header);
  }

  void clear(std::size_t granule);
  void clear(std::span<std::byte> granules);
  std::size_t resident_bytes() const {
    return cells_.resident_bytes() + overhangs_.resident_bytes();
  }

 private:
  // Calls `update(cell, bits)` with the range's bits in each cell.
  template <class Update>
  void for_each_cell(std::span<std::byte> range, Update update) {
    if (range.empty()) return;
    const std::size_t first = codec_.encode(range.data());
    const std::size_t last = first + range.size() / word_bytes - 1;
    std::uint64_t bits = ~bits_below(first % cell_words);
    for (std::size_t index = first / cell_words; index < last / cell_words; ++index)
      update(cells_[index], std::exchange(bits, ~std::uint64_t{0}));
    update(cells_[last / cell_words], bits & ~std::uint64_t{0} >> (63 - last % cell_words));
  }
  std::span<std::byte> bytes_of(std::size_t first, std::size_t end) const;
  void note_overhangs(Narrow object, Header header);

  Codec codec_;
  SideTable<std::uint64_t> cells_;
  SideTable<Overhang> overhangs_;
};

}  // namespace gclab
