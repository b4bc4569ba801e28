// The write barrier: a small type that owns the whole store, and inlines into the program.
#pragma once

#include <concepts>
#include <span>

#include <gclab/heap/collector.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/remembered_set.hpp>

namespace gclab {

// Each mutator has its own instance.
template <class B>
concept WriteBarrier = std::constructible_from<B, Collector&> &&
    requires(B barrier, Collector& collector, Narrow* slot, Narrow value, std::span<Narrow> slots) {
  { B::suits(collector) } -> std::same_as<bool>;
  barrier.write(slot, value);
  barrier.written(slots);  // by a constructor or an array copy
  barrier.flush();         // the world has stopped, or the mutator is leaving
};

// Logs each store that makes an old slot refer to a young object. A full log drains into the
// collector's remembered set, whatever its kind, so this barrier suits every collector.
class SlotLogBarrier {
 public:
  static bool suits(Collector& /*collector*/) { return true; }

  explicit SlotLogBarrier(Collector& collector)
      : SlotLogBarrier(collector.remembered_set(), collector.codec()) {}

  void write(Narrow* slot, Narrow value) {
    *slot = value;
    if (boundary_.is_crossed_by(slot, value)) log_.push(slot);
  }
  void written(std::span<Narrow> slots) {
    if (boundary_.is_old(slots.data())) log_young(slots);
  }
  void flush() { log_.flush(); }

 private:
  // Without a remembered set, all of the heap counts as young and nothing is logged.
  SlotLogBarrier(RememberedSet* set, Codec codec)
      : boundary_(set ? set->boundary() : GenerationBoundary{codec, codec.base()}), log_(set) {}

  [[gnu::noinline]] void log_young(std::span<Narrow> slots) {
    for (Narrow& slot : slots) {
      if (boundary_.is_young(slot)) log_.push(&slot);
    }
  }

  GenerationBoundary boundary_;
  SlotBuffer log_;
};
static_assert(WriteBarrier<SlotLogBarrier>);

}  // namespace gclab
