#include "run/recorder.hpp"

#include <algorithm>
#include <fstream>
#include <string>

#include <gclab/heap/units.hpp>

namespace gclab {

// getrusage() would count the parent's memory from before exec too.
std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes * KB;
}

void record_result(Run& run, WorkloadResult result) {
  run.checksum = result.checksum;
  std::vector<double>& ms = result.latencies_ms;
  if (ms.empty()) return;
  std::ranges::sort(ms);
  run.latency = {ms.size(),          percentile(ms, 50),   percentile(ms, 90),
                 percentile(ms, 99), percentile(ms, 99.9), percentile(ms, 99.99),
                 ms.back()};
}

Recorder::Recorder(const Heap& heap, Run& run, bool keeps_pauses) : heap_(heap), run_(run) {
  if (!keeps_pauses) diagnosis_ = std::make_shared<Diagnosis>();
  run_.initial = heap.occupancy();
}

void Recorder::start() {
  start_cpu_ = CpuTime::now();
  start_ms_ = heap_.clock().now_ms();
}

void Recorder::suspend() { suspended_at_ = {heap_.clock().now_ms(), CpuTime::now()}; }

void Recorder::resume() {
  if (!suspended_at_) return;
  const auto [ms, cpu] = *suspended_at_;
  const CpuTime now = CpuTime::now();
  start_ms_ += heap_.clock().now_ms() - ms;
  start_cpu_.user_ms += now.user_ms - cpu.user_ms;
  start_cpu_.system_ms += now.system_ms - cpu.system_ms;
  suspended_at_.reset();
}

void Recorder::on_pause(const Pause& pause) {
  if (suspended_at_) return;
  Pause recorded = pause;
  if (recorded.name.empty()) recorded.name = default_pause_name(pause.kind);
  recorded.start_ms -= start_ms_;
  for (Phase& phase : recorded.phases) phase.start_ms -= start_ms_;
  for (WorkerRecord& worker : recorded.workers) {
    for (WorkerSpan& span : worker.spans) span.start_ms -= start_ms_;
  }
  if (diagnosis_) {
    summariser_.add(recorded);
    diagnosis_->add(recorded);
  } else {
    run_.pauses.push_back(std::move(recorded));
  }
}

void Recorder::on_concurrent_phase(const ConcurrentPhase& phase) {
  if (!suspended_at_) run_.concurrent.emplace_back(phase).start_ms -= start_ms_;
}

void Recorder::on_stall(const Stall& stall) {
  if (!suspended_at_) run_.stalls.emplace_back(stall).start_ms -= start_ms_;
}

void Recorder::on_out_of_memory(const HeapView& /*heap*/) { run_.out_of_memory = true; }

void Recorder::stop_clocks() {
  resume();
  if (run_.wall_ms) return;
  run_.wall_ms = heap_.clock().now_ms() - start_ms_;
  const CpuTime cpu = CpuTime::now();
  run_.cpu_ms = cpu.user_ms + cpu.system_ms - start_cpu_.user_ms - start_cpu_.system_ms;
  run_.peak_resident_bytes = peak_resident_bytes();
}

void Recorder::finish() {
  stop_clocks();
  run_.final = heap_.occupancy();
  run_.allocated_bytes = heap_.allocated_bytes();
  run_.side_table_bytes = heap_.collector().side_table_bytes();
  if (!diagnosis_) return;
  run_.digest = std::make_shared<Digest>(std::move(summariser_).digest(run_));
  run_.diagnosis = diagnosis_;
}

}  // namespace gclab
