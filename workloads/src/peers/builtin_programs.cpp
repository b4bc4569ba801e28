#include "peers/builtin_programs.hpp"

#include <gclab/workloads/peers/peers.hpp>
#include <gclab/workloads/programs/all.hpp>

namespace gclab {

void compile_builtins_for_peers(WorkloadRegistry& registry) {
  programs::for_each(
      [&]<template <class> class W>(programs::Tag<W>) { compile_for_peers<W>(registry); });
}

}  // namespace gclab
