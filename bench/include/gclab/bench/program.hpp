// The gclab program as a library. A `main` of your own adds to the registry and hands over:
//
//   gclab::Registry registry = gclab::built_ins();
//   ...
//   return gclab::run_program(registry, argc, argv);
#pragma once

#include <gclab/bench/registry.hpp>

namespace gclab {

// Carries out the command line and returns the exit status. Failures go to standard error.
int run_program(const Registry& registry, int argc, const char* const* argv);

}  // namespace gclab
