// What the page shows of one run.
#pragma once

#include <cstddef>

#include <gclab/bench/run.hpp>

#include "output/report/json.hpp"

namespace gclab::report {

// Its curves, phase totals and findings are of all its pauses. Of the pauses themselves it holds
// as many as fit in `pause_budget_bytes`, and the longest always.
Json run_data(const Run& run, std::size_t pause_budget_bytes);

}  // namespace gclab::report
