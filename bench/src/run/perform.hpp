// One run of a workload or a scenario, in this process.
#pragma once

#include <gclab/bench/registry.hpp>
#include <gclab/bench/run.hpp>

#include "run/request.hpp"

namespace gclab {

// The target's parameters, with the defaults. Throws BadInput for an unknown workload or
// parameter, or a value out of range.
Arguments arguments_of(const Registry& registry, const Target& target);

// Throws BadInput unless a collector or a peer has this name.
void require_contender(const Registry& registry, const std::string& name);

// Records what was run, by which gclab and on which machine.
void identify(Run& run, const Target& target, const Arguments& arguments, std::string command);

// A run that ends out of memory or damaged is returned with that status. Other failures throw.
Run perform_run(const Registry& registry, const RunRequest& request);

}  // namespace gclab
