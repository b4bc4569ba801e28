#include <gclab/collectors/trace/mark_bitmap.hpp>

#include <algorithm>
#include <bit>

namespace gclab {

MarkBitmap::MarkBitmap(const Reservation& heap, PageOptions pages)
    : codec_(heap.codec()),
      cells_(divide_up(codec_.encode(heap.end()), granule_words) * granule_cells, pages),
      overhangs_(divide_up(codec_.encode(heap.end()), granule_words), pages) {
  cells_[0] = 1;
}

void MarkBitmap::mark(std::span<std::byte> range) {
  for_each_cell(range, [](std::uint64_t& cell, std::uint64_t bits) {
    if (~bits == 0) return std::atomic_ref(cell).store(bits, std::memory_order_relaxed);
    std::atomic_ref(cell).fetch_or(bits, std::memory_order_relaxed);
  });
}

void MarkBitmap::unmark(std::span<std::byte> range) {
  for_each_cell(range, [](std::uint64_t& cell, std::uint64_t bits) {
    if (~bits == 0) return std::atomic_ref(cell).store(0, std::memory_order_relaxed);
    std::atomic_ref(cell).fetch_and(~bits, std::memory_order_relaxed);
  });
}

bool MarkBitmap::try_mark(Object* object) {
  const Narrow first = codec_.encode(object);
  if (is_marked(first)) return false;
  const Header header = object->header();
  const std::size_t bit = first % cell_words;
  const std::size_t words = header.size_bytes() / word_bytes;
  const std::uint64_t bits = ~std::uint64_t{0} >> (cell_words - std::min(words, cell_words)) << bit;
  const std::uint64_t before =
      std::atomic_ref(cells_[first / cell_words]).fetch_or(bits, std::memory_order_relaxed);
  if ((before >> bit & 1) != 0) return false;
  if (bit + words > cell_words) mark_tail<false>(first, header);
  return true;
}

std::size_t MarkBitmap::marked_bytes(std::span<std::byte> range) const {
  const std::size_t first = codec_.encode(range.data()) / cell_words;
  std::size_t words = 0;
  for (std::size_t index = 0; index < range.size() / word_bytes / cell_words; ++index)
    words += static_cast<std::size_t>(std::popcount(cell(first + index)));
  return words * word_bytes;
}

void MarkBitmap::copy_from(const MarkBitmap& other, std::span<std::byte> range) {
  const std::size_t first = codec_.encode(range.data()) / cell_words;
  for (std::size_t index = first; index < first + range.size() / word_bytes / cell_words; ++index)
    std::atomic_ref(cells_[index]).store(other.cell(index), std::memory_order_relaxed);
}

std::span<std::byte> MarkBitmap::bytes_of(std::size_t first, std::size_t end) const {
  return {codec_.base() + first * word_bytes, (end - first) * word_bytes};
}

std::span<std::byte> MarkBitmap::find_hole(std::span<std::byte> range, std::size_t bytes) const {
  const std::size_t end = codec_.encode(range.data()) + range.size() / word_bytes;
  const std::size_t words = bytes / word_bytes;
  for (std::size_t word = codec_.encode(range.data());;) {
    const std::size_t first = next_unmarked(word, end);
    if (first + words > end) return {};
    word = next_marked(first, std::min(end, first + std::max(words, granule_words)));
    if (word - first >= words) return bytes_of(first, word);
  }
}

void MarkBitmap::for_each_run(std::span<std::byte> range,
                              const std::function<void(std::span<std::byte>)>& visit) const {
  const std::size_t end = codec_.encode(range.data()) + range.size() / word_bytes;
  for (std::size_t first = next_marked(codec_.encode(range.data()), end); first != end;) {
    const std::size_t run_end = next_unmarked(first, end);
    visit(bytes_of(first, run_end));
    first = next_marked(run_end, end);
  }
}

void MarkBitmap::note_overhangs(Narrow object, Header header) {
  constexpr std::size_t slots_per_word = word_bytes / sizeof(Narrow);
  const std::size_t end = object + header.size_bytes() / word_bytes;
  for (std::size_t start = round_up(object + std::size_t{1}, granule_words); start < end;
       start += granule_words) {
    const std::size_t words = std::min(end - start, granule_words);
    const std::size_t earlier_slots =
        std::min((start - object - 1) * slots_per_word, header.slot_count());
    const std::size_t slots = std::min(header.slot_count() - earlier_slots, words * slots_per_word);
    const Overhang overhang{object, static_cast<std::uint16_t>(words),
                            static_cast<std::uint16_t>(slots)};
    std::atomic_ref(overhangs_[start / granule_words]).store(overhang, std::memory_order_relaxed);
  }
}

void MarkBitmap::clear(std::size_t granule) {
  std::fill_n(&cells_[granule * granule_cells], granule_cells, 0);
  overhangs_[granule] = {};
}

void MarkBitmap::clear(std::span<std::byte> granules) {
  const std::size_t first = codec_.encode(granules.data()) / granule_words;
  for (std::size_t index = 0; index < divide_up(granules.size(), granule_bytes); ++index)
    clear(first + index);
}

}  // namespace gclab
