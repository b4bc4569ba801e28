#include "builtin/cms/mod_union.hpp"

#include <algorithm>
#include <array>

namespace gclab::cms {
namespace {

// Each is some microseconds' work, after which a step can yield.
constexpr std::size_t slots_at_a_time = 2048;
constexpr std::size_t words_at_a_time = 2048;
constexpr std::size_t words_skipped_at_a_time = 2048 * cell_words;

}  // namespace

ModUnion::ModUnion(const Reservation& heap, const Space& old, const MarkBitmap& marks,
                   PageOptions pages)
    : codec_(heap.codec()),
      old_(old),
      marks_(marks),
      written_(static_cast<std::size_t>(heap.end() - heap.begin()) / sizeof(Narrow)),
      promoted_(heap, pages) {}

void ModUnion::add_written(std::span<Narrow* const> slots) {
  SparseBitSet::Inserter written(written_);
  for (const Narrow* slot : slots) written.insert(static_cast<std::size_t>(slot - first_slot()));
}

// A slot leaves the set before it is read, so a store that comes after the read puts it back. A
// slot of an unmarked object can be dropped: if the marker ever gets there, it reads what is there
// then.
std::size_t ModUnion::rescan_written(Shader& shader) {
  constexpr std::size_t enough = 256;  // for their cache misses to overlap
  std::array<std::uintptr_t, enough + SparseBitSet::stripe_bits> numbers;
  std::uintptr_t* end = numbers.data();
  std::size_t stripes = 0;
  for (; end < &numbers[enough] && !written_.empty(); ++stripes) end = written_.take(end);
  const std::span taken(numbers.data(), end);
  for (const std::uintptr_t number : taken) __builtin_prefetch(first_slot() + number);
  for (const std::uintptr_t number : taken) {
    Narrow& slot = first_slot()[number];
    if (marks_.is_marked(codec_.encode(&slot))) shader.shade(slot);
  }
  return stripes;
}

// Relaxed: the end of the stop publishes it.
void ModUnion::add_promoted(std::span<std::byte> piece) {
  promoted_.mark(piece);
  if (!has_new_promotions_.load(std::memory_order_relaxed))
    has_new_promotions_.store(true, std::memory_order_relaxed);
}

// It goes upwards, and starts again after each young collection, so the first promoted word that it
// meets is always the start of an object.
bool ModUnion::scan_promoted(Shader& shader) {
  if (has_new_promotions_.exchange(false, std::memory_order_relaxed)) {
    next_word_ = codec_.encode(old_.bottom());
    end_word_ = codec_.encode(old_.top());
  }
  if (!long_array_.empty()) {
    const std::size_t count = std::min(slots_at_a_time, long_array_.size());
    shader.shade(long_array_.first(count));
    long_array_ = long_array_.subspan(count);
    return true;
  }
  const std::size_t horizon = std::min(next_word_ + words_skipped_at_a_time, end_word_);
  for (std::size_t words = 0; words < words_at_a_time && next_word_ < horizon;) {
    const std::size_t first = next_word_ = promoted_.next_marked(next_word_, horizon);
    if (first == horizon) break;
    next_word_ = scan_run(first, std::min(first + words_at_a_time, end_word_), shader);
    words += next_word_ - first;
    if (!long_array_.empty()) return true;
  }
  return next_word_ < end_word_;
}

// Scans the objects from `first` on that begin below `limit`, and returns where the last one ends.
std::size_t ModUnion::scan_run(std::size_t first, std::size_t limit, Shader& shader) {
  const auto address = [this](std::size_t word) { return codec_.base() + word * word_bytes; };
  const std::byte* const end = address(promoted_.next_unmarked(first, limit));
  std::byte* next = address(first);
  while (next < end && long_array_.empty()) {
    Object* const object = Object::at(next);
    next = object->end();
    if (const std::span<Narrow> slots = object->slots(); slots.size() > slots_at_a_time) {
      long_array_ = slots;
    } else {
      shader.shade(slots);
    }
  }
  promoted_.unmark({address(first), next});
  return codec_.encode(next);
}

void ModUnion::clear() {
  written_.clear();
  if (has_new_promotions_.exchange(false, std::memory_order_relaxed) || next_word_ < end_word_)
    promoted_.clear(old_.extent());
  next_word_ = end_word_ = 0;
  long_array_ = {};
}

}  // namespace gclab::cms
