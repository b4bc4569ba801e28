#include "full/summary.hpp"

#include <algorithm>

namespace gclab {

Summary::Summary(Codec codec, const LiveMap& live, std::size_t heap_words, PageOptions pages)
    : codec_(codec),
      live_(live),
      pair_offsets_(divide_up(heap_words, region_words) * region_blocks / 2, pages),
      region_ranks_(divide_up(heap_words, region_words), pages) {}

void Summary::compute(std::span<Space* const> spaces, OverflowRule rule, Gang& gang) {
  pair_offsets_[0] = 1;  // for null's bit
  regions_.clear();
  for (const Space* space : spaces) {
    const std::size_t end = divide_up(codec_.encode(space->top()), region_words);
    for (std::size_t index = codec_.encode(space->bottom()) / region_words; index < end; ++index) {
      regions_.push_back({static_cast<std::uint32_t>(index), 0});
    }
  }
  gang.for_each_item(std::span(regions_), 256,
                     [this](unsigned /*worker*/, Region& region) { count_live_words(region); });
  std::erase_if(regions_, [](const Region& region) { return region.live_words == 0; });

  segments_.clear();
  open_segment(*spaces[0], codec_.encode(spaces[0]->bottom()), 0);
  std::size_t source = 0;
  for (const Region& region : regions_) {
    while (
        !spaces[source]->contains(codec_.decode(static_cast<Narrow>(region.index * region_words))))
      ++source;
    place(region, spaces.first(source + 1), rule);
  }
}

void Summary::count_live_words(Region& region) {
  const std::uint64_t* blocks = live_.blocks() + region.index * region_blocks;
  std::uint16_t* offsets = &pair_offsets_[region.index * region_blocks / 2];
  std::uint32_t words = 0;
  for (std::size_t block = 0; block < region_blocks; block += 2) {
    words += static_cast<std::uint32_t>(std::popcount(blocks[block]));
    offsets[block / 2] = static_cast<std::uint16_t>(words);
    words += static_cast<std::uint32_t>(std::popcount(blocks[block + 1]));
  }
  region.live_words = words;
}

// Appends a region to the line. It lies in the last of `spaces`, where its objects always fit.
void Summary::place(const Region& region, std::span<Space* const> spaces, OverflowRule rule) {
  const std::size_t end_rank = segments_.back().end_rank + region.live_words;
  region_ranks_[region.index] = static_cast<Narrow>(segments_.back().end_rank);
  for (;;) {
    Segment& last = segments_.back();
    const std::size_t limit = last.first_rank + last.space->capacity() / word_bytes;
    last.end_rank = end_rank;
    if (end_rank <= limit) return;

    const std::size_t first_left_out = object_at_rank(region, limit);
    last.end_rank = ranks().of(first_left_out);
    Space* next =
        rule == OverflowRule::own_space ? spaces.back() : std::ranges::find(spaces, last.space)[1];
    open_segment(*next, last.end_rank, first_left_out);
  }
}

void Summary::open_segment(Space& space, std::size_t rank, std::size_t source) {
  segments_.push_back({&space, rank, rank, source, codec_.encode(space.bottom())});
}

// The start of the object that holds the word of that rank, which lies in `region`.
std::size_t Summary::object_at_rank(const Region& region, std::size_t rank) const {
  const Overhang overhang = live_.overhang(region.index);
  std::size_t object =
      overhang.words != 0 ? overhang.object : live_.next_live(region.index * region_words);
  for (;;) {
    const std::size_t words =
        codec_.decode(static_cast<Narrow>(object))->header().size_bytes() / word_bytes;
    if (ranks().of(object) + words > rank) return object;
    object = live_.next_live(object + words);
  }
}

Narrow Summary::address_at(std::size_t rank) const {
  if (rank == 0) return 0;
  const auto segment =
      std::ranges::find_if(segments_, [rank](const Segment& each) { return rank < each.end_rank; });
  return static_cast<Narrow>(segment->destination + (rank - segment->first_rank));
}

std::size_t Summary::resident_bytes() const {
  return pair_offsets_.resident_bytes() + region_ranks_.resident_bytes() +
         regions_.capacity() * sizeof(Region);
}

}  // namespace gclab
