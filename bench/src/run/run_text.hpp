// A run in a few lines, for a terminal.
#pragma once

#include <string>

#include <gclab/bench/run.hpp>

namespace gclab {

std::string run_text(const Run& run);

}  // namespace gclab
