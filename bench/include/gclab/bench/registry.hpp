// Everything that the command line can name.
#pragma once

#include <gclab/collectors/registry.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {

struct Registry {
  CollectorRegistry collectors;  // and tenuring rules
  WorkloadRegistry workloads;
};

// Those that come with gclab.
Registry built_ins();

}  // namespace gclab
