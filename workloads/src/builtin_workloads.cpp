#include <gclab/workloads/programs/all.hpp>
#include <gclab/workloads/registry.hpp>

#include "peers/builtin_programs.hpp"
#include "region_programs.hpp"

namespace gclab {

WorkloadRegistry builtin_workloads() {
  WorkloadRegistry registry;
  programs::for_each([&]<template <class> class W>(programs::Tag<W>) { registry.add<W>(); });
  compile_builtins_for_regions(registry);
  compile_builtins_for_peers(registry);
  return registry;
}

}  // namespace gclab
