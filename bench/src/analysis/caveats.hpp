// Reasons to distrust the figures of some runs, as sentences.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

// That a simulation met a busy machine, or was left out and why. No sentence is repeated.
std::vector<std::string> simulation_caveats(std::span<const Run> runs);

// That, and what the reader of each log had to say.
std::vector<std::string> caveats_of(std::span<const Run> runs);

}  // namespace gclab
