// The built-in workloads, with G1's barrier inline.
#pragma once

#include <gclab/workloads/registry.hpp>

namespace gclab {

void compile_builtins_for_regions(WorkloadRegistry& registry);

}  // namespace gclab
