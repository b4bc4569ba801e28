// What follows from cells that have been measured.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// Fills in the ratios and the verdicts. A cell with a failed run takes no part: the runs that it
// did finish are not a fair sample.
void judge(Comparison& comparison);

std::vector<std::string> find_crossovers(std::span<const Comparison> by_growing_heap);

// Only among means over the same workloads.
std::vector<std::string> find_crossovers(std::span<const SuiteMean> by_growing_heap);

std::vector<SpeedUp> find_speed_ups(const Sweep& sweep, unsigned cores);

std::vector<SuiteMean> find_suite_means(std::span<const Sweep> sweeps);

}  // namespace gclab
