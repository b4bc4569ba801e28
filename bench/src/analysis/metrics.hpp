// From runs to the figures that are compared, and what follows from those.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/run.hpp>

namespace gclab {

// Each metric that the run tells by itself, whether it finished or not.
std::map<Metric, double> figures_of(const Run& run);

// A cell without a name, with the means over those of `runs[indexes]` that finished.
struct Measurements : Cell {
  double mutator_wall_ms = 0;  // the total less collection, or 0 if unknown
  double mutator_cpu_ms = 0;
};

Measurements measure(std::span<const Run> runs, std::span<const std::size_t> indexes);

// The values that a figure of this unit can take. A multiple is an overhead.
Interval range_of(Unit unit);

// To three significant figures, or as a whole number where it has more.
std::string format_number(double value);

// "0.62x (0.58 to 0.66)".
std::string format_ratio(const Estimate& ratio);

// Fills in the ratios, the verdicts and the reasons. A cell with a failed run takes no part: the
// runs that it did finish are not a fair sample.
void judge(Comparison& comparison);

std::vector<std::string> find_crossovers(std::span<const Comparison> by_growing_heap);

// Only among means over the same workloads.
std::vector<std::string> find_crossovers(std::span<const SuiteMean> by_growing_heap);

std::vector<Simulation> find_simulations(const Sweep& sweep, std::span<const Run> runs);

// The sweep has its simulations.
std::vector<SpeedUp> find_speed_ups(const Sweep& sweep, unsigned cores);

std::vector<SuiteMean> find_suite_means(std::span<const Sweep> sweeps);

struct BaselineCheck {
  std::size_t cells_compared = 0;
  std::vector<std::string> regressions;  // sentences
  std::vector<std::string> notes;        // on cells that could not be compared, or not exactly
};

// A regression is a cell that has begun to fail, or whose total pause, longest pause or run time
// has grown by more than `tolerance` (0.05 is 5%). Holm's method keeps the chance of any false
// alarm under 5%, however many cells there are.
BaselineCheck check_baseline(std::span<const Run> runs, std::span<const Run> baseline,
                             double tolerance);

}  // namespace gclab
