#include <gclab/collectors/layout/region_slot_set.hpp>

#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

// Additions are relaxed: a stop, or the end of an evacuation, orders them before the next scan.

namespace gclab {

RegionSlotSet::RegionSlotSet(const Reservation& heap, PageOptions pages)
    : codec_(heap.codec()),
      first_slot_(reinterpret_cast<Narrow*>(heap.begin())),
      bits_(index_of(heap.end()) / slots_per_word, pages),
      is_dirty_(index_of(heap.end()) / RememberedSet::stripe_slots),
      due_(is_dirty_.size(), never) {
  scanning_.reserve(is_dirty_.size());  // so that no scan asks for memory
}

// Neighbouring slots share an atomic update, and a slot that is there already needs none.
template <class Flag>
void RegionSlotSet::set_bits(std::span<Narrow* const> slots, Flag flag) {
  for (const Narrow* slot : slots) __builtin_prefetch(&bits_[index_of(slot) / slots_per_word], 1);
  std::uint64_t gathered = 0;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const std::size_t index = index_of(slots[at]);
    const std::size_t word = index / slots_per_word;
    gathered |= std::uint64_t{1} << index % slots_per_word;
    if (at + 1 < slots.size() && index_of(slots[at + 1]) / slots_per_word == word) continue;
    const std::atomic_ref bits(bits_[word]);
    if ((gathered & ~bits.load(std::memory_order_relaxed)) != 0)
      bits.fetch_or(gathered, std::memory_order_relaxed);
    gathered = 0;
    flag(word / stripe_words);
  }
}

void RegionSlotSet::add(std::span<Narrow* const> slots) {
  set_bits(slots, [this](std::size_t stripe) {
    const std::atomic_ref is_dirty(is_dirty_[stripe]);
    if (is_dirty.load(std::memory_order_relaxed) == 0) is_dirty.store(1, std::memory_order_relaxed);
  });
}

void RegionSlotSet::add_for_mixed(std::span<Narrow* const> slots) {
  set_bits(slots, [this](std::size_t stripe) { due_[stripe] = 0; });
}

bool RegionSlotSet::contains(const Narrow* slot) const {
  const std::size_t index = index_of(slot);
  return may_have_slots(index / RememberedSet::stripe_slots) &&
         (bits_[index / slots_per_word] >> index % slots_per_word & 1) != 0;
}

template <class Visit>
void RegionSlotSet::for_each_stripe(std::span<std::byte> range, Visit visit) const {
  const std::size_t first = index_of(range.data()) / RememberedSet::stripe_slots;
  for (std::size_t offset = 0; offset < range.size() / RememberedSet::stripe_bytes; ++offset) {
    if (may_have_slots(first + offset)) visit(first + offset);
  }
}

bool RegionSlotSet::is_empty(std::span<std::byte> range) const {
  bool has_none = true;
  for_each_stripe(range, [&](std::size_t /*stripe*/) { has_none = false; });
  return has_none;
}

void RegionSlotSet::clear(std::size_t stripe) {
  std::fill_n(&bits_[stripe * stripe_words], stripe_words, 0);
  is_dirty_[stripe] = 0;
  due_[stripe] = never;
}

void RegionSlotSet::forget(std::span<std::byte> range) {
  for_each_stripe(range, [this](std::size_t stripe) { clear(stripe); });
}

void RegionSlotSet::forget_dead(std::span<std::byte> range, const std::byte* marked_end,
                                const MarkBitmap& marks) {
  for_each_stripe(range, [&](std::size_t stripe) {
    if (is_dirty_[stripe] == 0) return clear(stripe);
    due_[stripe] = never;
    for (std::size_t word = stripe * stripe_words; word < (stripe + 1) * stripe_words; ++word) {
      for (std::uint64_t left = bits_[word]; left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        const void* slot = first_slot_ + word * slots_per_word + bit;
        if (slot < marked_end && !marks.is_marked(codec_.encode(slot)))
          bits_[word] ^= std::uint64_t{1} << bit;
      }
    }
  });
}

std::size_t RegionSlotSet::begin_scan(std::size_t ranks, const std::byte* copies) {
  first_copied_word_ =
      copies ? index_of(copies) / slots_per_word : std::numeric_limits<std::size_t>::max();
  if (ranks != 0) {
    for (std::size_t stripe = 0; stripe < due_.size(); ++stripe)
      is_dirty_[stripe] |= due_[stripe] < ranks;
  }
  scanning_.clear();
  std::uint8_t* const first = is_dirty_.data();
  for (std::size_t stripe = 0;;) {
    auto* found = static_cast<std::uint8_t*>(std::memchr(first + stripe, 1, due_.size() - stripe));
    if (found == nullptr) return scanning_.size();
    *found = 0;
    stripe = static_cast<std::size_t>(found - first);
    scanning_.push_back(static_cast<std::uint32_t>(stripe));
  }
}

std::uintptr_t* RegionSlotSet::take(std::size_t index, std::uintptr_t* out) {
  const std::size_t stripe = scanning_[index];
  const std::size_t end_word = stripe == first_copied_word_ / stripe_words
                                   ? first_copied_word_
                                   : (stripe + 1) * stripe_words;
  due_[stripe] = never;
  for (std::size_t word = stripe * stripe_words; word < end_word; ++word) {
    Narrow* const slots = first_slot_ + word * slots_per_word;
    for (std::uint64_t left = std::exchange(bits_[word], 0); left != 0; left &= left - 1) {
      *out = reinterpret_cast<std::uintptr_t>(slots + std::countr_zero(left));
      __builtin_prefetch(reinterpret_cast<void*>(*out++));
    }
  }
  return out;
}

std::size_t RegionSlotSet::resident_bytes() const {
  return bits_.resident_bytes() +
         due_.size() * (sizeof(is_dirty_[0]) + sizeof(due_[0]) + sizeof(scanning_[0]));
}

}  // namespace gclab
