// From an experiment's dimensions to its cells.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <gclab/bench/registry.hpp>

#include "experiment/axes.hpp"
#include "experiment/job.hpp"

namespace gclab {

inline constexpr std::size_t max_cells = 100'000;

// An empty dimension is left to the target's own flags and defaults.
struct Matrix {
  Target target;  // or `all`
  std::vector<std::string> contenders;
  std::vector<std::string> jvms;  // as Jvm takes them; the one on PATH if empty
  std::vector<unsigned> threads;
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
