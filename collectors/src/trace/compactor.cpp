#include <gclab/collectors/trace/compactor.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include <gclab/collectors/trace/slot_filter.hpp>
#include <gclab/collectors/work/backoff.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

// Reads that skip dead words throw the hardware's prefetcher off.
constexpr std::size_t prefetch_distance_words = 4 * cell_words;

[[gnu::always_inline]] inline void prefetch_cell(const std::uint64_t* cell) {
#pragma GCC unroll 8
  for (std::size_t word = 0; word < cell_words; word += cache_line_bytes / word_bytes)
    __builtin_prefetch(cell + word);
}

}  // namespace

Compactor::Compactor(const Reservation& heap, MarkBitmap& marks, Gang& gang, PageOptions pages,
                     RememberedSet* remembered)
    : codec_(heap.codec()),
      first_word_(codec_.encode(heap.begin())),
      remembered_(remembered),
      gang_(gang),
      marks_(marks),
      summary_(heap, marks, pages),
      is_occupied_(divide_up(codec_.encode(heap.end()), granule_words), pages),
      shadows_(gang_.size() * granule_words, {.huge_pages = false}),
      workers_(gang_.size(), Worker{SlotBuffer{remembered}}) {
  for (std::size_t index = 0; index < workers_.size(); ++index)
    workers_[index].shadow = &shadows_[index * granule_words];
}

void Compactor::run(Collection& collection, std::span<Space* const> spaces, OverflowRule rule,
                    std::span<Narrow> others, std::span<Space* const> pinned) {
  collection.phase("summary", [&] { summary_.compute(spaces, rule, gang_, pinned); });
  collection.phase("roots", [&] {
    for (const std::span<Narrow> references : {collection.roots, others}) {
      gang_.for_each_item(references, 4096, [this](unsigned /*worker*/, Narrow& root) {
        check(marks_.is_marked(root), "a compaction met a root that is not marked");
        root = summary_.address_at(summary_.ranks().of(root));
      });
    }
  });
  collection.phase("compact", [&] { slide_granules(); });
  collection.phase("finish", [&] {
    set_tops(spaces);
    gang_.for_each_item(summary_.granules(), 512,
                        [this](unsigned /*worker*/, const Summary::Granule& granule) {
                          marks_.clear(granule.index);
                        });
  });
}

std::uint64_t* Compactor::word_at(std::size_t position) const {
  return reinterpret_cast<std::uint64_t*>(codec_.base()) + position;
}

template <class Visit>
void Compactor::for_each_piece(const Summary::Granule& granule, Visit visit) const {
  const std::size_t first = granule.index * granule_words;
  const std::size_t first_rank = summary_.ranks().of(first);
  const std::size_t end_rank = first_rank + granule.live_words;
  const Summary::Segment* const last = &summary_.segment_at(end_rank - 1);
  for (const auto* segment = &summary_.segment_at(first_rank); segment <= last; ++segment) {
    const std::size_t low = std::max(first_rank, segment->first_rank);
    const std::size_t high = std::min(end_rank, segment->end_rank);
    if (low >= high) continue;
    visit(Piece{low == first_rank ? first : segment->first_source,
                high == end_rank ? first + granule_words : segment[1].first_source,
                segment->destination + (low - segment->first_rank), high - low});
  }
}

void Compactor::slide_granules() {
  if (remembered_ != nullptr) remembered_->clear();
  end_of_dense_prefix_ = find_end_of_dense_prefix();
  for (const Summary::Segment& segment : summary_.segments()) {
    std::byte* bottom = segment.space->bottom();
    unpoison(bottom, bottom + (segment.end_rank - segment.first_rank) * word_bytes);
  }
  const std::span<const Summary::Granule> granules = summary_.granules();
  for (const Summary::Granule& granule : granules) is_occupied_[granule.index] = true;

  gang_.for_each(granules.size(), [&](unsigned worker, std::size_t index) {
    const Summary::Granule& granule = granules[index];
    move_out(granule, workers_[worker]);
    for_each_piece(granule, [&](const Piece& piece) { fix_references(piece, workers_[worker]); });
  });
  for (Worker& worker : workers_) worker.crossing.flush();
}

void Compactor::move_out(const Summary::Granule& granule, Worker& worker) const {
  bool is_direct = true;
  for_each_piece(granule, [&](const Piece& piece) { is_direct = is_direct && has_room(piece); });
  std::uint64_t* shadow = worker.shadow;
  for_each_piece(granule, [&](const Piece& piece) {
    move(piece, is_direct ? word_at(piece.destination) : shadow);
    shadow += piece.live_words;
  });
  simulation::end_turn();
  simulation::note_write(&is_occupied_[granule.index]);
  // Release pairs with has_room(): this granule has been read before another overwrites it.
  std::atomic_ref(is_occupied_[granule.index]).store(false, std::memory_order_release);
  if (is_direct) return;

  shadow = worker.shadow;
  for_each_piece(granule, [&](const Piece& piece) {
    wait_until([&] { return has_room(piece); });
    std::memcpy(word_at(piece.destination), shadow, piece.live_words * word_bytes);
    shadow += piece.live_words;
  });
}

bool Compactor::has_room(const Piece& piece) const {
  const std::size_t last = (piece.destination + piece.live_words - 1) / granule_words;
  for (std::size_t granule = piece.destination / granule_words; granule <= last; ++granule) {
    if (granule == piece.first / granule_words) continue;
    check(!marks_.is_marked(piece.destination) ||
              summary_.ranks().of(piece.destination) <= summary_.ranks().of(piece.first),
          "a granule waits for one of a higher rank");
    if (std::atomic_ref(is_occupied_[granule]).load(std::memory_order_acquire)) return false;
  }
  return true;
}

// Word by word, which has one unpredictable branch in a cell where run by run has two in a run.
// Where source and destination overlap, the destination is the lower.
void Compactor::move(const Piece& piece, std::uint64_t* to) const {
  if (piece.live_words == piece.end - piece.first) {
    if (to != word_at(piece.first))
      std::memmove(to, word_at(piece.first), piece.live_words * word_bytes);
    return;
  }
  const std::uint64_t* cells = marks_.cells();
  std::uint64_t wanted = ~bits_below(piece.first % cell_words);
  for (std::size_t cell = piece.first / cell_words; cell * cell_words < piece.end; ++cell) {
    if (cell == piece.end / cell_words) wanted &= bits_below(piece.end % cell_words);
    std::uint64_t bits = cells[cell] & std::exchange(wanted, ~std::uint64_t{0});
    const std::uint64_t* from = word_at(cell * cell_words);
    if (bits == 0) continue;
    prefetch_cell(from + prefetch_distance_words);
    prefetch_cell(to + prefetch_distance_words);
    if (bits == ~std::uint64_t{0}) {
      std::memmove(to, from, cell_words * word_bytes);
      to += cell_words;
      continue;
    }
    for (; bits != 0; bits &= bits - 1) *to++ = from[std::countr_zero(bits)];
  }
}

// Calls `visit(slots, count)` for what lies in the moved piece of each object.
template <class Visit>
void Compactor::for_each_object(const Piece& piece, Visit visit) const {
  auto* next = reinterpret_cast<std::byte*>(word_at(piece.destination));
  std::byte* const end = next + piece.live_words * word_bytes;
  if (piece.first % granule_words == 0) {
    const Overhang overhang = marks_.overhang(piece.first / granule_words);
    visit(reinterpret_cast<Narrow*>(next), overhang.slots);
    next += overhang.words * word_bytes;
  }
  std::byte* const first_object = next;
  while (next < end) {
    Object* const object = Object::at(next);
    const Header header = object->header();
    next += header.size_bytes();
    std::size_t count = header.regular_slots();
    // The last object may reach into the next granule, which fixes that part.
    if (header.is_irregular() || next > end) [[unlikely]]
      count = std::min(header.slot_count(),
                       static_cast<std::size_t>(end - object->body()) / sizeof(Narrow));
    visit(object->first_slot(), count);
  }
  if (remembered_ != nullptr && remembered_->boundary().is_old(first_object))
    remembered_->note_objects({first_object, next});
}

// The dense prefix is the words from the heap's start that are all live, and so stay where they
// are.
Narrow Compactor::find_end_of_dense_prefix() const {
  std::size_t end = first_word_;
  for (const Summary::Granule& granule : summary_.granules()) {
    if (granule.index * granule_words != end || summary_.ranks().of(end) != end) break;
    end = marks_.next_unmarked(end, end + granule_words);
  }
  return static_cast<Narrow>(std::min(end, summary_.end_of_plain_ranks()));
}

[[gnu::flatten]] void Compactor::fix_references(const Piece& piece, Worker& worker) const {
  const Summary::Ranks ranks = summary_.ranks();
  const std::size_t first_segment_end = summary_.end_of_plain_ranks();
  const auto fix = [&](Narrow& slot) {
    const Narrow rank = ranks.of(slot);
    if (rank < first_segment_end) [[likely]] {
      slot = rank;
    } else {
      fix_past_first_segment(slot, rank, worker);
    }
  };
  const Narrow first_moved = end_of_dense_prefix_;
  if (piece.end > first_moved) {
    return for_each_object(piece, [&](Narrow* slots, std::size_t count) {
      for (Narrow& slot : std::span(slots, count)) fix(slot);
    });
  }
  // What has lived long mostly refers to its like.
  for_each_object(piece, [&](Narrow* slots, std::size_t count) {
    __builtin_prefetch(slots + prefetch_distance_words * word_bytes / sizeof(Narrow));
    filter_slots(slots, count, first_moved, [&](Narrow* first, SlotMask moved) {
      for (; moved != 0; moved &= moved - 1) fix(first[std::countr_zero(moved)]);
    });
  });
}

[[gnu::noinline]] void Compactor::fix_past_first_segment(Narrow& slot, Narrow rank,
                                                         Worker& worker) const {
  slot = summary_.address_at(rank);
  if (remembered_ != nullptr && remembered_->boundary().is_crossed_by(&slot, slot))
    worker.crossing.push(&slot);
}

void Compactor::set_tops(std::span<Space* const> spaces) const {
  std::span<const Summary::Segment> segments = summary_.segments();  // in the order of `spaces`
  for (Space* space : spaces) {
    const bool is_filled = !segments.empty() && segments[0].space == space;
    const std::size_t words = is_filled ? segments[0].end_rank - segments[0].first_rank : 0;
    space->set_top(space->bottom() + words * word_bytes);
    if (is_filled) segments = segments.subspan(1);
  }
}

std::size_t Compactor::resident_bytes() const {
  return summary_.resident_bytes() + is_occupied_.resident_bytes() + shadows_.resident_bytes();
}

}  // namespace gclab
