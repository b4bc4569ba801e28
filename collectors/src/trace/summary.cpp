#include <gclab/collectors/trace/summary.hpp>

#include <algorithm>

#include <gclab/heap/checks.hpp>

namespace gclab {

Summary::Summary(const Reservation& heap, const MarkBitmap& marks, PageOptions pages)
    : codec_(heap.codec()),
      heap_words_(codec_.encode(heap.end())),
      marks_(marks),
      pair_offsets_(divide_up(heap_words_, granule_words) * granule_cells / 2, pages),
      granule_ranks_(divide_up(heap_words_, granule_words), pages),
      first_segments_(divide_up(heap_words_, granule_words), {.huge_pages = false}) {
  granules_.reserve(divide_up(heap_words_, granule_words));
}

void Summary::compute(std::span<Space* const> spaces, OverflowRule rule, Gang& gang,
                      std::span<Space* const> pinned) {
  pair_offsets_[0] = 1;  // for null's bit
  granules_.clear();
  for (const std::span<Space* const> group : {spaces, pinned}) {
    for (const Space* space : group) {
      const std::size_t end = divide_up(codec_.encode(space->top()), granule_words);
      for (std::size_t index = codec_.encode(space->bottom()) / granule_words; index < end; ++index)
        granules_.push_back({static_cast<std::uint32_t>(index), 0});
    }
  }
  gang.for_each_item(std::span(granules_), 256,
                     [this](unsigned /*worker*/, Granule& granule) { count_live_words(granule); });
  std::erase_if(granules_, [](const Granule& granule) { return granule.live_words == 0; });

  segments_.clear();
  // The line starts no higher than any space, so no rank passes the heap's end.
  std::size_t rank = spaces.empty() ? heap_words_ : codec_.encode(spaces[0]->bottom());
  for (const Space* space : pinned)
    rank = std::min<std::size_t>(rank, codec_.encode(space->bottom()));
  if (!spaces.empty()) open_segment(*spaces[0], rank, 0);
  auto granule = granules_.begin();
  const auto lies_in = [&](const Space& space) {
    return granule != granules_.end() &&
           space.contains(codec_.decode(static_cast<Narrow>(granule->index * granule_words)));
  };
  for (std::size_t source = 0; source < spaces.size(); ++source) {
    for (; lies_in(*spaces[source]); ++granule) place(*granule, spaces.first(source + 1), rule);
  }
  for (Space* space : pinned) pin(*space, segments_.empty() ? rank : segments_.back().end_rank);
  index_segments();
}

void Summary::pin(Space& space, std::size_t rank) {
  const std::size_t first = codec_.encode(space.bottom());
  const std::size_t end = codec_.encode(space.top());
  check(marks_.next_unmarked(first, end) == end, "a pinned space is not marked throughout");
  open_segment(space, rank, first);
  segments_.back().end_rank += end - first;
  for (std::size_t word = first; word < end; word += granule_words)
    granule_ranks_[word / granule_words] = static_cast<Narrow>(rank + (word - first));
}

void Summary::index_segments() {
  std::size_t next = segments_[0].first_rank / granule_words;
  for (std::uint32_t index = 0; index < segments_.size(); ++index) {
    for (; next * granule_words < segments_[index].end_rank; ++next) first_segments_[next] = index;
  }
}

void Summary::count_live_words(Granule& granule) {
  const std::uint64_t* cells = marks_.cells() + granule.index * granule_cells;
  std::uint16_t* offsets = &pair_offsets_[granule.index * granule_cells / 2];
  std::uint32_t words = 0;
  for (std::size_t cell = 0; cell < granule_cells; cell += 2) {
    words += static_cast<std::uint32_t>(std::popcount(cells[cell]));
    offsets[cell / 2] = static_cast<std::uint16_t>(words);
    words += static_cast<std::uint32_t>(std::popcount(cells[cell + 1]));
  }
  granule.live_words = words;
}

// Appends a granule to the line. It lies in the last of `spaces`, where its objects always fit.
void Summary::place(const Granule& granule, std::span<Space* const> spaces, OverflowRule rule) {
  const std::size_t end_rank = segments_.back().end_rank + granule.live_words;
  granule_ranks_[granule.index] = static_cast<Narrow>(segments_.back().end_rank);
  for (;;) {
    Segment& last = segments_.back();
    const std::size_t limit = last.first_rank + last.space->capacity() / word_bytes;
    last.end_rank = end_rank;
    if (end_rank <= limit) return;

    const std::size_t first_left_out = object_at_rank(granule, limit);
    last.end_rank = ranks().of(first_left_out);
    check(last.space != spaces.back(), "live objects do not fit the space that they lie in");
    Space* next = rule == OverflowRule::own_space ? spaces.back() : spaces[segments_.size()];
    open_segment(*next, last.end_rank, first_left_out);
  }
}

void Summary::open_segment(Space& space, std::size_t rank, std::size_t source) {
  segments_.push_back({&space, rank, rank, source, codec_.encode(space.bottom())});
}

// The start of the object that holds the word of that rank, which lies in `granule`.
std::size_t Summary::object_at_rank(const Granule& granule, std::size_t rank) const {
  const Overhang overhang = marks_.overhang(granule.index);
  std::size_t object = overhang.words != 0
                           ? overhang.object
                           : marks_.next_marked(granule.index * granule_words, heap_words_);
  for (;;) {
    const std::size_t words =
        codec_.decode(static_cast<Narrow>(object))->header().size_bytes() / word_bytes;
    if (ranks().of(object) + words > rank) return object;
    object = marks_.next_marked(object + words, heap_words_);
  }
}

std::size_t Summary::resident_bytes() const {
  return pair_offsets_.resident_bytes() + granule_ranks_.resident_bytes() +
         first_segments_.resident_bytes() + granules_.capacity() * sizeof(Granule);
}

}  // namespace gclab
