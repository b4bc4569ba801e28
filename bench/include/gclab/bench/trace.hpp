// A run as Chrome trace-event JSON, for Perfetto. docs/reports.md lists its tracks and counters.
#pragma once

#include <iosfwd>

#include <gclab/bench/run.hpp>

namespace gclab {

void write_trace(std::ostream& out, const Run& run);

}  // namespace gclab
