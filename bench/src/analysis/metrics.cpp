#include "analysis/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr auto metric_table = std::to_array<MetricInfo>({
    {Metric::young_count, "young", "Young", Unit::count},
    {Metric::full_count, "full", "Full", Unit::count},
    {Metric::total_pause, "total_pause_ms", "Total pause", Unit::milliseconds},
    {Metric::p50_pause, "p50_pause_ms", "p50 pause", Unit::milliseconds},
    {Metric::p99_pause, "p99_pause_ms", "p99 pause", Unit::milliseconds},
    {Metric::max_pause, "max_pause_ms", "Longest pause", Unit::milliseconds},
    {Metric::throughput, "throughput", "Throughput", Unit::share},
    {Metric::wall_time, "wall_ms", "Run time", Unit::milliseconds},
    {Metric::cpu_time, "cpu_ms", "CPU time", Unit::milliseconds},
    {Metric::peak_resident, "peak_resident_bytes", "Peak memory", Unit::bytes},
    {Metric::allocation_rate, "allocated_bytes_per_s", "Allocation", Unit::bytes_per_second},
    {Metric::promotion_rate, "promoted_bytes_per_s", "Promotion", Unit::bytes_per_second},
    {Metric::wall_overhead, "wall_overhead", "Wall overhead", Unit::multiple},
    {Metric::cpu_overhead, "cpu_overhead", "CPU overhead", Unit::multiple},
    {Metric::young_p50, "young_p50_ms", "Young p50", Unit::milliseconds},
    {Metric::young_p99, "young_p99_ms", "Young p99", Unit::milliseconds},
    {Metric::young_max, "young_max_ms", "Young max", Unit::milliseconds},
    {Metric::full_p50, "full_p50_ms", "Full p50", Unit::milliseconds},
    {Metric::full_p99, "full_p99_ms", "Full p99", Unit::milliseconds},
    {Metric::full_max, "full_max_ms", "Full max", Unit::milliseconds},
    {Metric::mmu_1ms, "mmu_1ms", "MMU 1 ms", Unit::share},
    {Metric::mmu_10ms, "mmu_10ms", "MMU 10 ms", Unit::share},
    {Metric::mmu_100ms, "mmu_100ms", "MMU 100 ms", Unit::share},
    {Metric::mmu_1s, "mmu_1s", "MMU 1 s", Unit::share},
    {Metric::request_p50, "request_p50_ms", "Request p50", Unit::milliseconds},
    {Metric::request_p90, "request_p90_ms", "Request p90", Unit::milliseconds},
    {Metric::request_p99, "request_p99_ms", "Request p99", Unit::milliseconds},
    {Metric::request_p999, "request_p999_ms", "Request p99.9", Unit::milliseconds},
    {Metric::request_p9999, "request_p9999_ms", "Request p99.99", Unit::milliseconds},
    {Metric::request_max, "request_max_ms", "Request max", Unit::milliseconds},
});

// Each figure's values, one for each run that tells it.
class Samples {
 public:
  void add_run(const Run& run, const Digest& digest) {
    add_pauses(digest.summary);
    add_costs(run, digest.summary);
    if (digest.utilisation) add_utilisation(*digest.utilisation);
    if (run.latency) add_latency(*run.latency);
  }

  Measurements means() const {
    Measurements means;
    for (const auto& [metric, values] : values_) means.metrics[metric] = mean_of(values);
    if (!mutator_wall_ms_.empty()) means.mutator_wall_ms = mean_of(mutator_wall_ms_).value;
    if (!mutator_cpu_ms_.empty()) means.mutator_cpu_ms = mean_of(mutator_cpu_ms_).value;
    return means;
  }

 private:
  void add(Metric metric, std::optional<double> value) {
    if (value) values_[metric].push_back(*value);
  }

  void add_percentiles(const Distribution& pauses, Metric p50, Metric p99, Metric max) {
    add(p50, pauses.p50_ms);
    add(p99, pauses.p99_ms);
    add(max, pauses.max_ms);
  }

  void add_pauses(const RunSummary& summary) {
    add(Metric::young_count, summary.young.count);
    add(Metric::full_count, summary.full.count);
    add(Metric::total_pause, summary.stops.total_ms);
    add_percentiles(summary.stops, Metric::p50_pause, Metric::p99_pause, Metric::max_pause);
    if (summary.young.count != 0)
      add_percentiles(summary.young, Metric::young_p50, Metric::young_p99, Metric::young_max);
    if (summary.full.count != 0)
      add_percentiles(summary.full, Metric::full_p50, Metric::full_p99, Metric::full_max);
  }

  void add_costs(const Run& run, const RunSummary& summary) {
    add(Metric::throughput, summary.throughput);
    add(Metric::wall_time, run.wall_ms);
    add(Metric::cpu_time, run.cpu_ms);
    add(Metric::peak_resident, run.peak_resident_bytes);
    add(Metric::allocation_rate, summary.allocation_rate);
    add(Metric::promotion_rate, summary.promotion_rate);
    if (run.wall_ms) mutator_wall_ms_.push_back(*run.wall_ms - summary.stops.total_ms);
    if (run.cpu_ms) mutator_cpu_ms_.push_back(*run.cpu_ms - summary.gc_cpu_ms.value_or(0));
  }

  void add_utilisation(const std::array<double, 4>& by_window) {
    add(Metric::mmu_1ms, by_window[0]);
    add(Metric::mmu_10ms, by_window[1]);
    add(Metric::mmu_100ms, by_window[2]);
    add(Metric::mmu_1s, by_window[3]);
  }

  void add_latency(const RequestLatency& latency) {
    add(Metric::request_p50, latency.p50_ms);
    add(Metric::request_p90, latency.p90_ms);
    add(Metric::request_p99, latency.p99_ms);
    add(Metric::request_p999, latency.p999_ms);
    add(Metric::request_p9999, latency.p9999_ms);
    add(Metric::request_max, latency.max_ms);
  }

  std::map<Metric, std::vector<double>> values_;
  std::vector<double> mutator_wall_ms_;
  std::vector<double> mutator_cpu_ms_;
};

}  // namespace

std::span<const MetricInfo> all_metrics() { return metric_table; }

const MetricInfo& info(Metric metric) {
  return *std::find_if(metric_table.begin(), metric_table.end(),
                       [metric](const MetricInfo& entry) { return entry.metric == metric; });
}

Measurements measure(std::span<const Run> runs, std::span<const std::size_t> indexes) {
  Samples samples;
  std::vector<std::pair<double, std::size_t>> by_total_pause;
  for (const std::size_t index : indexes) {
    if (runs[index].status != RunStatus::done) continue;
    const Digest digest = digest_of(runs[index]);
    samples.add_run(runs[index], digest);
    by_total_pause.emplace_back(digest.summary.stops.total_ms, index);
  }
  std::sort(by_total_pause.begin(), by_total_pause.end());
  Measurements means = samples.means();
  means.typical_run = by_total_pause.empty()
                          ? indexes.front()
                          : by_total_pause[(by_total_pause.size() - 1) / 2].second;
  return means;
}

std::string format_number(double value) {
  const double size = std::abs(value);
  const int decimals = size == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_ratio(const Estimate& ratio) {
  // Enough decimals to show on which side of 1 an interval lies.
  const Interval ends = ratio.interval.value_or(Interval{});
  const bool near_one = std::abs(ends.low - 1) < 0.005 || std::abs(ends.high - 1) < 0.005;
  const int decimals = near_one || ratio.value < 0.1 ? 3 : 2;
  if (!ratio.interval) return fmt::format("{:.{}f}x", ratio.value, decimals);
  return fmt::format("{1:.{0}f}x ({2:.{0}f} to {3:.{0}f})", decimals, ratio.value, ends.low,
                     ends.high);
}

std::string format_value(double value, Unit unit) {
  switch (unit) {
    case Unit::count:
      return fmt::format("{:.{}f}", value, value == std::floor(value) ? 0 : 1);
    case Unit::milliseconds:
      return format_number(value) + " ms";
    case Unit::share:
      return fmt::format("{:.1f}%", 100 * value);
    case Unit::bytes:
      return format_size(static_cast<std::size_t>(std::max(value, 0.0)));
    case Unit::bytes_per_second:
      return format_number(value / MB) + " MB/s";
    case Unit::multiple:
      break;
  }
  return fmt::format("{:.2f}x", value);
}

}  // namespace gclab
