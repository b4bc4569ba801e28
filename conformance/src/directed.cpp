// Programs that are written out, one for each duty of a collector. Whether a random program comes
// to a duty is chance, and with several mutators it also depends on the schedule. These have one
// mutator and one GC thread, and hold their cycles, so they come to it in every run.
#include <utility>

#include "program.hpp"

namespace gclab::conformance {
namespace {

using Steps = std::vector<Step>;

Steps keep_a_graph() {
  using enum Step::Operation;
  return {{.operation = make_longs, .a = 0, .x = 5},
          {.operation = make_bytes, .a = 1, .x = 5},
          {.operation = make_cluster, .a = 2, .b = 0, .x = 100},
          {.operation = collect_young},
          {.operation = collect_full},
          {.operation = make_node, .a = 3},
          {.operation = link, .a = 2, .b = 3},  // now only an old object holds a young one
          {.operation = drop, .a = 3},
          {.operation = collect_young}};
}

// Object 0 stays strongly reachable, 1 becomes softly reachable, and 2 weakly.
Steps clear_references() {
  using enum Step::Operation;
  return {{.operation = make_node, .a = 0},
          {.operation = make_node, .a = 1},
          {.operation = make_node, .a = 2},
          {.operation = make_weak, .a = 3, .b = 0},
          {.operation = make_soft, .a = 4, .b = 0},
          {.operation = make_weak, .a = 5, .b = 1},
          {.operation = make_soft, .a = 1, .b = 1},
          {.operation = make_weak, .a = 2, .b = 2},
          {.operation = collect_young},
          {.operation = collect_full},
          {.operation = collect_maximal}};
}

// Running out of memory is held against a collector only once it has collected.
Steps run_short_of_memory() {
  using enum Step::Operation;
  return {{.operation = make_node},
          {.operation = collect_full},
          {.operation = churn},
          {.operation = fill},
          {.operation = churn}};
}

// In every way at the start of a cycle, and then in each of the ways to lose the old reference in
// every later phase.
Steps hide_from_cycles() {
  Steps steps;
  for (unsigned phase = 0; phase < hiding_phases; ++phase) {
    for (unsigned way = 0; way < (phase == 0 ? hiding_ways : 3); ++way)
      steps.push_back(
          {.operation = Step::Operation::hide, .x = 2 * phase + 1, .y = hiding_ways + way});
  }
  return steps;
}

}  // namespace

std::vector<std::pair<const char*, Program>> directed_programs() {
  const auto alone = [](Steps steps) {
    return Program{{"-Xms2m -Xmx4m -XX:ParallelGCThreads=1"}, 1, std::move(steps), true};
  };
  return {{"graph", alone(keep_a_graph())},
          {"references", alone(clear_references())},
          {"pressure", alone(run_short_of_memory())},
          {"hiding", alone(hide_from_cycles())}};
}

}  // namespace gclab::conformance
