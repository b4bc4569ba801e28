// Fills a Run from a heap's events and the process's clocks.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/run.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/workloads/team.hpp>

namespace gclab {

// The most memory that this program has had resident.
std::size_t peak_resident_bytes();

// The checksum, and the latency of any requests.
void record_result(Run& run, WorkloadResult result);

class Recorder final : public Listener {
 public:
  // Unless it `keeps_pauses`, the run gets a digest and a diagnosis in their place.
  Recorder(const Heap& heap, Run& run, bool keeps_pauses);

  // The workload starts now.
  void start();

  // What happens between these two is no part of the run: the clocks stand, and events are dropped.
  void suspend();
  void resume();
  bool is_suspended() const { return suspended_at_.has_value(); }

  void on_pause(const Pause& pause) override;
  void on_concurrent_phase(const ConcurrentPhase& phase) override;
  void on_stall(const Stall& stall) override;
  void on_out_of_memory(const HeapView& heap) override;

  // The workload has ended, and what follows is not its time. Only the first call counts.
  void stop_clocks();

  // No mutator is left.
  void finish();

 private:
  const Heap& heap_;
  Run& run_;
  Summariser summariser_;
  std::shared_ptr<Diagnosis> diagnosis_;  // null if the pauses are kept
  CpuTime start_cpu_;
  double start_ms_ = 0;
  std::optional<std::pair<double, CpuTime>> suspended_at_;
};

}  // namespace gclab
