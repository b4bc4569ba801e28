// The write barrier: a small type that owns the whole store, and inlines into the program.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <typeinfo>

#include <gclab/heap/collector.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/remembered_set.hpp>
#include <gclab/heap/small_moves.hpp>

namespace gclab {

// Each mutator has its own instance. A barrier may also have any of these, at no cost if not:
//
// - void copy(Narrow* to, const Narrow* from, std::size_t count), for memmove and written().
// - void weak_loaded(Narrow referent): a weak or soft reference was read, and was not null.
// - void created(Object* object): wherever it lies, once its header is set.
// - void resume(): a stop is ending, and may have changed the collector's state.
// - StoreFilter filter() const: the only stores that it needs to see until the next stop.
// - static bool suits(Collector&), for a collector that requires no particular barrier.
template <class B>
concept WriteBarrier = std::constructible_from<B, Collector&> &&
    requires(B barrier, Narrow* slot, Narrow value, std::span<Narrow> slots) {
  barrier.write(slot, value);
  barrier.written(slots);  // by an array copy, or by a constructor outside the TLAB
  barrier.flush();         // the world has stopped, or the mutator is leaving
};

// Every store, unless it is narrowed.
struct StoreFilter {
  std::uintptr_t slots_below = std::numeric_limits<std::uintptr_t>::max();
  Narrow values_from = 0;

  static StoreFilter none() { return {0, 1}; }
  static StoreFilter old_to_young(GenerationBoundary boundary) {
    return {reinterpret_cast<std::uintptr_t>(boundary.young_begin()), boundary.first_young()};
  }

  bool covers(const Narrow* slot) const {
    return reinterpret_cast<std::uintptr_t>(slot) < slots_below;
  }
  [[gnu::always_inline]] bool selects(const Narrow* slot, Narrow value) const {
    if (__builtin_constant_p(value) && value == 0) return values_from == 0 && covers(slot);
    return covers(slot) && value >= values_from;
  }
};

// Each calls an optional hook, or does what its absence means.
namespace hooks {

template <class B>
[[gnu::always_inline]] inline void copy(B& barrier, Narrow* to, const Narrow* from,
                                        std::size_t count) {
  if constexpr (requires { barrier.copy(to, from, count); }) {
    barrier.copy(to, from, count);
  } else {
    move_slots(to, from, count);
    barrier.written({to, count});
  }
}
template <class B>
void weak_loaded(B& barrier, [[maybe_unused]] Narrow referent) {
  if constexpr (requires { barrier.weak_loaded(referent); }) barrier.weak_loaded(referent);
}
template <class B>
concept HearsOfNewObjects = requires(B barrier, Object* object) {
  barrier.created(object);
};
template <class B>
[[gnu::always_inline]] inline void created(B& barrier, [[maybe_unused]] Object* object) {
  if constexpr (HearsOfNewObjects<B>) barrier.created(object);
}
template <class B>
void resume(B& barrier) {
  if constexpr (requires { barrier.resume(); }) barrier.resume();
}
template <class B>
StoreFilter filter(const B& barrier) {
  if constexpr (requires { barrier.filter(); }) return barrier.filter();
  return {};
}

}  // namespace hooks

// A barrier behind virtual calls, for a program that was not compiled for it.
class AnyBarrier {
 public:
  virtual ~AnyBarrier() = default;
  virtual void write(Narrow* slot, Narrow value) = 0;
  virtual void written(std::span<Narrow> slots) = 0;
  virtual void copy(Narrow* to, const Narrow* from, std::size_t count) = 0;
  virtual void weak_loaded(Narrow referent) = 0;
  virtual void created(Object* object) = 0;
  virtual void flush() = 0;
  virtual void resume() = 0;
  virtual StoreFilter filter() const = 0;
};

// For Collector::barrier().
template <WriteBarrier B>
BarrierChoice barrier_of(bool is_required = true) {
  struct Erased final : AnyBarrier {
    explicit Erased(Collector& collector) : barrier(collector) {}
    void write(Narrow* slot, Narrow value) override { barrier.write(slot, value); }
    void written(std::span<Narrow> slots) override { barrier.written(slots); }
    void copy(Narrow* to, const Narrow* from, std::size_t count) override {
      hooks::copy(barrier, to, from, count);
    }
    void weak_loaded(Narrow referent) override { hooks::weak_loaded(barrier, referent); }
    void created(Object* object) override { hooks::created(barrier, object); }
    void flush() override { barrier.flush(); }
    void resume() override { hooks::resume(barrier); }
    StoreFilter filter() const override { return hooks::filter(barrier); }
    B barrier;
  };
  const auto make = [](Collector& collector) -> std::unique_ptr<AnyBarrier> {
    return std::make_unique<Erased>(collector);
  };
  return {&typeid(B), make, hooks::HearsOfNewObjects<B>, is_required};
}

// The part of a barrier that feeds the collector's remembered set. It stores nothing itself.
// Without a remembered set, all of the heap counts as young and nothing is logged.
class OldToYoungLog {
 public:
  explicit OldToYoungLog(Collector& collector);

  GenerationBoundary boundary() const { return boundary_; }

  void push(Narrow* slot) { slots_.push(slot); }  // which is known to refer from old to young
  [[gnu::always_inline]] void stored(Narrow* slot, Narrow value) {
    if (boundary_.is_crossed_by(slot, value)) push(slot);
  }
  void written(std::span<Narrow> slots) {
    if (boundary_.is_old(slots.data())) push_young(slots);
  }
  void flush() { slots_.flush(); }
  void resume();  // follows a boundary that has moved
  // While a marker reads old, every store there must be atomic, even one of null.
  StoreFilter filter(bool is_marking = false) const;

 private:
  void push_young(std::span<Narrow> slots);

  GenerationBoundary boundary_;
  SlotBuffer slots_;
};

// The barrier of Mutator<>, which is right under every collector. It filters stores inline. Those
// that pass go to the barrier that the collector names, by a virtual call. If it names none, they
// are the old-to-young ones, and are logged for its remembered set.
class DefaultBarrier {
 public:
  explicit DefaultBarrier(Collector& collector);

  [[gnu::always_inline]] void write(Narrow* slot, Narrow value) {
    if (!filter_.selects(slot, value)) {
      *slot = value;
    } else if (named_ == nullptr) [[likely]] {
      *slot = value;
      log_.push(slot);
    } else {
      named_->write(slot, value);
    }
  }
  void written(std::span<Narrow> slots);
  [[gnu::always_inline]] void copy(Narrow* to, const Narrow* from, std::size_t count) {
    if (filter_.covers(to)) return copy_slowly(to, from, count);
    move_slots(to, from, count);
  }
  void weak_loaded(Narrow referent) {
    if (named_) named_->weak_loaded(referent);
  }
  void flush();
  void resume();

  // Asking at each allocation would slow every program, so a mutator whose named barrier wants to
  // hear of new objects makes them all on its slow path.
  void created_slowly(Object* object) {
    if (named_) named_->created(object);
  }

 private:
  void renew_filter() { filter_ = named_ ? named_->filter() : log_.filter(); }
  void copy_slowly(Narrow* to, const Narrow* from, std::size_t count);

  StoreFilter filter_;
  std::unique_ptr<AnyBarrier> named_;
  OldToYoungLog log_;
};
static_assert(WriteBarrier<DefaultBarrier>);

// Whether a program that is compiled for B may run under the collector.
template <WriteBarrier B>
bool barrier_suits(Collector& collector) {
  const BarrierChoice named = collector.barrier();
  if (std::same_as<B, DefaultBarrier> || (named.type && *named.type == typeid(B))) return true;
  if constexpr (requires { B::suits(collector); }) return !named.is_required && B::suits(collector);
  return false;
}

}  // namespace gclab
