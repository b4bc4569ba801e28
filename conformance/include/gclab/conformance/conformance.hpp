// The conformance suite: what every collector must do, built in or not. It needs no test framework.
//
// Seeded random programs allocate, link, unlink, copy arrays and collect, on one mutator or
// several, in tiny heaps under the verifier. A plain shadow graph follows each step. After every
// collection:
//
// - what is reachable has the shadow's shape, identities and payloads;
// - no weak or soft reference has lost a referent that is reachable in a stronger way, and no soft
//   one has been cleared in a roomy heap, unless the request was maximal;
// - a requested full collection has cleared every weak reference that it may;
// - a maximal one has cleared the soft ones too, and has left exactly the live bytes.
//
// A collector that has ever collected must not run out of memory below a quarter of its heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <gclab/collectors/registry.hpp>

namespace gclab::conformance {

struct Settings {
  std::uint64_t seed = 1;
  unsigned programs = 100;
  std::string flags = {};         // JVM flags that override each program's own
  unsigned shrink_trials = 1000;  // the most programs to try in search of a smaller failure
};

// What the programs reached, so that a caller can tell a pass from an empty run.
struct Coverage {
  std::size_t young_collections = 0;
  std::size_t full_collections = 0;
  std::size_t promotion_failures = 0;
  std::size_t cleared_references = 0;
  std::size_t objects_compared = 0;
};

struct Report {
  std::string failure;  // the fault and the shrunk program that shows it; empty on a pass
  unsigned programs = 0;
  Coverage coverage;

  bool passed() const { return failure.empty(); }
};

// Stops at the first program that fails. Throws BadInput for an unknown collector or a bad flag.
Report check(const CollectorRegistry& registry, const std::string& collector,
             const Settings& settings = {});

// A line of totals, and the failure if there was one.
std::string describe(const Report& report);

}  // namespace gclab::conformance
