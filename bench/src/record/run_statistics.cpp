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

// A log has no count of its own, but what the heap gained between pauses was allocated.
std::optional<std::size_t> bytes_allocated(const Run& run) {
  if (run.allocated_bytes) return run.allocated_bytes;
  std::size_t allocated = 0;
  std::size_t left = 0;
  for (const Pause& pause : run.pauses) {
    allocated += std::max(total_used(pause.before), left) - left;
    left = total_used(pause.after);
  }
  return allocated == 0 ? std::nullopt : std::optional(allocated);
}

// Only a record of several spaces can tell that nothing was promoted.
std::optional<std::size_t> bytes_promoted(const Run& run) {
  std::optional<std::size_t> promoted;
  for (const Pause& pause : run.pauses) {
    if (pause.promoted_bytes != 0 || pause.after.size() > 1) {
      promoted = promoted.value_or(0) + pause.promoted_bytes;
    }
  }
  return promoted;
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

std::vector<double> durations_of(std::span<const StopInterval> stops) {
  std::vector<double> durations(stops.size());
  std::ranges::transform(stops, durations.begin(), &StopInterval::duration_ms);
  return durations;
}

RunSummary summarise_with(std::span<const StopInterval> stops, const Run& run) {
  std::vector<double> young;
  std::vector<double> full;
  young.reserve(run.pauses.size());
  double cpu_ms = 0;
  for (const Pause& pause : run.pauses) {
    (pause.kind == PauseKind::young ? young : full).push_back(pause.duration_ms);
    cpu_ms += pause.user_ms + pause.system_ms;
  }

  RunSummary summary;
  summary.stops = distribution_of(durations_of(stops));
  summary.young = distribution_of(std::move(young));
  summary.full = distribution_of(std::move(full));
  if (cpu_ms > 0 || run.cpu_ms) summary.gc_cpu_ms = cpu_ms;
  if (const double elapsed = elapsed_ms(run).value_or(0); elapsed > 0) {
    const auto per_second = [elapsed](std::optional<std::size_t> bytes) {
      return bytes ? std::optional(static_cast<double>(*bytes) * 1000 / elapsed) : std::nullopt;
    };
    summary.throughput = std::max(0.0, 1 - summary.stops.total_ms / elapsed);
    summary.allocation_rate = per_second(bytes_allocated(run));
    summary.promotion_rate = per_second(bytes_promoted(run));
  }
  return summary;
}

}  // namespace

std::vector<StopInterval> stops_of(const Run& run) {
  std::vector<StopInterval> stops;
  stops.reserve(run.pauses.size());
  const Pause* previous = nullptr;
  for (const Pause& pause : run.pauses) {
    if (!previous || previous->stop != pause.stop) stops.push_back({pause.start_ms, 0});
    stops.back().duration_ms += pause.duration_ms;
    previous = &pause;
  }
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

RunSummary summarise(const Run& run) { return summarise_with(stops_of(run), run); }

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
  const std::vector<StopInterval> stops = stops_of(run);
  Digest digest{summarise_with(stops, run), std::nullopt};
  if (const std::optional<double> elapsed = elapsed_ms(run); elapsed && run.has_instants) {
    const auto over = [&](double ms) { return minimum_mutator_utilisation(stops, *elapsed, ms); };
    digest.utilisation = {over(1), over(10), over(100), over(1000)};
  }
  return digest;
}

}  // namespace gclab
