// The classic remembered set: a byte for each 512-byte card of old, and the barrier that marks it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gclab/heap/barrier.hpp>
#include <gclab/heap/remembered_set.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// A scan parses the objects on each dirty card, so it must find the one that covers the card's
// start. Promotion notes only where each buffer begins; a scan walks from there and notes what it
// passes. So copying pays nothing for the table, and no stretch of old is walked twice.
class CardTable final : public RememberedSet {
 public:
  static constexpr std::size_t card_bytes = 512;

  // Dirties cards in two instructions.
  class Marker {
   public:
    Marker(std::uint8_t* cards, const std::byte* old_begin)
        : bias_(reinterpret_cast<std::uintptr_t>(cards) -
                reinterpret_cast<std::uintptr_t>(old_begin) / card_bytes) {}

    // Relaxed: cards are read only after a safepoint or the end of a collection.
    void dirty(const void* address) const {
      const std::uintptr_t card = bias_ + reinterpret_cast<std::uintptr_t>(address) / card_bytes;
      std::atomic_ref(*reinterpret_cast<std::uint8_t*>(card)).store(1, std::memory_order_relaxed);
    }

   private:
    std::uintptr_t bias_;
  };

  // `old` is all that old may grow to, and young begins at its end.
  CardTable(Codec codec, std::span<std::byte> old, PageOptions pages);

  Marker marker() const { return {cards_.data(), old_begin_}; }

  void add(std::span<Narrow* const> slots) override;
  bool contains(const Narrow* slot) const override { return is_dirty(card_of(slot)); }
  void clear() override;
  void note_objects(std::span<std::byte> range) override;
  std::size_t begin_scan(std::byte* old_top) override;
  std::uintptr_t* scan(std::size_t index, std::uintptr_t* out) override;
  std::size_t resident_bytes() const override;

 private:
  static constexpr std::size_t stripe_cards = stripe_bytes / card_bytes;

  std::size_t card_of(const void* address) const {
    return static_cast<std::size_t>(static_cast<const std::byte*>(address) - old_begin_) /
           card_bytes;
  }
  std::size_t cards_below(const std::byte* address) const {
    return card_of(address + card_bytes - 1);
  }
  std::byte* start_of(std::size_t card) const { return old_begin_ + card * card_bytes; }
  bool is_dirty(std::size_t card) const;
  void note_start(std::size_t first_card, std::size_t end_card, const std::byte* start);
  std::byte* noted_start(std::size_t card) const;
  Object* object_covering(std::size_t card);
  std::uintptr_t* scan_cards(std::size_t first_card, std::size_t end_card, std::uintptr_t* out);

  Codec codec_;
  std::byte* old_begin_;
  std::size_t card_count_;
  SideTable<std::uint8_t> cards_;
  SideTable<Narrow> starts_;  // for each card in use, an object at or below the card's start
  std::vector<std::uint32_t> scanning_;
  std::byte* scan_limit_ = nullptr;
};

// Marks a card only for an old-to-young store, which keeps mutators from sharing the cache lines
// of young cards and spares the scan cards that hold nothing.
class CardBarrier {
 public:
  static bool suits(Collector& collector) {
    return dynamic_cast<CardTable*>(collector.remembered_set()) != nullptr;
  }

  explicit CardBarrier(Collector& collector)
      : boundary_(collector.remembered_set()->boundary()),
        cards_(static_cast<CardTable*>(collector.remembered_set())->marker()) {}

  void write(Narrow* slot, Narrow value) {
    *slot = value;
    if (boundary_.is_crossed_by(slot, value)) cards_.dirty(slot);
  }
  void written(std::span<Narrow> slots) {
    if (boundary_.is_old(slots.data()) && !slots.empty()) dirty_all(slots);
  }
  void flush() {}
  StoreFilter filter() const { return StoreFilter::old_to_young(boundary_); }

 private:
  [[gnu::noinline]] void dirty_all(std::span<Narrow> slots) {
    constexpr std::size_t card_slots = CardTable::card_bytes / sizeof(Narrow);
    for (std::size_t i = 0; i < slots.size(); i += card_slots) cards_.dirty(&slots[i]);
    cards_.dirty(&slots.back());
  }

  GenerationBoundary boundary_;
  CardTable::Marker cards_;
};
static_assert(WriteBarrier<CardBarrier>);

}  // namespace gclab
