// Segregated free lists: one list for each size of block under 2 KB.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/object.hpp>

namespace gclab {

// A block is a filler whose body begins with the link to the next. A block of one word has no room
// for a link, and is wasted until a sweep joins it to a neighbour. All zeros is the empty state.
class SmallBlocks {
 public:
  static constexpr std::size_t size_classes = 256;
  static constexpr std::size_t limit_bytes = size_classes * word_bytes;

  static bool is_small(std::size_t bytes) { return bytes < limit_bytes; }

  std::size_t free_bytes() const { return free_bytes_; }
  std::size_t wasted_bytes() const { return wasted_bytes_; }
  std::size_t largest_words() const {
    for (std::size_t index = is_listed_.size(); index-- != 0;) {
      if (is_listed_[index] != 0)
        return index * 64 + 63 - static_cast<std::size_t>(std::countl_zero(is_listed_[index]));
    }
    return 0;
  }

  void push(Codec codec, std::span<std::byte> block) {
    const std::size_t words = block.size() / word_bytes;
    if (words == 0) return;
    if constexpr (sanitized_build)
      unpoison(block.data(), block.data() + (words == 1 ? 1 : 2) * word_bytes);
    Object* const filler = Object::create(block.data(), Header::filler(block.size()));
    if (words == 1) {
      wasted_bytes_ += word_bytes;
      return;
    }
    *filler->first_slot() = heads_[words];
    heads_[words] = codec.encode(filler);
    is_listed_[words / 64] |= std::uint64_t{1} << words % 64;
    free_bytes_ += block.size();
  }

  // From `least` to `most` bytes of the block that fits best, or nothing. The rest is split off.
  std::span<std::byte> take(Codec codec, std::size_t least, std::size_t most) {
    const std::size_t words = best_fit(least / word_bytes);
    if (words == 0) return {};
    Object* const filler = codec.decode(heads_[words]);
    const Narrow next = heads_[words] = *filler->first_slot();
    __builtin_prefetch(codec.decode(next), 1);
    is_listed_[words / 64] ^= std::uint64_t{next == 0} << words % 64;
    std::span<std::byte> block{filler->address(), words * word_bytes};
    free_bytes_ -= block.size();
    if (block.size() > most) {
      push(codec, block.subspan(most));
      block = block.first(most);
    }
    if constexpr (sanitized_build) unpoison(block.data(), block.data() + block.size());
    return block;
  }

 private:
  bool has(std::size_t words) const { return words < size_classes && heads_[words] != 0; }

  // The exact size, or else the smallest whose remainder can be listed. 0 if none fits.
  std::size_t best_fit(std::size_t words) const {
    if (has(words)) return words;
    for (std::size_t from = words + 2; from < size_classes; from = (from / 64 + 1) * 64) {
      if (const std::uint64_t above = is_listed_[from / 64] >> from % 64; above != 0)
        return from + static_cast<std::size_t>(std::countr_zero(above));
    }
    return has(words + 1) ? words + 1 : 0;
  }

  std::size_t free_bytes_;
  std::size_t wasted_bytes_;
  std::array<std::uint64_t, size_classes / 64> is_listed_;
  std::array<Narrow, size_classes> heads_;  // by size in words
};

}  // namespace gclab
