// Whether today's runs are significantly worse than stored ones.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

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
