#include <gclab/collectors/layout/slot_set.hpp>

#include <algorithm>
#include <bit>
#include <utility>

// Every access that may race is atomic and relaxed: a set is scanned only after a safepoint or the
// end of a collection, and either orders all earlier additions before the scan.

namespace gclab {

SlotSet::SlotSet(Codec codec, std::span<std::byte> old, PageOptions pages)
    : RememberedSet({codec, old.data() + old.size()}),
      first_slot_(reinterpret_cast<Narrow*>(old.data())),
      bits_(divide_up(old.size(), stripe_bytes) * stripe_words, pages),
      is_listed_(divide_up(old.size(), stripe_bytes), pages),
      listed_(divide_up(old.size(), stripe_bytes), pages) {
  scanning_.reserve(divide_up(old.size(), stripe_bytes));  // so that no scan asks for memory
}

void SlotSet::add(std::span<Narrow* const> slots) {
  // An atomic update waits for its cache line, so fetch them all at once first.
  for (const Narrow* slot : slots) __builtin_prefetch(&bits_[index_of(slot) / 64], 1);
  for (std::size_t i = 0; i < slots.size();) {
    const std::size_t word = index_of(slots[i]) / 64;
    std::uint64_t bits = 0;
    for (; i < slots.size() && index_of(slots[i]) / 64 == word; ++i) {
      bits |= std::uint64_t{1} << index_of(slots[i]) % 64;
    }
    std::atomic_ref(bits_[word]).fetch_or(bits, std::memory_order_relaxed);
    list(word / stripe_words);
  }
}

void SlotSet::list(std::size_t stripe) {
  const std::atomic_ref is_listed(is_listed_[stripe]);
  if (is_listed.load(std::memory_order_relaxed)) return;
  if (is_listed.exchange(true, std::memory_order_relaxed)) return;
  listed_[listed_count_.fetch_add(1, std::memory_order_relaxed)] =
      static_cast<std::uint32_t>(stripe);
}

bool SlotSet::contains(const Narrow* slot) const {
  const std::size_t index = index_of(slot);
  return is_listed_[index / stripe_slots] && (bits_[index / 64] >> index % 64 & 1) != 0;
}

void SlotSet::take_listed_stripes() {
  const std::size_t count = listed_count_.exchange(0, std::memory_order_relaxed);
  scanning_.assign(listed_.data(), listed_.data() + count);
  for (const std::uint32_t stripe : scanning_) is_listed_[stripe] = false;
}

void SlotSet::clear() {
  take_listed_stripes();
  for (const std::uint32_t stripe : scanning_) {
    std::fill_n(&bits_[stripe * stripe_words], stripe_words, 0);
  }
}

std::size_t SlotSet::begin_scan(std::byte* old_top) {
  scan_limit_ = index_of(old_top);
  take_listed_stripes();
  return scanning_.size();
}

// Clears and returns a word's bits below the scan's limit. Only the word that straddles the limit
// can be added to meanwhile.
std::uint64_t SlotSet::take_word(std::size_t word) {
  if (word < scan_limit_ / 64) return std::exchange(bits_[word], 0);
  const std::uint64_t below = (std::uint64_t{1} << scan_limit_ % 64) - 1;
  return std::atomic_ref(bits_[word]).fetch_and(~below, std::memory_order_relaxed) & below;
}

std::uintptr_t* SlotSet::scan(std::size_t index, std::uintptr_t* out) {
  const std::size_t first_word = scanning_[index] * stripe_words;
  const std::size_t end_word = std::min(first_word + stripe_words, divide_up(scan_limit_, 64));
  std::uintptr_t* const first = out;
  for (std::size_t word = first_word; word < end_word; ++word) {
    for (std::uint64_t bits = take_word(word); bits != 0; bits &= bits - 1) {
      Narrow* slot = first_slot_ + word * 64 + std::countr_zero(bits);
      __builtin_prefetch(slot, 1);
      *out++ = reinterpret_cast<std::uintptr_t>(slot);
    }
  }
  // A slot may have been overwritten since it was logged.
  const GenerationBoundary generations = boundary();
  std::uintptr_t* kept = first;
  for (const std::uintptr_t slot : std::span(first, out)) {
    *kept = slot;
    kept += generations.is_young(*reinterpret_cast<Narrow*>(slot));
  }
  return kept;
}

std::size_t SlotSet::resident_bytes() const {
  return bits_.resident_bytes() + is_listed_.resident_bytes() + listed_.resident_bytes() +
         scanning_.capacity() * sizeof(std::uint32_t);
}

}  // namespace gclab
