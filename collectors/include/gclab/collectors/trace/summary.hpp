// Where every live word will go, worked out from the mark bitmap with almost no object read.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

// Where a compaction puts an object that does not fit the space it is filling.
enum class OverflowRule : std::uint8_t {
  next_space,  // Serial's rule
  own_space,   // Parallel Old's
};

// Think of all live words packed end to end, space after space, from the bottom of the first. A
// word's place in that line is its rank: its granule's rank, plus an offset in the granule, plus or
// minus a popcount. Two cells share one offset, that of the point where they meet. The line is cut
// between objects into a segment for each space that it needs. In the first segment, which is
// usually the only one, a rank is already the new address. Pinned spaces come last in the line,
// each as a segment that goes where it is.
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
    const std::uint64_t* cells;
    const std::uint16_t* pair_offsets;
    const Narrow* granule_ranks;

    // Null has rank 0.
    Narrow of(std::size_t word) const {
      const std::size_t cell = word / cell_words;
      const std::uint64_t bits = cells[cell];
      const int from_meeting = std::popcount(bits & bits_below(word % cell_words)) -
                               std::popcount(bits & (cell % 2 - 1));  // all of a first cell
      return granule_ranks[word / granule_words] + pair_offsets[cell / 2] +
             static_cast<Narrow>(from_meeting);
    }
  };

  struct Granule {
    std::uint32_t index;
    std::uint32_t live_words;
  };

  Summary(const Reservation& heap, const MarkBitmap& marks, PageOptions pages);

  void compute(std::span<Space* const> spaces, OverflowRule rule, Gang& gang,
               std::span<Space* const> pinned = {});

  std::span<const Granule> granules() const { return granules_; }  // those with live words, by rank
  std::span<const Segment> segments() const { return segments_; }
  Ranks ranks() const { return {marks_.cells(), pair_offsets_.data(), granule_ranks_.data()}; }
  // Below this, a rank is the new address.
  std::size_t end_of_plain_ranks() const {
    return segments_[0].first_rank == segments_[0].destination ? segments_[0].end_rank : 1;
  }
  const Segment& segment_at(std::size_t rank) const {  // of a live word
    const Segment* segment = &segments_[first_segments_[rank / granule_words]];
    while (rank >= segment->end_rank) ++segment;
    return *segment;
  }
  Narrow address_at(std::size_t rank) const {
    if (rank == 0) return 0;
    const Segment& segment = segment_at(rank);
    return static_cast<Narrow>(segment.destination + (rank - segment.first_rank));
  }

  std::size_t resident_bytes() const;

 private:
  void count_live_words(Granule& granule);
  void place(const Granule& granule, std::span<Space* const> spaces, OverflowRule rule);
  void pin(Space& space, std::size_t rank);
  void index_segments();
  void open_segment(Space& space, std::size_t rank, std::size_t source);
  std::size_t object_at_rank(const Granule& granule, std::size_t rank) const;

  Codec codec_;
  std::size_t heap_words_;
  const MarkBitmap& marks_;
  SideTable<std::uint16_t> pair_offsets_;
  SideTable<Narrow> granule_ranks_;
  std::vector<Granule> granules_;
  std::vector<Segment> segments_;
  SideTable<std::uint32_t> first_segments_;  // for each granule's worth of ranks
};

}  // namespace gclab
