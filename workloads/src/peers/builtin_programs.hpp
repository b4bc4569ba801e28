// The peers' code for the built-in workloads, in a file of its own so that it compiles in parallel.
#pragma once

#include <gclab/workloads/registry.hpp>

namespace gclab {

void compile_builtins_for_peers(WorkloadRegistry& registry);

}  // namespace gclab
