#include <gclab/workloads/programs/all.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {

WorkloadRegistry builtin_workloads() {
  WorkloadRegistry registry;
  programs::for_each([&]<template <class> class W>(programs::Tag<W>) { registry.add<W>(); });
  return registry;
}

}  // namespace gclab
