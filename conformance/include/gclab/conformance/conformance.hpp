// The conformance suite: what every collector must do, built in or not. It needs no test framework.
//
// Seeded random programs allocate, link, unlink, copy arrays, read weak references, fill the heap
// and collect, on one mutator or several, in tiny heaps under the verifier. They run under the
// collector's own barrier. Under a concurrent collector they also hold a cycle at each of its
// phases, and hide objects from it there. Four directed programs then come to each duty below,
// whatever the seed and the schedule. A plain shadow graph follows each step. After every pause:
//
// - what is reachable has the shadow's shape, identities and payloads;
// - no weak or soft reference has lost a referent that is reachable in a stronger way, and no soft
//   one has been cleared in a roomy heap, unless the request was maximal;
// - a requested full collection has cleared every weak reference that it may;
// - after a maximal one the soft ones are cleared too, a walk of the heap finds exactly the live
//   objects, and no space counts more than it has room for.
//
// A collector that has ever collected must not run out of memory below a quarter of its heap. One
// that has never moved an object may, for want of a hole, unless the object is small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include <gclab/collectors/registry.hpp>

namespace gclab::conformance {

struct Settings {
  std::uint64_t seed = 1;
  unsigned programs = 100;        // random ones; the directed ones always run
  std::string flags = {};         // JVM flags that override each program's own
  unsigned shrink_trials = 1000;  // the most programs to try in search of a smaller failure
};

// What the programs reached, so that a caller can tell a pass from an empty run.
struct Coverage {
  // What mutators did while a cycle was in one phase.
  struct Mutations {
    std::size_t allocations = 0;
    std::size_t stores = 0;
    std::size_t copies = 0;
    std::size_t weak_loads = 0;
  };

  std::size_t young_collections = 0;
  std::size_t full_collections = 0;
  std::size_t mixed_collections = 0;
  std::size_t cycle_pauses = 0;
  std::size_t promotion_failures = 0;
  std::size_t allocation_failures = 0;  // collections that no step asked for
  std::size_t heaps_filled = 0;
  std::size_t stalls = 0;
  std::size_t cleared_references = 0;
  std::size_t objects_compared = 0;
  std::map<std::string, std::size_t> pauses_by_name;
  std::map<std::string, Mutations, std::less<>> by_phase;  // by the names of cycle_phase()
};

struct Report {
  std::string failure;    // the fault and the shrunk program that shows it; empty on a pass
  unsigned programs = 0;  // random ones
  Coverage coverage;

  bool passed() const { return failure.empty(); }
};

// Stops at the first program that fails. Throws BadInput for an unknown collector or a bad flag.
Report check(const CollectorRegistry& registry, const std::string& collector,
             const Settings& settings = {});

// The totals, and the failure if there was one.
std::string describe(const Report& report);

}  // namespace gclab::conformance
