// All that the page's scripts show, which compute nothing but layout.
//
//   views   the tables to choose from: a comparison, a suite's means, or runs side by side
//   sweeps  a workload's views by heap size, and its speed-ups
//   runs    the typical run of each row, in detail
#pragma once

#include <span>
#include <string>

#include <gclab/bench/run.hpp>

#include "output/report/run_data.hpp"

namespace gclab::report {

// Throws BadInput if there are no runs.
Json page_data(std::span<const Run> runs, std::span<const std::string> notes);

}  // namespace gclab::report
