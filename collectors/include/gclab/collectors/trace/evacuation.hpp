// What a collector tells the Evacuator, and what it hears back.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/collectors/trace/plab.hpp>
#include <gclab/collectors/trace/references.hpp>
#include <gclab/collectors/work/task.hpp>

namespace gclab {

// The questions that the evacuator asks of a layout, with the answers of one that remembers nothing
// and moves all that it traces. A layout derives from this, adds is_traced(), and hides any other
// answer with its own. It is a small value, which workers copy into registers and use at once.
struct EvacuationDefaults {
  // Of a traced reference: whether its object moves. If not, reach() is told of it, and returns
  // true at most once for an object, if its slots are to be traced where it lies.
  static bool is_collected(Narrow /*object*/) { return true; }
  static bool reach(Narrow /*object*/) { return false; }
  static bool was_reached(Narrow /*object*/) { return true; }  // for weak references, at the end

  // Whether a collected object may go to the survivor destination. Alike throughout a granule.
  static bool may_survive(Narrow /*object*/) { return true; }

  // Whether a slot that now holds `target` must go to remember(). A root's lies outside the heap.
  // A slot whose target lies in the same buffer as itself may never be asked about.
  static bool may_remember(const Narrow* /*slot*/) { return false; }
  static bool must_remember(const Narrow* /*slot*/, Narrow /*target*/) { return false; }
  static void remember(std::span<Narrow* const> /*slots*/) {}

  // Pushes those slots of a stripe of remembered slots that hold traced references: at most
  // RememberedSet::stripe_slots, and none that is pushed in any other way.
  static Task* scan(std::size_t /*stripe*/, Task* top) { return top; }

  // After the trace: a collected object for which there was no room. It stays, with right slots.
  static void keep(Object* /*object*/) {}
};

template <class L>
concept EvacuationLayout = std::derived_from<L, EvacuationDefaults> && std::copy_constructible<L> &&
    requires(const L layout, Narrow reference) {
  { layout.is_traced(reference) } -> std::same_as<bool>;  // false for null
};

struct EvacuationPlan {
  Destination* survivor = nullptr;  // for objects under the threshold, which grow older by one
  Destination* old = nullptr;
  unsigned tenuring_threshold = 0;
  std::size_t promotion_allowance = Plab::unlimited;  // for each worker
  std::size_t remembered_stripes = 0;
  SoftReferences soft = SoftReferences::keep;
};

struct EvacuationResult {
  bool has_kept_objects = false;
  bool survivor_overflowed = false;  // an object under the threshold did not fit there
  std::array<std::size_t, max_age + 1> bytes_by_age = {};  // of the survivors
};

}  // namespace gclab
