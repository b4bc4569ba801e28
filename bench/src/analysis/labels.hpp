// Names that say what sets things apart, and leave out what they share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>

#include "analysis/configuration.hpp"

namespace gclab {

// Sets the `contender` and `label` of each cell, from the group at the same index.
void name_cells(std::span<Cell> cells, std::span<const Repetitions> groups);

// The workload, with the parameters that were asked for or in which `others` differ from it.
std::string title_of(const Run& run, std::span<const Work> others);

// Why runs of a cell failed, or nothing.
std::string describe_failures(std::span<const Run> runs, std::span<const std::size_t> indexes);

}  // namespace gclab
