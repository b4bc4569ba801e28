// A run in a few lines, for a terminal.
#pragma once

#include <string>

#include <gclab/bench/run.hpp>

namespace gclab {

std::string run_text(const Run& run);

// What an engineer first asks of a JVM's log. The run must have its pauses.
std::string log_text(const Run& run);

}  // namespace gclab
