#include "run/simulation.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/work/simulator.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/errors.hpp>

#include "system/counted.hpp"
#include "system/process.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

// The memory traffic of a pause: each byte that it keeps is read once and written once.
double traffic_bytes(const Pause& pause) {
  if (pause.kind == PauseKind::cycle || pause.workers.empty()) return 0;  // nothing has moved
  std::size_t kept = pause.promoted_bytes;
  if (const SpaceUsage* survivor = find_space(pause.after, "survivor")) kept += survivor->used;
  if (pause.kind == PauseKind::full) kept = total_used(pause.after);
  return 2 * static_cast<double>(kept);
}

Pause from_its_start(Pause pause) {
  for (Phase& phase : pause.phases) phase.start_ms -= pause.start_ms;
  for (WorkerRecord& worker : pause.workers) {
    for (WorkerSpan& span : worker.spans) span.start_ms -= pause.start_ms;
  }
  pause.start_ms = 0;
  return pause;
}

SimulationRecord record_of(const CoordinationCosts& costs, const SimulationRequest& request) {
  SimulationRecord record;
  record.costs_are_measured = costs.are_measured;
  record.cache_line_ms = costs.cache_line_ms;
  record.spinning_call_ms = costs.spinning_helper.caller_ms;
  record.spinning_arrival_ms = costs.spinning_helper.arrival_ms;
  record.sleeping_call_ms = costs.sleeping_helper.caller_ms;
  record.sleeping_arrival_ms = costs.sleeping_helper.arrival_ms;
  record.helper_slowdown = costs.helper_slowdown;
  record.bandwidth_gb_per_s = request.bandwidth_gb_per_s;
  return record;
}

// Returns whether it can stand beside the measured run, which is told why if not.
bool check_repetition(const Run& repeated, Run& measured, unsigned workers) {
  if (repeated.status == RunStatus::damaged) throw HeapDamaged(repeated.error);
  if (repeated.status != RunStatus::done) {
    measured.not_simulated.push_back(fmt::format("the repetition with {} failed: {}",
                                                 counted(workers, "worker"), repeated.error));
    return false;
  }
  if (repeated.checksum != measured.checksum)
    throw HeapDamaged(fmt::format("the checksum differs with {} simulated workers", workers));
  return true;
}

}  // namespace

std::vector<std::string> SimulationRequest::words() const {
  if (!is_wanted()) return {};
  std::vector<std::string> all{"--simulate-threads", fmt::format("{}", fmt::join(workers, ","))};
  if (bandwidth_gb_per_s != SimulationRequest{}.bandwidth_gb_per_s)
    all.insert(all.end(), {"--simulate-bandwidth", fmt::format("{}", bandwidth_gb_per_s)});
  return all;
}

SimulatedRepetition::SimulatedRepetition(unsigned workers, const CoordinationCosts& costs,
                                         double bandwidth_gb_per_s)
    : simulator_(std::make_shared<Simulator>(costs)), bytes_per_ms_(bandwidth_gb_per_s * 1e6) {
  result_.workers = workers;
}

void SimulatedRepetition::begin(const Clock& heap_clock, const std::string& collector) {
  if (simulator_->most_cores() < workers()) {
    throw BadInput(fmt::format(
        "--simulate-threads cannot simulate {}: it does not make a Gang of Options::gc_threads "
        "workers with Options::launcher",
        collector));
  }
  simulator_->use_clocks([heap_clock] { return heap_clock.now_ms(); });
}

void SimulatedRepetition::add(const Pause& real) {
  Pause pause = simulator_->on_virtual_clock(real);
  ++result_.pauses;
  result_.total_pause_ms += pause.duration_ms;
  result_.with_ceiling_ms += std::max(pause.duration_ms, traffic_bytes(pause) / bytes_per_ms_);
  for (const WorkerRecord& worker : pause.workers) result_.busy_ms += worker.busy_ms;
  for (const Phase& phase : pause.phases) {
    auto total = std::ranges::find(result_.phases, phase.name, &Phase::name);
    if (total == result_.phases.end()) total = result_.phases.insert(total, {phase.name});
    total->duration_ms += phase.duration_ms;
  }
  if (pause.duration_ms > result_.longest.duration_ms)
    result_.longest = from_its_start(std::move(pause));
}

void simulate(Run& run, const SimulationRequest& request,
              const std::function<Run(SimulatedRepetition&)>& repeat) {
  const CoordinationCosts costs = CoordinationCosts::measure();
  SimulationRecord record = record_of(costs, request);
  std::set<unsigned> counts(request.workers.begin(), request.workers.end());
  counts.insert(1);
  StatusLine status;
  for (const unsigned workers : counts) {
    if (status.on_terminal()) status.show(fmt::format("Simulating with workers: {}", workers));
    SimulatedRepetition repetition(workers, costs, request.bandwidth_gb_per_s);
    if (!check_repetition(repeat(repetition), run, workers)) {
      if (workers == 1) return;
      continue;
    }
    const SimulatedRun& many = record.runs.emplace_back(std::move(repetition).take());
    const SimulatedRun& one = record.runs.front();
    if (one.pauses == 0 || many.pauses == 0) {
      run.not_simulated.emplace_back("the run has no pause; give it a smaller heap or more work");
      return;
    }
    if (std::ranges::count(request.workers, workers) == 0) continue;
    run.simulated_speed_up.push_back({workers, one.total_pause_ms / many.total_pause_ms});
    record.speed_up_with_ceiling.push_back({workers, one.with_ceiling_ms / many.with_ceiling_ms});
  }
  run.simulation = std::move(record);
}

}  // namespace gclab
