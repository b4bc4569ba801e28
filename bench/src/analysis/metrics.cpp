#include "analysis/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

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
    {Metric::mixed_count, "mixed", "Mixed", Unit::count},
    {Metric::cycle_count, "cycle", "Cycle", Unit::count},
    {Metric::concurrent_cpu, "concurrent_cpu_ms", "Concurrent CPU", Unit::milliseconds},
    {Metric::stall_time, "stall_ms", "Stalls", Unit::milliseconds},
    {Metric::safepoint_wait, "safepoint_wait_ms", "Safepoint waits", Unit::milliseconds},
    {Metric::wasted, "wasted_bytes", "Wasted", Unit::bytes},
    {Metric::mixed_p50, "mixed_p50_ms", "Mixed p50", Unit::milliseconds},
    {Metric::mixed_p99, "mixed_p99_ms", "Mixed p99", Unit::milliseconds},
    {Metric::mixed_max, "mixed_max_ms", "Mixed max", Unit::milliseconds},
    {Metric::cycle_p50, "cycle_p50_ms", "Cycle p50", Unit::milliseconds},
    {Metric::cycle_p99, "cycle_p99_ms", "Cycle p99", Unit::milliseconds},
    {Metric::cycle_max, "cycle_max_ms", "Cycle max", Unit::milliseconds},
    {Metric::objects_traced, "objects_traced", "Objects traced", Unit::count},
    {Metric::time_per_object, "ns_per_object", "Pause per object", Unit::nanoseconds},
    {Metric::steals, "steals", "Steals", Unit::count},
    {Metric::worker_idle_share, "worker_idle_share", "Workers idle", Unit::share},
});

using Figures = std::map<Metric, double>;

// To the metrics from `first` on, in the order of their declaration.
void set_from(Metric first, std::initializer_list<double> values, Figures& figures) {
  auto metric = static_cast<std::uint8_t>(first);
  for (const double value : values) figures[Metric{metric++}] = value;
}

void add_pauses(const RunSummary& summary, Figures& figures) {
  const auto add_kind = [&](const Distribution& pauses, Metric count, Metric p50) {
    figures[count] = static_cast<double>(pauses.count);
    if (pauses.count != 0) set_from(p50, {pauses.p50_ms, pauses.p99_ms, pauses.max_ms}, figures);
  };
  add_kind(summary.young, Metric::young_count, Metric::young_p50);
  add_kind(summary.full, Metric::full_count, Metric::full_p50);
  add_kind(summary.mixed, Metric::mixed_count, Metric::mixed_p50);
  add_kind(summary.cycle, Metric::cycle_count, Metric::cycle_p50);
  const Distribution& stops = summary.stops;
  set_from(Metric::total_pause, {stops.total_ms, stops.p50_ms, stops.p99_ms, stops.max_ms},
           figures);
}

void add_workers(const RunSummary& summary, Figures& figures) {
  const WorkerTotals& workers = summary.workers;
  if (workers.busy_ms + workers.idle_ms <= 0 && workers.objects == 0) return;
  figures[Metric::objects_traced] = workers.objects;
  figures[Metric::steals] = workers.steals;
  if (workers.objects > 0)
    figures[Metric::time_per_object] = summary.stops.total_ms * 1e6 / workers.objects;
  if (const double all_ms = workers.busy_ms + workers.idle_ms; all_ms > 0) {
    figures[Metric::worker_idle_share] = workers.idle_ms / all_ms;
  }
}

void add_to_mean(WorkerTotals& mean, const WorkerTotals& run, double count) {
  using W = WorkerTotals;
  for (const auto figure : {&W::objects, &W::steals, &W::busy_ms, &W::idle_ms, &W::stealing_ms,
                            &W::serial_ms, &W::unphased_ms}) {
    mean.*figure += (run.*figure - mean.*figure) / count;
  }
}

Figures figures_with(const Digest& digest, const Run& run) {
  Figures figures;
  const auto add = [&](Metric metric, std::optional<double> value) {
    if (value) figures[metric] = *value;
  };
  const RunSummary& summary = digest.summary;
  if (summary.pauses_logged) add_pauses(summary, figures);
  if (run.log) add(Metric::safepoint_wait, run.log->safepoint_wait_ms);
  add_workers(summary, figures);
  add(Metric::throughput, summary.throughput);
  add(Metric::wall_time, run.wall_ms);
  add(Metric::cpu_time, run.cpu_ms);
  add(Metric::peak_resident, run.peak_resident_bytes);
  add(Metric::allocation_rate, summary.allocation_rate);
  add(Metric::promotion_rate, summary.promotion_rate);
  add(Metric::concurrent_cpu, summary.concurrent_cpu_ms);
  add(Metric::stall_time, summary.stalls.total_ms);
  // Peers and logs tell neither their workers nor their waste, so a zero from them means unknown.
  if (summary.wasted_bytes > 0 || figures.contains(Metric::objects_traced))
    add(Metric::wasted, summary.wasted_bytes);
  if (digest.utilisation) {
    const auto [over_1ms, over_10ms, over_100ms, over_1s] = *digest.utilisation;
    set_from(Metric::mmu_1ms, {over_1ms, over_10ms, over_100ms, over_1s}, figures);
  }
  if (const auto& at = run.latency) {
    set_from(Metric::request_p50,
             {at->p50_ms, at->p90_ms, at->p99_ms, at->p999_ms, at->p9999_ms, at->max_ms}, figures);
  }
  return figures;
}

Unit unit_of(const Gauge& gauge) {
  constexpr std::array units{Unit::bytes, Unit::milliseconds, Unit::share, Unit::count};
  return units.at(static_cast<std::size_t>(gauge.unit));
}

// A JVM reads its CPU time from the kernel's clock ticks.
double tick_of(Metric metric, std::span<const double> samples) {
  constexpr double tick_ms = 10;
  const auto is_on_a_tick = [](double ms) { return std::fmod(ms, tick_ms) == 0; };
  return metric == Metric::cpu_time && std::ranges::all_of(samples, is_on_a_tick) ? tick_ms : 0;
}

}  // namespace

std::span<const MetricInfo> all_metrics() { return metric_table; }

const MetricInfo& info(Metric metric) {
  return *std::ranges::find(metric_table, metric, &MetricInfo::metric);
}

bool is_shown(const Comparison& comparison, Metric metric) {
  return std::ranges::any_of(comparison.cells, [metric](const Cell& cell) {
    return cell.metrics.contains(metric) &&
           (metric < Metric::mixed_count || cell.metrics.at(metric).value > 0);
  });
}

bool is_precise(const Comparison& comparison, double precision) {
  for (const Cell& cell : comparison.cells) {
    for (const Metric metric : {Metric::total_pause, Metric::wall_time}) {
      const auto mean = cell.metrics.find(metric);
      if (cell.failures != 0 || mean == cell.metrics.end() || mean->second.value == 0) continue;
      const std::optional<double> margin = relative_margin(mean->second);
      if (!margin || *margin > precision) return false;
    }
  }
  return true;
}

Interval range_of(Unit unit) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  return {unit == Unit::multiple ? 1.0 : 0.0, unit == Unit::share ? 1 : unlimited};
}

std::map<Metric, double> figures_of(const Run& run) { return figures_with(digest_of(run), run); }

Measurements measure(std::span<const Run> runs, std::span<const std::size_t> indexes) {
  Measurements means;
  std::map<Metric, std::vector<double>> samples;
  std::map<std::string, std::vector<double>> gauge_samples;
  std::vector<double> mutator_wall_ms;
  std::vector<double> mutator_cpu_ms;
  std::vector<std::pair<double, std::size_t>> by_total_pause;
  for (const std::size_t index : indexes) {
    const Run& run = runs[index];
    means.failures += run.status != RunStatus::done;
    if (run.status != RunStatus::done) continue;
    const Digest digest = digest_of(run);
    const RunSummary& summary = digest.summary;
    for (const auto& [metric, value] : figures_with(digest, run)) samples[metric].push_back(value);
    for (const Gauge& gauge : summary.gauges) {
      gauge_samples[gauge.name].push_back(gauge.value);
      means.gauges[gauge.name].unit = unit_of(gauge);
    }
    const double gc_cpu_ms = summary.gc_cpu_ms.value_or(0) + summary.concurrent_cpu_ms.value_or(0);
    if (run.wall_ms) mutator_wall_ms.push_back(*run.wall_ms - summary.stops.total_ms);
    if (run.cpu_ms) mutator_cpu_ms.push_back(*run.cpu_ms - gc_cpu_ms);
    by_total_pause.emplace_back(summary.stops.total_ms, index);
    add_to_mean(means.workers, summary.workers, static_cast<double>(by_total_pause.size()));
  }

  const bool is_sequential = std::ranges::any_of(indexes, [runs](std::size_t index) {
    return runs[index].trial && runs[index].trial->precision > 0;
  });
  const auto estimate = [is_sequential](std::span<const double> values, double tick, Unit unit) {
    const Estimate mean = mean_of(values, tick);
    return bounded(is_sequential ? after_sequential_stopping(mean) : mean, range_of(unit));
  };
  for (const auto& [metric, values] : samples) {
    means.metrics[metric] = estimate(values, tick_of(metric, values), info(metric).unit);
  }
  for (auto& [name, gauge] : means.gauges)
    gauge.mean = estimate(gauge_samples[name], 0, gauge.unit);
  if (!mutator_wall_ms.empty()) means.mutator_wall_ms = mean_of(mutator_wall_ms).value;
  if (!mutator_cpu_ms.empty()) means.mutator_cpu_ms = mean_of(mutator_cpu_ms).value;
  std::ranges::sort(by_total_pause);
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
      return fmt::format("{:.{}f}", value, value == std::floor(value) || value >= 1000 ? 0 : 1);
    case Unit::milliseconds:
      return format_number(value) + " ms";
    case Unit::nanoseconds:
      return format_number(value) + " ns";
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

std::string format_value(const Gauge& gauge) { return format_value(gauge.value, unit_of(gauge)); }

}  // namespace gclab
