// Fills a Run from a heap's events and the process's clocks.
#pragma once

#include <gclab/bench/run.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/workloads/team.hpp>

namespace gclab {

// The most memory that this program has had resident.
std::size_t peak_resident_bytes();

// The checksum, and the latency of any requests.
void record_result(Run& run, WorkloadResult result);

class Recorder final : public Listener {
 public:
  Recorder(const Heap& heap, Run& run);

  // The workload starts now.
  void start();

  void on_pause(const Pause& pause) override;
  void on_out_of_memory(const HeapView& heap) override;

  // The workload has ended, and what follows is not its time. Only the first call counts.
  void stop_clocks();

  // No mutator is left.
  void finish();

 private:
  const Heap& heap_;
  Run& run_;
  CpuTime start_cpu_;
  double start_ms_ = 0;
};

}  // namespace gclab
