// What barriers and traces ask of a heap of regions, as one byte of a table. And its write barrier.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <gclab/collectors/layout/region_slot_set.hpp>
#include <gclab/heap/barrier.hpp>

namespace gclab {

class Marker;
class ShadeBuffer;

// Invariant: at a safepoint, each slot of a source that refers into a tracked region is remembered,
// unless both are the same region, or the remembered set is being rebuilt.
enum class RegionState : std::uint8_t {
  none = 0,  // the page of null

  source = 1 << 0,
  tracked = 1 << 1,
  collected = 1 << 2,  // by the pause under way
  young = 1 << 3,
  wanted = 1 << 4,  // the next pause needs the slots that refer into it

  free = tracked,  // see RegionStates::of_copy()
  old = source,
  candidate = source | tracked,
  watched = source | tracked | wanted,  // a humongous object that a young pause might free
  survivor = tracked | young,
  eden = tracked | young | wanted,
  collected_young = tracked | young | wanted | collected,
  collected_old = tracked | wanted | collected,
};

constexpr bool has(RegionState state, RegionState bit) {
  return (static_cast<unsigned>(state) & static_cast<unsigned>(bit)) != 0;
}

// A view of the table. It has an entry for each megabyte, the smallest region, so its shifts are
// constants. An entry changes only in a stop, or while nothing refers into its region.
class RegionStates {
 public:
  static constexpr std::size_t entry_bytes = 1 * MB;

  RegionStates(Codec codec, const RegionState* table)
      : table_(table),
        biased_(reinterpret_cast<std::uintptr_t>(table) -
                reinterpret_cast<std::uintptr_t>(codec.base()) / entry_bytes) {}

  RegionState of(Narrow reference) const { return table_[reference / entry_words]; }
  // Of a copy that another worker may have made in a region that it has just taken. Relaxed: to see
  // that region as still free is to see it as tracked, which at worst remembers a slot in vain.
  RegionState of_copy(Narrow reference) const {
    return std::atomic_ref(const_cast<RegionState&>(table_[reference / entry_words]))
        .load(std::memory_order_relaxed);
  }
  RegionState at(const void* in_heap) const {
    return *reinterpret_cast<const RegionState*>(
        biased_ + reinterpret_cast<std::uintptr_t>(in_heap) / entry_bytes);
  }

 private:
  static constexpr std::size_t entry_words = entry_bytes / word_bytes;

  const RegionState* table_;
  std::uintptr_t biased_;
};

// A collector whose mutators run a RegionBarrier.
class RegionCollector : public Collector {
 public:
  struct BarrierParts {
    RegionStates states;
    RegionSlotSet& remembered;
    Marker& marker;
  };
  // It changes only in a stop.
  enum class Background : std::uint8_t { idle, reading, marking };

  virtual BarrierParts barrier_parts() = 0;
  virtual Background background() const = 0;
};

// Before a store it logs the old value for a snapshot marker, and after it the slot for the
// remembered set. Eden needs neither: its objects are newer than any snapshot, and every pause
// collects them.
class RegionBarrier {
 public:
  explicit RegionBarrier(Collector& collector);
  ~RegionBarrier();

  [[gnu::always_inline]] void write(Narrow* slot, Narrow value) {
    const RegionState home = states_.at(slot);
    if (home == RegionState::eden) [[likely]] {
      *slot = value;
      return;
    }
    if (is_marking()) [[unlikely]]
      shade(*slot);
    std::atomic_ref(*slot).store(value, std::memory_order_release);  // see store_beside_marker()
    if (__builtin_constant_p(value) && value == 0) return;
    if (has(home, RegionState::source)) remember_if_tracked(slot, value);
  }
  [[gnu::always_inline]] void copy(Narrow* to, const Narrow* from, std::size_t count) {
    if (count == 0) return;  // `to` may then lie past its region
    if (states_.at(to) != RegionState::eden) return copy_slowly(to, from, count);
    move_slots(to, from, count);
  }
  void written(std::span<Narrow> slots);
  void weak_loaded(Narrow referent) {
    if (is_marking()) shade(referent);
  }
  void flush();
  void resume() { background_ = collector_.background(); }

 private:
  using Background = RegionCollector::Background;

  bool is_marking() const { return background_ == Background::marking; }
  void shade(Narrow reference);
  void copy_slowly(Narrow* to, const Narrow* from, std::size_t count);

  // Without a branch, since targets are tracked or not at random.
  [[gnu::always_inline]] void remember_if_tracked(Narrow* slot, Narrow value) {
    log_.push_if(has(states_.of(value), RegionState::tracked), slot);
  }

  RegionCollector& collector_;
  const RegionStates states_;
  Background background_;
  std::unique_ptr<ShadeBuffer> overwritten_;
  StoreBuffer<RegionSlotSet> log_;
};
static_assert(WriteBarrier<RegionBarrier>);

}  // namespace gclab
