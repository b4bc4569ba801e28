// The checksums that the workloads' Java twins give.
#pragma once

#include <cstdint>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {

struct KnownRun {
  std::string line;
  std::uint64_t checksum = 0;
  std::string workload;
  std::vector<std::string> words;  // key=value; none for a run at full size
};

inline std::vector<KnownRun> known_runs() {
  std::vector<KnownRun> runs;
  std::ifstream file(GCLAB_SOURCE_DIR "/tests/data/checksums.tsv");
  for (std::string line; std::getline(file, line);) {
    KnownRun& run = runs.emplace_back();
    run.line = line;
    std::istringstream fields(line);
    fields >> std::hex >> run.checksum >> run.workload;
    run.words.assign(std::istream_iterator<std::string>(fields), {});
  }
  return runs;
}

struct Replay : Listener {
  // The heap is the workload's default, unless `flags` size it.
  Replay(const KnownRun& run, const std::string& flags) {
    const WorkloadRegistry workloads = builtin_workloads();
    const Workload& workload = workloads.find(run.workload);
    const Arguments arguments = workload.parse_arguments(run.words);
    const std::unique_ptr<Heap> heap = builtin_collectors().make_heap(
        parse_flags({flags}, {.heap_bytes = workload.default_heap_bytes(arguments)}).options);
    heap->add_listener(*this);
    checksum = workloads.run(workload, arguments, *heap).checksum;
  }

  void on_pause(const Pause& pause) override {
    ++pauses;
    promotion_failures += pause.promotion_failed;
  }

  std::uint64_t checksum = 0;
  std::size_t pauses = 0;
  std::size_t promotion_failures = 0;
};

inline const std::vector<std::string> collectors_and_threads{
    "--collector=parallel -XX:ParallelGCThreads=2",
    "--collector=serial",
    "--collector=parallel -XX:ParallelGCThreads=1",
    "--collector=parallel -XX:ParallelGCThreads=8",
    "--collector=cms -XX:ParallelGCThreads=2",
    "--collector=parallel-serial-old -XX:ParallelGCThreads=1",
    "--collector=parallel-serial-old -XX:ParallelGCThreads=2",
    "--collector=parallel-serial-old -XX:ParallelGCThreads=8"};

}  // namespace gclab
