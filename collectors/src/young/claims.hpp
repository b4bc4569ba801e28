// How a worker makes sure that it alone copies an object.
#pragma once

#include <atomic>

#include <gclab/heap/object.hpp>

namespace gclab {

// claim() replaces the header `seen`. If a rival was first, it fails and updates `seen`.

struct SoloClaims {
  static Header load(Object* object, Narrow /*reference*/) { return object->header(); }
  static bool claim(Object* object, Header& /*seen*/, Header claimed) {
    object->set_header(claimed);
    return true;
  }
};

// Relaxed: a rival takes only the copy's address from the header and never reads the copy, which
// the winner has yet to write. The end of the trace publishes it.
struct AtomicClaims {
  static Header load(Object* object, Narrow /*reference*/) {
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
};

}  // namespace gclab
