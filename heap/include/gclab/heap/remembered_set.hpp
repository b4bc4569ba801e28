// The old-to-young references, which a young collection takes as roots.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/heap/object.hpp>

namespace gclab {

// Young lies above old, so each test is one comparison, which null fails too.
class GenerationBoundary {
 public:
  GenerationBoundary(Codec codec, const std::byte* young_begin)
      : young_begin_(young_begin), first_young_(codec.encode(young_begin)) {}

  const void* young_begin() const { return young_begin_; }
  Narrow first_young() const { return first_young_; }
  bool is_young(Narrow reference) const { return reference >= first_young_; }
  bool is_old(const void* address) const { return address < young_begin_; }
  [[gnu::always_inline]] bool is_crossed_by(const Narrow* slot, Narrow value) const {
    if (__builtin_constant_p(value) && value == 0) return false;  // spares a test of the slot
    return is_old(slot) && is_young(value);
  }

 private:
  const void* young_begin_;
  Narrow first_young_;
};

// Invariant: at a safepoint, the set contains every old slot that refers to a young object.
//
// A young collection scans the set in stripes of old, on any number of threads, and each stripe
// once. Scanning empties a stripe. Meanwhile slots may be added: those of a stripe already
// scanned, and those of objects promoted above `old_top`, which the scan leaves alone.
class RememberedSet {
 public:
  static constexpr std::size_t stripe_bytes = 16 * KB;
  static constexpr std::size_t stripe_slots = stripe_bytes / sizeof(Narrow);

  explicit RememberedSet(GenerationBoundary boundary) : boundary_(boundary) {}
  virtual ~RememberedSet() = default;

  GenerationBoundary boundary() const { return boundary_; }
  // In a stop, while the set is empty, and no higher than it was made with. Barriers follow.
  void move_boundary(GenerationBoundary boundary) { boundary_ = boundary; }

  virtual void add(std::span<Narrow* const> slots) = 0;  // from any thread
  virtual bool contains(const Narrow* slot) const = 0;
  virtual void clear() = 0;

  // Objects begin at `range`'s start and will tile it. Every part of old in use is announced so.
  virtual void note_objects(std::span<std::byte> /*range*/) {}

  // Returns the number of stripes to scan.
  virtual std::size_t begin_scan(std::byte* old_top) = 0;
  // Writes the address of each slot in the `index`th stripe that refers to a young object, and
  // returns the end of what it wrote: at most stripe_slots.
  virtual std::uintptr_t* scan(std::size_t index, std::uintptr_t* out) = 0;

  virtual std::size_t resident_bytes() const = 0;

 private:
  GenerationBoundary boundary_;
};

// A sequential store buffer: one thread's entries on their way to a sink, whose member `add` takes
// them a span at a time.
template <class Sink, auto add = &Sink::add, class Entry = Narrow*>
class StoreBuffer {
 public:
  explicit StoreBuffer(Sink* sink) : sink_(sink) {}  // which may be null if nothing is pushed

  const Sink* sink() const { return sink_; }
  void push(Entry entry) { push_if(true, entry); }
  // Without a branch, for a condition that holds at random.
  [[gnu::always_inline]] void push_if(bool is_wanted, Entry entry) {
    entries_[size_] = entry;
    size_ += is_wanted;
    if (size_ == entries_.size()) [[unlikely]]
      flush();
  }
  [[gnu::noinline]] void flush() {
    if (size_ != 0) (sink_->*add)({entries_.data(), size_});
    size_ = 0;
  }

 private:
  Sink* sink_;
  std::size_t size_ = 0;
  std::array<Entry, 256> entries_;
};

// For slots on their way into a remembered set.
class SlotBuffer : public StoreBuffer<RememberedSet> {
 public:
  using StoreBuffer::StoreBuffer;
};

}  // namespace gclab
