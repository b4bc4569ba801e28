// From runs to the figures that are compared.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// The means over those of `runs[indexes]` that finished.
struct Measurements {
  std::map<Metric, Estimate> metrics;
  std::optional<double> mutator_wall_ms;  // the total less collection
  std::optional<double> mutator_cpu_ms;
  std::size_t typical_run = 0;
};

Measurements measure(std::span<const Run> runs, std::span<const std::size_t> indexes);

// To three significant figures, or as a whole number where it has more.
std::string format_number(double value);

// "0.62x (0.58 to 0.66)".
std::string format_ratio(const Estimate& ratio);

}  // namespace gclab
