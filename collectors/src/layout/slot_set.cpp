#include <gclab/collectors/layout/slot_set.hpp>

#include <algorithm>
#include <array>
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
  for (; slots.size() > max_merged; slots = slots.subspan(max_merged))
    add_merged(slots.first(max_merged));
  add_merged(slots);
}

// An atomic update is slow, and waits for its cache line. So neighbours that share a word are
// merged first, with no branch to mispredict, while all the lines load.
void SlotSet::add_merged(std::span<Narrow* const> slots) {
  struct Update {
    std::size_t word;
    std::uint64_t bits;
  };
  std::array<Update, max_merged + 1> updates;
  std::size_t count = 0;
  Update last{~std::size_t{0}, 0};
  for (const Narrow* slot : slots) {
    const std::size_t index = index_of(slot);
    const bool is_new = index / 64 != last.word;
    __builtin_prefetch(&bits_[index / 64], 1);
    last = {index / 64, (last.bits & (std::uint64_t{is_new} - 1)) | std::uint64_t{1} << index % 64};
    count += is_new;
    updates[count] = last;
  }
  for (const Update& update : std::span(updates).subspan(1, count)) {
    std::atomic_ref(bits_[update.word]).fetch_or(update.bits, std::memory_order_relaxed);
    if (!std::atomic_ref(is_listed_[update.word / stripe_words]).load(std::memory_order_relaxed))
      list(update.word / stripe_words);
  }
}

void SlotSet::list(std::size_t stripe) {
  if (std::atomic_ref(is_listed_[stripe]).exchange(true, std::memory_order_relaxed)) return;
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
inline std::uint64_t SlotSet::take_word(std::size_t word) {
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
