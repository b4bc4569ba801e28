// The smallest heap in which a workload finishes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "experiment/job.hpp"

namespace gclab {

// The least multiple of 2 MB that `fits`, found by doubling from `guess` and then bisecting; or
// nothing if `limit` does not fit. It fits, and 2 MB less does not.
std::optional<std::size_t> bisect_heap(std::size_t guess, std::size_t limit,
                                       const std::function<bool(std::size_t)>& fits);

// Runs the job in heaps of fixed size. One that times out does not fit. Shows each try on a
// terminal. Throws OutOfMemory if the machine has no heap that is large enough.
std::size_t find_minimum_heap(Job job);

}  // namespace gclab
