// What an experiment needs to know of the registry's workloads and contenders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <gclab/bench/registry.hpp>

#include "experiment/axes.hpp"
#include "run/target.hpp"

namespace gclab {

struct TargetFacts {
  std::map<std::string, std::int64_t> parameters;  // every one, with the defaults filled in
  std::optional<std::size_t> default_heap_bytes;
};

// Throws BadInput for an unknown workload or parameter, or a value out of range.
TargetFacts look_up_target(const Registry& registry, const Target& target);

struct ContenderFacts {
  bool has_threads = true;
  bool has_heap_size = true;
  std::string cannot_run;  // why it cannot run the target, or nothing
};

// Throws BadInput if there is no such collector or peer.
ContenderFacts look_up_contender(const Registry& registry, const std::string& name,
                                 const Target& target);

// Whether that can change the runs of a collector or peer.
bool heeds(const std::string& contender, const Variation& variation);

}  // namespace gclab
