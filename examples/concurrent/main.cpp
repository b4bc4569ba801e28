// All of the gclab program, with one more collector:
//
//   gclab-concurrent run cache --collector snapshot -XX:SnapshotStartPercent=40 --html cache.html
#include <gclab/bench/program.hpp>

#include "snapshot.hpp"

int main(int argc, char** argv) {
  gclab::Registry registry = gclab::built_ins();
  registry.collectors.add(Snapshot::entry());
  return gclab::run_program(registry, argc, argv);
}
