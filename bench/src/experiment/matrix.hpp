// From an experiment's dimensions, as they are given on the command line, to its cells.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <gclab/bench/registry.hpp>

#include "analysis/configuration.hpp"
#include "experiment/job.hpp"
#include "run/request.hpp"

namespace gclab {

struct Variation {
  std::string name;  // of a workload's parameter or of a flag
  std::vector<std::string> values;

  bool is_parameter() const;
  std::string as_flag(const std::string& value) const;  // unless it is a parameter

  // Sets the parameter or appends the flag. Throws BadInput.
  void apply(const std::string& value, Target& target) const;
};

// Where a run stood in the experiment that it was printed from.
struct JobNumber {
  unsigned position = 0;
  unsigned repetition = 0;
};

// Each throws BadInput. A value given twice counts once, but a collector named twice is entered
// twice: "serial,serial" is "serial" and "serial#2".
std::vector<std::string> parse_contenders(const std::string& list);
std::vector<unsigned> parse_threads(const std::string& list);
std::vector<HeapSize> parse_heaps(const std::string& list);  // "256m" has bytes, "2x" a multiple
std::size_t parse_heap_bytes(const std::string& text);
double parse_timeout(const std::string& seconds);
Variation parse_variation(const std::string& text);   // "SurvivorRatio=2,8"
JobNumber parse_job_number(const std::string& text);  // "3.1"

// "serial" for "serial#2".
std::string collector_of(const std::string& contender);

inline constexpr std::size_t max_cells = 100'000;

// An empty dimension is left to the target's own flags and defaults.
struct Matrix {
  Target target;  // or `all`
  std::vector<std::string> contenders;
  std::vector<std::string> jvms;  // as Jvm takes them; the one on PATH if empty
  std::vector<unsigned> threads;
  SimulationRequest simulation;
  std::vector<HeapSize> heaps;
  std::vector<Variation> variations;
  std::optional<double> timeout;  // of each run, in seconds

  // Throws BadInput if the same thing is varied twice.
  void vary(const Variation& variation);
};

// The minimum heap of a job that sets no heap size.
using MinimumHeap = std::function<std::size_t(const Job&)>;

// The cells, each with repetition 0. Checks every name, parameter and flag before anything is run:
// it prints warnings, and throws BadInput. The minimum heap is asked for once for each workload and
// set of parameters, under the default collector.
std::vector<Job> plan_experiment(const Registry& registry, const Matrix& matrix,
                                 const MinimumHeap& minimum_heap);

}  // namespace gclab
