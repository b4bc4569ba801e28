#include <gclab/collectors/layout/card_table.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace gclab {

CardTable::CardTable(Codec codec, std::span<std::byte> old, PageOptions pages)
    : RememberedSet({codec, old.data() + old.size()}),
      codec_(codec),
      old_begin_(old.data()),
      card_count_(divide_up(old.size(), stripe_bytes) * stripe_cards),
      cards_(card_count_, pages),
      starts_(card_count_, pages) {
  scanning_.reserve(divide_up(old.size(), stripe_bytes));  // so that no scan asks for memory
}

void CardTable::add(std::span<Narrow* const> slots) {
  const Marker cards = marker();
  for (const Narrow* slot : slots) cards.dirty(slot);
}

bool CardTable::is_dirty(std::size_t card) const {
  return std::atomic_ref(cards_[card]).load(std::memory_order_relaxed) != 0;
}

void CardTable::clear() { std::fill_n(cards_.data(), card_count_, 0); }

// Relaxed: workers may refine an entry at once, and every value that it ever holds is right.
void CardTable::note_start(std::size_t first_card, std::size_t end_card, const std::byte* start) {
  for (std::size_t card = first_card; card < end_card; ++card) {
    std::atomic_ref(starts_[card]).store(codec_.encode(start), std::memory_order_relaxed);
  }
}

std::byte* CardTable::noted_start(std::size_t card) const {
  return codec_.decode(std::atomic_ref(starts_[card]).load(std::memory_order_relaxed))->address();
}

void CardTable::note_objects(std::span<std::byte> range) {
  note_start(cards_below(range.data()), cards_below(range.data() + range.size()), range.data());
}

Object* CardTable::object_covering(std::size_t card) {
  const std::byte* target = start_of(card);
  for (Object* object = Object::at(noted_start(card));;) {
    std::byte* end = object->end();
    if (end > target) {
      note_start(card, card + 1, object->address());
      return object;
    }
    note_objects({object->address(), end});
    object = Object::at(end);
  }
}

std::size_t CardTable::begin_scan(std::byte* old_top) {
  constexpr std::array<std::uint8_t, stripe_cards> clean{};
  scan_limit_ = old_top;
  scanning_.clear();
  const std::size_t stripes = divide_up(cards_below(old_top), stripe_cards);
  for (std::uint32_t stripe = 0; stripe < stripes; ++stripe) {
    if (std::memcmp(&cards_[stripe * stripe_cards], clean.data(), stripe_cards) != 0) {
      scanning_.push_back(stripe);
    }
  }
  return scanning_.size();
}

std::uintptr_t* CardTable::scan(std::size_t index, std::uintptr_t* out) {
  const std::size_t first_card = scanning_[index] * stripe_cards;
  const std::size_t end_card = std::min(first_card + stripe_cards, cards_below(scan_limit_));
  for (std::size_t card = first_card; card < end_card; ++card) {
    if (!is_dirty(card)) continue;
    for (std::size_t offset = 0; offset < card_bytes; offset += cache_line_bytes) {
      __builtin_prefetch(start_of(card) + offset);
    }
  }
  for (std::size_t card = first_card, run_end = 0; card < end_card; card = run_end + 1) {
    for (run_end = card; run_end < end_card && is_dirty(run_end);) ++run_end;
    if (run_end != card) out = scan_cards(card, run_end, out);
  }
  return out;
}

std::uintptr_t* CardTable::scan_cards(std::size_t first_card, std::size_t end_card,
                                      std::uintptr_t* out) {
  // The card that straddles the limit stays dirty: promotion may be dirtying its upper part.
  const std::size_t whole_cards_end = std::min(end_card, card_of(scan_limit_));
  std::fill(&cards_[first_card], &cards_[whole_cards_end], 0);

  const GenerationBoundary generations = boundary();
  auto* const low = reinterpret_cast<Narrow*>(start_of(first_card));
  auto* const high = reinterpret_cast<Narrow*>(std::min(start_of(end_card), scan_limit_));
  for (Object* object = object_covering(first_card); object->first_slot() < high;
       object = Object::at(object->end())) {
    const std::span<Narrow> slots = object->slots();
    Narrow* const end = std::min(slots.data() + slots.size(), high);
    for (Narrow* slot = std::max(slots.data(), low); slot < end; ++slot) {
      *out = reinterpret_cast<std::uintptr_t>(slot);
      out += generations.is_young(*slot);
    }
  }
  return out;
}

std::size_t CardTable::resident_bytes() const {
  return cards_.resident_bytes() + starts_.resident_bytes() +
         scanning_.capacity() * sizeof(std::uint32_t);
}

}  // namespace gclab
