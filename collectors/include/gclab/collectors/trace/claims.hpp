// How a worker makes sure that it alone copies an object.
//
// The usual way is a compare-and-swap on the header, which takes longer than copying a small
// object. A worker that streams through neighbouring objects leases their whole granule instead,
// and claims them with plain stores. The two ways must not meet in one granule:
//
//   vacant <-> leased     one worker, plain stores; for one batch at most
//   vacant  -> contested  any workers, compare-and-swap; for the rest of the evacuation
//
// A worker holds at most one lease, and none while it waits for one, so there is no deadlock.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/heap/object.hpp>

namespace gclab {

class Granules {
 public:
  enum class State : std::uint8_t { vacant, leased, contested };
  static constexpr Narrow words = granule_words;

  static bool is_same(Narrow one, Narrow other) { return (one ^ other) < words; }

  explicit Granules(std::size_t heap_words, bool grants_leases = true)
      : states_(divide_up(heap_words, words)), grants_leases_(grants_leases) {}

  // Waits out any lease, and then moves the granule to `wanted` unless it is contested. Returns
  // its state.
  State enter(Narrow reference, State wanted);
  // Release pairs with the acquires here and in enter(): the next worker sees the lessee's claims.
  void end_lease(Narrow reference) {
    state_of(reference).store(State::vacant, std::memory_order_release);
  }
  bool is_contested(Narrow reference) {
    return state_of(reference).load(std::memory_order_acquire) == State::contested;
  }

  void reset();  // between evacuations

 private:
  std::atomic_ref<State> state_of(Narrow reference) {
    return std::atomic_ref(states_[reference / words]);
  }

  std::vector<State> states_;
  const bool grants_leases_;  // if not, asking for one makes the granule contested
  std::atomic<bool> any_contested_ = false;
};

// In each of the three ways, load() reads an object's header, and claim() then replaces the header
// `seen`. If a rival was first, it fails and updates `seen`.

// For a worker that has all the work.
struct SoloClaims {
  explicit SoloClaims(Granules& /*granules*/) {}

  static Header load(Object* object, Narrow /*reference*/) { return object->header(); }
  static bool claim(Object* object, Header& /*seen*/, Header claimed) {
    object->set_header(claimed);
    return true;
  }
  static bool is_exclusive() { return true; }
  static void let_go() {}
};

// Relaxed: a rival takes only the copy's address from the header and never reads the copy, which
// the winner has yet to write. The end of the trace publishes it.
class AtomicClaims {
 public:
  explicit AtomicClaims(Granules& granules) : granules_(granules) {}

  Header load(Object* object, Narrow reference) {
    if (!granules_.is_contested(reference)) [[unlikely]]
      granules_.enter(reference, Granules::State::contested);
    return peek(object);
  }
  static Header peek(Object* object) {
    return Header{std::atomic_ref(object->header_bits).load(std::memory_order_relaxed)};
  }
  static bool claim(Object* object, Header& seen, Header claimed) {
    std::uint64_t bits = seen.bits();
    if (std::atomic_ref(object->header_bits)
            .compare_exchange_strong(bits, claimed.bits(), std::memory_order_relaxed))
      return true;
    seen = Header{bits};
    return false;
  }
  static void let_go() {}

 private:
  Granules& granules_;
};

class LeasedClaims {
 public:
  explicit LeasedClaims(Granules& granules) : granules_(granules) {}

  Header load(Object* object, Narrow reference) {
    if (!Granules::is_same(reference, entered_at_)) [[unlikely]] {
      let_go();
      has_lease_ = granules_.enter(reference, Granules::State::leased) == Granules::State::leased;
      entered_at_ = reference;
    }
    return AtomicClaims::peek(object);
  }
  bool claim(Object* object, Header& seen, Header claimed) const {
    if (has_lease_) [[likely]]
      return SoloClaims::claim(object, seen, claimed);
    return AtomicClaims::claim(object, seen, claimed);
  }
  // Whether plain stores claim any object in the granule of the last one loaded.
  bool is_exclusive() const { return has_lease_; }
  // Must come before anything slow, and before the end.
  void let_go() {
    if (has_lease_) granules_.end_lease(entered_at_);
    has_lease_ = false;
    entered_at_ = 0;  // whose granule holds no object
  }

 private:
  Granules& granules_;
  Narrow entered_at_ = 0;
  bool has_lease_ = false;
};

}  // namespace gclab
