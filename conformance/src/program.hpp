// A test program: plain data, so that it can be generated, shrunk and printed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace gclab::conformance {

inline constexpr unsigned register_count = 8;

// A `hide` with an odd x waits for phase x / 2, and its y chooses a way. It then lets the cycle
// end, unless y / hiding_ways is a multiple of 4.
inline constexpr unsigned hiding_phases = 8;
inline constexpr unsigned hiding_ways = 24;

// Works on the registers `a` and `b`, which all mutators share. Indices wrap round, and a step that
// does not suit its operands does nothing, so every sequence of steps is a program.
struct Step {
  enum class Operation : std::uint8_t {
    drop,        // a = null
    make_node,   // a = an instance of the xth type
    make_bytes,  // a = an array, whose length x and y choose
    make_longs,
    make_refs,
    make_weak,  // a = a reference to b
    make_soft,
    make_cluster,  // a = an array of nodes that refer to each other and to b
    link,          // a[x] = b
    unlink,        // a[x] = null
    load,          // a = b[x]
    copy,          // some of b, from x on, to a at y
    rewrite,       // gives a another payload
    litter,        // allocates garbage
    collect_young,
    collect_full,
    collect_maximal,
    churn,          // allocates enough garbage to need a collection
    fill,           // keeps objects alive until memory runs out, and drops them
    begin_cycle,    // these three do nothing under a collector that has no cycles
    advance_cycle,  // by one step, or to its next phase
    hide,           // a = an object that was hidden from a cycle in its xth phase, in the yth way
  };

  Operation operation;
  unsigned a = 0;
  unsigned b = 0;
  unsigned x = 0;
  unsigned y = 0;
};

struct Program {
  std::vector<std::string> flags;
  unsigned mutators;  // step i runs on mutator i % mutators
  std::vector<Step> steps;
  bool holds_cycles = false;  // so that only its steps advance them
};

std::string describe(const Program& program);

// With their names.
std::vector<std::pair<const char*, Program>> directed_programs();

// Returns the fault that a program shows, or "".
using Trial = std::function<std::string(const Program&)>;

// These try a program, or that of a seed. They return "", or the fault of the smallest failing
// program that shrinking finds, with that program.
std::string try_and_shrink(const Program& program, unsigned shrink_trials, const Trial& trial);
std::string try_and_shrink(std::uint64_t seed, unsigned shrink_trials, const Trial& trial);

}  // namespace gclab::conformance
