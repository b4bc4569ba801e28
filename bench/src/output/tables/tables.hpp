// An analysed experiment as text, as CSV and as JSON.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <span>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// Without `details`, an experiment over several workloads shows only the headline of each,
// and a table with a row for each cell has only the headline verdicts.
void print_tables(std::ostream& out, const Experiment& experiment, bool details);

// The part of those tables that is about the number of threads: measured, simulated and ideal.
void print_scaling(std::ostream& out, const Sweep& sweep);

// A row for each cell. docs/result-format.md lists the columns.
void write_csv(std::ostream& out, const Experiment& experiment);

// The same rows, as objects.
void write_cells_json(std::ostream& out, const Experiment& experiment);

// A row for each of the runs that were analysed.
void write_runs_csv(std::ostream& out, const Experiment& experiment, std::span<const Run> runs);

// A row for each of their pauses. `whole_run` gives the run at an index with its pauses, so that
// only one need be in memory.
void write_pauses_csv(std::ostream& out, const Experiment& experiment, std::span<const Run> runs,
                      const std::function<Run(std::size_t)>& whole_run);

}  // namespace gclab
