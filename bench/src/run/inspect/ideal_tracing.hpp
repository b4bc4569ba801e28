// How far the live graph's shape lets tracing scale, after Barabash and Petrank's idealised trace
// utilisation. In a step each of p workers takes one ready object or array slice, oldest first, and
// whatever it is the first to reach is ready in the next step. Nothing else costs anything.
#pragma once

#include <vector>

#include <gclab/bench/run.hpp>
#include <gclab/heap/heap_view.hpp>

namespace gclab {

// For 1 to 256 workers. Empty if nothing is alive.
std::vector<PredictedSpeedUp> predict_speed_up(const HeapView& heap);

}  // namespace gclab
