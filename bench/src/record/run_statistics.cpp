#include <gclab/bench/run_statistics.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gclab {
namespace {

std::size_t index_of(double percent, std::size_t count) {
  constexpr double rounding_slack = 1e-9;  // 99.9% of 1000 is rank 999, not 1000
  const double rank = std::ceil(percent / 100 * static_cast<double>(count) - rounding_slack);
  return std::clamp<std::size_t>(static_cast<std::size_t>(rank), 1, count) - 1;
}

Distribution distribution_of(std::vector<double> durations) {
  const double total = std::accumulate(durations.begin(), durations.end(), 0.0);
  // Only the ranks that are asked for need be in place: a log may have millions of pauses.
  auto unplaced = durations.begin();
  const auto select = [&](double percent) {
    if (durations.empty()) return 0.0;
    const auto nth =
        durations.begin() + static_cast<std::ptrdiff_t>(index_of(percent, durations.size()));
    std::nth_element(std::exchange(unplaced, nth), nth, durations.end());
    return *nth;
  };
  return {durations.size(), total, select(50), select(90), select(99), select(100)};
}

void add_to_stops(std::vector<StopInterval>& stops, std::uint64_t& last_stop, const Pause& pause) {
  if (std::exchange(last_stop, pause.stop) != pause.stop || stops.empty()) {
    stops.push_back({pause.start_ms, 0});
  }
  stops.back().duration_ms += pause.duration_ms;
}

// Only a record of generations can tell that nothing was promoted.
bool tells_promotion(const Pause& pause) {
  const bool has_generations = pause.kind == PauseKind::young || find_space(pause.after, "old");
  return pause.promoted_bytes != 0 || (pause.after.size() > 1 && has_generations);
}

// A JVM has threads beside the program whether or not its log tells of them, or of their cost.
std::optional<double> concurrent_cpu_ms(const Run& run) {
  double cpu_ms = 0;
  for (const ConcurrentPhase& phase : run.concurrent) cpu_ms += phase.cpu_ms;
  const bool is_jvm = is_from_log(run) || !run.runtime.empty();
  return cpu_ms == 0 && is_jvm ? std::nullopt : std::optional(cpu_ms);
}

// The stopped time before an instant. Successive instants must not decrease.
class StoppedTime {
 public:
  explicit StoppedTime(std::span<const StopInterval> stops) : ahead_(stops) {}

  double before(double instant) {
    while (!ahead_.empty() && ahead_.front().start_ms + ahead_.front().duration_ms <= instant) {
      passed_ms_ += ahead_.front().duration_ms;
      ahead_ = ahead_.subspan(1);
    }
    return passed_ms_ + (ahead_.empty() ? 0 : std::max(0.0, instant - ahead_.front().start_ms));
  }

 private:
  std::span<const StopInterval> ahead_;
  double passed_ms_ = 0;
};

bool takes_part(const WorkerRecord& worker, const Phase& phase) {
  return std::ranges::any_of(worker.spans, [&](const WorkerSpan& span) {
    return span.start_ms < phase.start_ms + phase.duration_ms &&
           phase.start_ms < span.start_ms + span.duration_ms;
  });
}

template <class T>
std::vector<double> durations_of(const std::vector<T>& times) {
  std::vector<double> durations(times.size());
  std::ranges::transform(times, durations.begin(), &T::duration_ms);
  return durations;
}

}  // namespace

std::vector<StopInterval> stops_of(const Run& run) {
  std::vector<StopInterval> stops;
  std::uint64_t last_stop = 0;
  for (const Pause& pause : run.pauses) add_to_stops(stops, last_stop, pause);
  return stops;
}

double percentile(std::span<const double> sorted, double percent) {
  return sorted.empty() ? 0 : sorted[index_of(percent, sorted.size())];
}

std::optional<double> elapsed_ms(const Run& run) {
  if (run.wall_ms) return run.wall_ms;
  if (!run.has_instants || run.pauses.empty()) return std::nullopt;
  return run.pauses.back().start_ms + run.pauses.back().duration_ms;
}

RunSummary summarise(const Run& run) { return digest_of(run).summary; }

// Sliding a window until it opens at a stop's start, or meets the run's end, loses no stopped
// time, so only those positions need trying.
double minimum_mutator_utilisation(std::span<const StopInterval> stops, double elapsed_ms,
                                   double window_ms) {
  window_ms = std::min(window_ms, elapsed_ms);
  if (window_ms <= 0) return 1;
  StoppedTime at_opening(stops);
  StoppedTime at_closing(stops);
  double worst_ms = 0;
  for (const StopInterval& stop : stops) {
    const double opens = std::clamp(stop.start_ms, 0.0, elapsed_ms - window_ms);
    worst_ms = std::max(worst_ms, at_closing.before(opens + window_ms) - at_opening.before(opens));
  }
  const double utilisation = 1 - worst_ms / window_ms;
  constexpr double rounding_error = 1e-9;
  return utilisation < rounding_error ? 0 : utilisation;
}

Digest digest_of(const Run& run) {
  if (run.digest) return *run.digest;
  Summariser summariser;
  for (const Pause& pause : run.pauses) summariser.add(pause);
  return std::move(summariser).digest(run);
}

void WorkerTotals::add(const Pause& pause) {
  for (const WorkerRecord& worker : pause.workers) {
    objects += static_cast<double>(worker.objects);
    steals += static_cast<double>(worker.steals);
    busy_ms += worker.busy_ms;
    idle_ms += worker.idle_ms;
    for (const WorkerSpan& span : worker.spans) {
      if (span.state == WorkerSpan::State::stealing) stealing_ms += span.duration_ms;
    }
  }
  double phases_ms = 0;
  double parallel_ms = 0;
  for (const Phase& phase : pause.phases) {
    const auto in_phase = [&](const WorkerRecord& worker) { return takes_part(worker, phase); };
    phases_ms += phase.duration_ms;
    if (std::ranges::count_if(pause.workers, in_phase) > 1) parallel_ms += phase.duration_ms;
  }
  serial_ms += std::max(0.0, pause.duration_ms - parallel_ms);
  unphased_ms +=
      pause.workers.empty() ? pause.duration_ms : std::max(0.0, pause.duration_ms - phases_ms);
}

void Summariser::add(const Pause& pause) {
  workers_.add(pause);
  add_to_stops(stops_, last_stop_, pause);
  durations_ms_[pause.kind].push_back(pause.duration_ms);
  if (pause.kind == PauseKind::cycle) ++cycle_by_name_[pause.name];
  end_ms_ = pause.start_ms + pause.duration_ms;
  cpu_ms_ += pause.user_ms + pause.system_ms;
  for (const SpaceUsage& space : pause.after) wasted_bytes_ += static_cast<double>(space.wasted);
  if (tells_promotion(pause)) {
    promoted_bytes_ = promoted_bytes_.value_or(0) + static_cast<double>(pause.promoted_bytes);
  }
  for (const Gauge& gauge : pause.gauges) {
    auto& [sum, count] = gauges_[gauge.name];
    sum = {gauge.name, sum.value + gauge.value, gauge.unit};
    ++count;
  }
  if (!pause.before.empty() && !pause.after.empty()) add_allocation(pause);
}

// What the heap gained between pauses was allocated. Each space counts alone, so that what a
// concurrent sweep frees in one does not hide what the program allocates in another.
void Summariser::add_allocation(const Pause& pause) {
  const auto gain = [](std::size_t from, std::size_t to) { return std::max(from, to) - from; };
  std::size_t gained = gain(total_used(left_), total_used(pause.before));
  if (std::ranges::equal(left_, pause.before, {}, &SpaceUsage::name, &SpaceUsage::name)) {
    gained = 0;
    for (std::size_t i = 0; i < left_.size(); ++i)
      gained += gain(left_[i].used, pause.before[i].used);
  }
  const bool shrank = gained == 0 && total_used(pause.before) < total_used(left_);
  (shrank ? shrinking_ms_ : gaining_ms_) += std::max(0.0, pause.start_ms - left_at_ms_);
  gained_bytes_ += static_cast<double>(gained);
  left_ = pause.after;
  left_at_ms_ = end_ms_;
}

// While a concurrent collector shrank the heap, the program is taken to have kept its pace.
std::optional<double> Summariser::bytes_allocated(const Run& run) const {
  if (run.allocated_bytes) return static_cast<double>(*run.allocated_bytes);
  // A rotated log begins with a heap that is already in use.
  const double gained = gained_bytes_ - static_cast<double>(run.log ? total_used(run.initial) : 0);
  if (gained <= 0) return std::nullopt;
  const bool is_concurrent = !run.concurrent.empty() || durations_ms_.contains(PauseKind::cycle);
  return gained * (is_concurrent && gaining_ms_ > 0 ? 1 + shrinking_ms_ / gaining_ms_ : 1);
}

void Summariser::add_rates(RunSummary& summary, const Run& run, double elapsed_ms) const {
  const auto per_second = [elapsed_ms](std::optional<double> bytes) {
    return bytes ? std::optional(*bytes * 1000 / elapsed_ms) : std::nullopt;
  };
  const double stopped_ms = summary.stops.total_ms + (run.log ? run.log->safepoint_wait_ms : 0);
  if (summary.pauses_logged) summary.throughput = std::max(0.0, 1 - stopped_ms / elapsed_ms);
  summary.allocation_rate = per_second(bytes_allocated(run));
  summary.promotion_rate = per_second(promoted_bytes_);
}

Digest Summariser::digest(const Run& run) && {
  Digest digest;
  RunSummary& summary = digest.summary;
  summary.pauses_logged = !run.log || run.log->pauses_logged;
  summary.cycle_by_name = std::move(cycle_by_name_);
  summary.stops = distribution_of(durations_of(stops_));
  summary.stalls = distribution_of(durations_of(run.stalls));
  const std::array by_kind{&summary.young, &summary.full, &summary.mixed, &summary.cycle};
  for (auto& [kind, durations] : durations_ms_) {
    summary.pauses += durations.size();
    *by_kind.at(static_cast<std::size_t>(kind)) = distribution_of(std::move(durations));
  }
  if (cpu_ms_ > 0 || run.cpu_ms) summary.gc_cpu_ms = cpu_ms_;
  summary.concurrent_cpu_ms = concurrent_cpu_ms(run);
  summary.workers = workers_;
  summary.wasted_bytes = wasted_bytes_ / std::max(1.0, static_cast<double>(summary.pauses));
  for (const auto& [name, gauge] : gauges_) {
    const auto& [sum, count] = gauge;
    summary.gauges.push_back({name, sum.value / count, sum.unit});
  }

  const double elapsed = run.wall_ms.value_or(run.has_instants ? end_ms_ : 0);
  if (elapsed > 0) add_rates(summary, run, elapsed);
  if (run.has_instants && summary.pauses_logged && (run.wall_ms || !stops_.empty())) {
    const auto over = [&](double ms) { return minimum_mutator_utilisation(stops_, elapsed, ms); };
    digest.utilisation = {over(1), over(10), over(100), over(1000)};
  }
  return digest;
}

}  // namespace gclab
