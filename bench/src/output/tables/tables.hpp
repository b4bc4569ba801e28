// An analysed experiment as text, as CSV and as JSON.
#pragma once

#include <iosfwd>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// Without `details`, an experiment over several workloads shows only the headline of each,
// and a table with a row for each cell has only the headline verdicts.
void print_tables(std::ostream& out, const Experiment& experiment, bool details);

// A row for each cell. docs/result-format.md lists the columns.
void write_csv(std::ostream& out, const Experiment& experiment);

// The same rows, as objects.
void write_cells_json(std::ostream& out, const Experiment& experiment);

}  // namespace gclab
