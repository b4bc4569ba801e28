// One comparison as tables for a terminal.
#pragma once

#include <iosfwd>
#include <span>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// For one or two cells: a column for each and a row for each metric, with its ratio and verdict.
void print_side_by_side(std::ostream& out, const Comparison& comparison);

// For any number: a row for each cell, then the verdicts, then with `details` the other metrics.
void print_in_rows(std::ostream& out, const Comparison& comparison, bool details);

void print_verdicts(std::ostream& out, std::span<const Verdict> verdicts);

}  // namespace gclab
