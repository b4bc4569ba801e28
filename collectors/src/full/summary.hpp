// Where every live word will go, worked out from the live map with almost no object read.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/work/gang.hpp>

#include "full/live_map.hpp"

namespace gclab {

// Think of all live words packed end to end, space after space, from the bottom of the first. A
// word's place in that line is its rank: its region's rank, plus an offset in the region, plus or
// minus a popcount. Two blocks share one offset, that of the point where they meet. The line is cut
// between objects into a segment for each space that it needs. In the first segment, which is
// usually the only one, a rank is already the new address.
class Summary {
 public:
  struct Segment {
    Space* space;
    std::size_t first_rank;
    std::size_t end_rank;
    std::size_t first_source;  // the word at which its objects start now
    std::size_t destination;   // the bottom of `space`
  };

  // A copy of what ranking a word needs, for a loop to keep in registers.
  struct Ranks {
    const std::uint64_t* blocks;
    const std::uint16_t* pair_offsets;
    const Narrow* region_ranks;

    // Null has rank 0.
    Narrow of(std::size_t word) const {
      const std::size_t block = word / block_words;
      const std::uint64_t bits = blocks[block];
      const int from_meeting = std::popcount(bits & bits_below(word % block_words)) -
                               std::popcount(bits & (block % 2 - 1));  // all of a first block
      return region_ranks[word / region_words] + pair_offsets[block / 2] +
             static_cast<Narrow>(from_meeting);
    }
  };

  struct Region {
    std::uint32_t index;
    std::uint32_t live_words;
  };

  Summary(Codec codec, const LiveMap& live, std::size_t heap_words, PageOptions pages);

  void compute(std::span<Space* const> spaces, OverflowRule rule, Gang& gang);

  std::span<const Region> regions() const { return regions_; }  // those with live words, by rank
  std::span<const Segment> segments() const { return segments_; }
  Ranks ranks() const { return {live_.blocks(), pair_offsets_.data(), region_ranks_.data()}; }
  Narrow address_at(std::size_t rank) const;

  std::size_t resident_bytes() const;

 private:
  void count_live_words(Region& region);
  void place(const Region& region, std::span<Space* const> spaces, OverflowRule rule);
  void open_segment(Space& space, std::size_t rank, std::size_t source);
  std::size_t object_at_rank(const Region& region, std::size_t rank) const;

  Codec codec_;
  const LiveMap& live_;
  SideTable<std::uint16_t> pair_offsets_;
  SideTable<Narrow> region_ranks_;
  std::vector<Region> regions_;
  std::vector<Segment> segments_;
};

}  // namespace gclab
