// What this process may use of the machine.
#pragma once

#include <cstddef>

namespace gclab {

// The CPUs in the affinity mask, or the cgroup's CPU quota if that is less.
unsigned available_cpus();

// Physical memory, or the cgroup's memory limit if that is less.
std::size_t available_memory_bytes();

}  // namespace gclab
