// From runs to the figures that are compared.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// Each metric that the run tells by itself, whether it finished or not.
std::map<Metric, double> figures_of(const Run& run);

// The means over those of `runs[indexes]` that finished.
struct Measurements {
  std::map<Metric, Estimate> metrics;
  std::map<std::string, MeanGauge> gauges;
  double mutator_wall_ms = 0;  // the total less collection, or 0 if unknown
  double mutator_cpu_ms = 0;
  std::size_t typical_run = 0;
};

Measurements measure(std::span<const Run> runs, std::span<const std::size_t> indexes);

// The values that a figure of this unit can take. A multiple is an overhead.
Interval range_of(Unit unit);

// To three significant figures, or as a whole number where it has more.
std::string format_number(double value);

// "0.62x (0.58 to 0.66)".
std::string format_ratio(const Estimate& ratio);

}  // namespace gclab
