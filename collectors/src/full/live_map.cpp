#include "full/live_map.hpp"

#include <algorithm>
#include <bit>

namespace gclab {

LiveMap::LiveMap(std::size_t heap_words, PageOptions pages)
    : blocks_(divide_up(heap_words, region_words) * region_blocks, pages),
      overhangs_(divide_up(heap_words, region_words), pages) {
  blocks_[0] = 1;
}

std::size_t LiveMap::next_live(std::size_t word) const {
  std::size_t block = word / block_words;
  std::uint64_t bits = blocks_[block] & ~bits_below(word % block_words);
  while (bits == 0) bits = blocks_[++block];
  return block * block_words + static_cast<std::size_t>(std::countr_zero(bits));
}

void LiveMap::note_overhangs(Narrow object, Header header) {
  constexpr std::size_t slots_per_word = word_bytes / sizeof(Narrow);
  const std::size_t end = object + header.size_bytes() / word_bytes;
  for (std::size_t start = round_up(object + std::size_t{1}, region_words); start < end;
       start += region_words) {
    const std::size_t words = std::min(end - start, region_words);
    const std::size_t earlier_slots =
        std::min((start - object - 1) * slots_per_word, header.slot_count());
    const std::size_t slots = std::min(header.slot_count() - earlier_slots, words * slots_per_word);
    const Overhang overhang{object, static_cast<std::uint16_t>(words),
                            static_cast<std::uint16_t>(slots)};
    std::atomic_ref(overhangs_[start / region_words]).store(overhang, std::memory_order_relaxed);
  }
}

void LiveMap::clear(std::size_t region) {
  std::fill_n(&blocks_[region * region_blocks], region_blocks, 0);
  overhangs_[region] = {};
}

}  // namespace gclab
