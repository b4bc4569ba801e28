// A run as Chrome trace-event JSON, for Perfetto: a track for the collections and their phases,
// one for each worker and each mutator, and a counter for each space.
#pragma once

#include <iosfwd>

#include <gclab/bench/run.hpp>

namespace gclab {

void write_trace(std::ostream& out, const Run& run);

}  // namespace gclab
