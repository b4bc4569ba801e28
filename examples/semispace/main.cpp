// All of the gclab program, with one more collector:
//
//   gclab-semispace compare cache --collectors serial,parallel,semispace --heaps 512m
#include <gclab/bench/program.hpp>

#include "semispace.hpp"

int main(int argc, char** argv) {
  gclab::Registry registry = gclab::built_ins();
  registry.collectors.add(Semispace::entry());
  return gclab::run_program(registry, argc, argv);
}
