// A file of its own, so that it compiles beside the other barriers' programs.
#include "region_programs.hpp"

#include <gclab/collectors/layout/region_barrier.hpp>
#include <gclab/workloads/programs/all.hpp>

namespace gclab {

void compile_builtins_for_regions(WorkloadRegistry& registry) {
  programs::for_each([&]<template <class> class W>(programs::Tag<W>) {
    registry.compile_for<W, RegionBarrier>();
  });
}

}  // namespace gclab
