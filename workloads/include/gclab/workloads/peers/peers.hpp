// How a workload opts in to the peers that run in gclab's own process:
//
//   registry.add<Mine>();
//   compile_for_peers<Mine>(registry);
#pragma once

#include <gclab/heap/checks.hpp>
#include <gclab/workloads/peers/boehm.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {

// W must use its model for all that it does with the heap. It must release what it drops, or else
// say in `needs_collector` why it cannot.
template <template <class> class W>
void compile_for_peers([[maybe_unused]] WorkloadRegistry& registry) {
  if constexpr (!sanitized_build) {  // where neither peer runs
    registry.set_peer_programs(W<BoehmModel>::describe().name,
                               {&run_program<W, JemallocModel>, &run_program<W, BoehmModel>});
  }
}

}  // namespace gclab
