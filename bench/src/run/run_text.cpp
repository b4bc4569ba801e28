#include "run/run_text.hpp"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

std::string time_text(double ms) { return format_value(ms, Unit::milliseconds); }

std::string summary_row(const char* label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<13}{}\n", label, text);
}

std::string list_row(const char* label, const std::vector<std::string>& items) {
  return summary_row(label, fmt::to_string(fmt::join(items, ", ")));
}

std::string headline_of(const Run& run) {
  std::string text = run.workload + " under " + run.collector;
  if (run.gc_threads > 1) text += fmt::format(", {} GC threads", run.gc_threads);
  if (!run.runtime.empty()) text += ", " + run.runtime;
  if (run.out_of_memory) {
    text += run.status == RunStatus::done ? ": caught an out-of-memory error" : ": out of memory";
  }
  return text + '\n';
}

// By kind, and the steps of a concurrent cycle by name: "12 young, 2 Pause Remark".
std::string collections_row(const Run& run, const RunSummary& summary) {
  std::vector<std::string> counts;
  if (summary.young.count > 0 || find_space(run.final, "old") != nullptr) {
    counts.push_back(fmt::format("{} young", summary.young.count));
  }
  counts.push_back(fmt::format("{} full", summary.full.count));
  if (summary.mixed.count > 0) counts.push_back(fmt::format("{} mixed", summary.mixed.count));
  for (const auto& [name, count] : summary.cycle_by_name) {
    counts.push_back(fmt::format("{} {}", count, name));
  }
  return list_row("Collections", counts);
}

std::string pause_rows(const Run& run, const RunSummary& summary) {
  if (summary.stops.count == 0) return summary_row("Collections", "none");
  const Distribution& stops = summary.stops;
  return collections_row(run, summary) +
         summary_row("Pauses", fmt::format("{} in all; p50 {}, p99 {}, longest {}",
                                           time_text(stops.total_ms), time_text(stops.p50_ms),
                                           time_text(stops.p99_ms), time_text(stops.max_ms)));
}

std::string time_row(const Run& run, const RunSummary& summary) {
  std::vector<std::string> text;
  if (run.wall_ms) text.push_back(time_text(*run.wall_ms));
  if (summary.throughput) {
    text.push_back(format_value(*summary.throughput, Unit::share) + " of it outside pauses");
  }
  if (run.cpu_ms) text.push_back(time_text(*run.cpu_ms) + " of CPU");
  return list_row("Run", text);
}

std::string memory_rows(const Run& run) {
  std::vector<std::string> totals;
  if (run.allocated_bytes) totals.push_back(format_size(*run.allocated_bytes) + " allocated");
  if (run.peak_resident_bytes) {
    totals.push_back("at most " + format_size(*run.peak_resident_bytes) + " resident");
  }
  std::vector<std::string> spaces;
  for (const SpaceUsage& space : run.final) {
    spaces.push_back(fmt::format("{} {} of {}", space.name, format_size(space.used),
                                 format_size(space.capacity)));
  }
  return list_row("Memory", totals) + list_row("At the end", spaces);
}

std::string latency_row(const RequestLatency& latency) {
  return summary_row(
      "Requests",
      fmt::format("{}; p50 {}, p99 {}, p99.9 {}, p99.99 {}, longest {}", latency.requests,
                  time_text(latency.p50_ms), time_text(latency.p99_ms), time_text(latency.p999_ms),
                  time_text(latency.p9999_ms), time_text(latency.max_ms)));
}

// Each row ends with its remark.
std::string speed_up_rows(const std::vector<PredictedSpeedUp>& points, const char* label,
                          const char* of_workers, const char* of_speed_ups) {
  if (points.empty()) return "";
  std::string workers;
  std::string speed_ups;
  for (const PredictedSpeedUp& point : points) {
    workers += fmt::format("{:<7}", point.workers);
    speed_ups += fmt::format("{:<7.1f}", point.speed_up);
  }
  return summary_row(label, workers + of_workers) +
         summary_row("Speed-up", speed_ups + of_speed_ups);
}

}  // namespace

std::string run_text(const Run& run) {
  const RunSummary summary = summarise(run);
  std::ostringstream text;
  text << headline_of(run) << pause_rows(run, summary) << time_row(run, summary)
       << memory_rows(run);
  if (run.latency) text << latency_row(*run.latency);
  text << speed_up_rows(run.simulated_speed_up, "Simulated", "workers, under a virtual clock",
                        "simulated, of total pause")
       << speed_up_rows(run.predicted_speed_up, "Tracers", "ideal workers, at the end of the run",
                        "at most: a model of the heap's shape");
  if (run.checksum) text << summary_row("Checksum", fmt::format("{:016x}", *run.checksum));
  print_findings(text, diagnose(run));
  return text.str();
}

}  // namespace gclab
