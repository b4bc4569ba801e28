// The remembered set behind the slot log: one bit for each slot of old. And its barrier.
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

// A slot logged any number of times takes one bit and is scanned once, in address order, with no
// old object parsed. Stripes that have a bit set are listed, so a clean old costs nothing.
class SlotSet final : public RememberedSet {
 public:
  // `old` is all that old may grow to, and young begins at its end.
  SlotSet(Codec codec, std::span<std::byte> old, PageOptions pages);

  void add(std::span<Narrow* const> slots) override;
  bool contains(const Narrow* slot) const override;
  void clear() override;
  std::size_t begin_scan(std::byte* old_top) override;
  std::uintptr_t* scan(std::size_t index, std::uintptr_t* out) override;
  std::size_t resident_bytes() const override;

 private:
  static constexpr std::size_t stripe_words = stripe_slots / 64;
  static constexpr std::size_t max_merged = 256;

  std::size_t index_of(const void* slot) const {
    return static_cast<std::size_t>(static_cast<const Narrow*>(slot) - first_slot_);
  }
  void add_merged(std::span<Narrow* const> slots);
  void list(std::size_t stripe);
  void take_listed_stripes();
  std::uint64_t take_word(std::size_t word);

  Narrow* first_slot_;
  SideTable<std::uint64_t> bits_;
  SideTable<bool> is_listed_;  // by stripe
  SideTable<std::uint32_t> listed_;
  std::vector<std::uint32_t> scanning_;
  std::size_t scan_limit_ = 0;  // the index of the first slot above old's top
  alignas(cache_line_bytes) std::atomic<std::size_t> listed_count_ = 0;
};

// What the default barrier does when the collector names none, without asking whether it has. A
// store of null then needs no barrier at all, which saves `graph` a tenth of its time.
class SlotLogBarrier : public OldToYoungLog {
 public:
  static bool suits(Collector& collector) { return collector.barrier().type == nullptr; }

  using OldToYoungLog::OldToYoungLog;

  void write(Narrow* slot, Narrow value) {
    *slot = value;
    stored(slot, value);
  }
};
static_assert(WriteBarrier<SlotLogBarrier>);

}  // namespace gclab
