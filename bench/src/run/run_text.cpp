#include "run/run_text.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <numeric>
#include <sstream>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/caveats.hpp"
#include "analysis/findings/profile.hpp"
#include "system/counted.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

std::string time_text(double ms) { return format_value(ms, Unit::milliseconds); }

std::string summary_row(const char* label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<13}{}\n", label, text);
}

std::string list_row(const char* label, const std::vector<std::string>& items) {
  return summary_row(label, fmt::to_string(fmt::join(items, ", ")));
}

std::string title_of(const Run& run) {
  std::string text = run.workload + " under " + run.collector;
  if (run.gc_threads > 1) text += fmt::format(", {} GC threads", run.gc_threads);
  if (!run.runtime.empty()) text += ", " + run.runtime;
  return text;
}

std::string headline_of(const Run& run) {
  std::string text = title_of(run);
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

std::string concurrency_rows(const Run& run, const RunSummary& summary) {
  double total_ms = 0;
  for (const ConcurrentPhase& phase : run.concurrent) total_ms += phase.duration_ms;
  std::vector<std::string> phases;
  if (!run.concurrent.empty()) {
    phases.push_back(
        fmt::format("{}, {} in all", counted(run.concurrent.size(), "phase"), time_text(total_ms)));
  }
  if (summary.concurrent_cpu_ms > 0)
    phases.push_back(time_text(*summary.concurrent_cpu_ms) + " of CPU");
  const Distribution& stalls = summary.stalls;
  return list_row("Concurrent", phases) +
         summary_row("Stalls",
                     stalls.count == 0
                         ? ""
                         : fmt::format("{}, {} in all; longest {}", stalls.count,
                                       time_text(stalls.total_ms), time_text(stalls.max_ms)));
}

std::string time_row(const Run& run, const RunSummary& summary) {
  std::vector<std::string> text;
  if (run.wall_ms) text.push_back(time_text(*run.wall_ms));
  if (summary.throughput) {
    const bool waits = run.log && run.log->safepoint_wait_ms > 0;
    text.push_back(format_value(*summary.throughput, Unit::share) + " of it outside pauses" +
                   (waits ? " and safepoint waits" : ""));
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
std::string speed_up_columns(const std::vector<PredictedSpeedUp>& points) {
  std::string columns;
  for (const PredictedSpeedUp& point : points) columns += fmt::format("{:<7.1f}", point.speed_up);
  return columns;
}

std::string speed_up_rows(const std::vector<PredictedSpeedUp>& points, const char* label,
                          const char* of_workers, const char* of_speed_ups) {
  if (points.empty()) return "";
  std::string workers;
  for (const PredictedSpeedUp& point : points) workers += fmt::format("{:<7}", point.workers);
  return summary_row(label, workers + of_workers) +
         summary_row("Speed-up", speed_up_columns(points) + of_speed_ups);
}

std::string simulation_rows(const Run& run) {
  std::string rows = speed_up_rows(run.simulated_speed_up, "Simulated",
                                   "workers, under a virtual clock", "simulated, of total pause");
  if (!run.simulation) return rows;
  const SimulationRecord& simulation = *run.simulation;
  return rows +
         summary_row("Ceiling", fmt::format("{}simulated, if memory moves {:g} GB/s at most",
                                            speed_up_columns(simulation.speed_up_with_ceiling),
                                            simulation.bandwidth_gb_per_s)) +
         summary_row(
             "Costs",
             fmt::format("{}: a cache line {:.0f} ns, a wake-up {:.0f} us, helpers {:.2f}x as slow",
                         simulation.costs_are_measured ? "measured" : "assumed",
                         simulation.cache_line_ms * 1e6, simulation.sleeping_arrival_ms * 1e3,
                         simulation.helper_slowdown));
}

std::string bytes_text(double bytes) { return format_size(static_cast<std::size_t>(bytes)); }

std::string heap_rows(const Run& run, const findings::Profile& profile) {
  std::vector<std::string> heap;
  const auto first = static_cast<double>(total_capacity(run.initial));
  if (first > 0 && first < 0.9 * profile.peak_capacity) {
    heap.push_back(
        fmt::format("grew from {} to {}", bytes_text(first), bytes_text(profile.peak_capacity)));
  } else if (profile.peak_capacity > 0) {
    heap.push_back(bytes_text(profile.peak_capacity));
  }
  if (profile.young_capacity > 0) heap.push_back("young " + bytes_text(profile.young_capacity));
  if (run.max_heap_bytes > 0) heap.push_back("maximum " + format_size(run.max_heap_bytes));
  std::string live;
  if (profile.live_is_measured) {
    live = fmt::format("{}{} at its peak, {} at the last collection of the whole heap",
                       profile.live_is_exact() ? "" : "at most ", bytes_text(profile.live),
                       bytes_text(profile.collected.back().bytes));
  } else if (profile.live > 0) {
    live = fmt::format("at most {}; no late collection of the whole heap tells more",
                       bytes_text(profile.live));
  }
  return list_row("Heap", heap) + summary_row("Live data", live);
}

std::string rates_row(const RunSummary& summary) {
  std::vector<std::string> rates;
  for (const auto& [what, rate] : {std::pair("allocation", summary.allocation_rate),
                                   std::pair("promotion", summary.promotion_rate)}) {
    if (rate)
      rates.push_back(fmt::format("{} {}", what, format_value(*rate, Unit::bytes_per_second)));
  }
  return list_row("Rates", rates);
}

std::string safepoint_rows(const LogFacts& log) {
  std::vector<std::string> items;
  if (log.safepoint_wait_ms > 0) {
    items.push_back(fmt::format("{} of waiting for threads to stop, longest {}",
                                time_text(log.safepoint_wait_ms),
                                time_text(log.longest_safepoint_wait_ms)));
  }
  if (log.other_stops_ms >= 1) items.push_back(time_text(log.other_stops_ms) + " of other work");
  return list_row("Safepoints", items);
}

std::string title_of(const Pause& pause) {
  const std::string name = pause.name.empty() ? default_pause_name(pause.kind) : pause.name;
  return printable(pause.cause.empty() ? name : fmt::format("{} ({})", name, pause.cause));
}

void print_causes(std::ostream& out, const Run& run) {
  constexpr std::size_t most_rows = 10;
  std::map<std::pair<std::string_view, std::string_view>, std::pair<const Pause*, Distribution>>
      by_cause;
  for (const Pause& pause : run.pauses) {
    auto& [example, times] = by_cause[{pause.name, pause.cause}];
    example = &pause;
    ++times.count;
    times.total_ms += pause.duration_ms;
    times.max_ms = std::max(times.max_ms, pause.duration_ms);
  }
  std::vector<std::pair<const Pause*, Distribution>> rows;
  rows.reserve(by_cause.size());
  for (const auto& [cause, row] : by_cause) rows.push_back(row);
  std::ranges::stable_sort(rows, {}, [](const auto& row) { return -row.second.total_ms; });
  rows.resize(std::min(rows.size(), most_rows));
  TextTable table;
  table.add_row({"  Pauses by cause", "Count", "Total", "Longest"});
  for (const auto& [example, times] : rows) {
    table.add_row({"    " + title_of(*example), std::to_string(times.count),
                   time_text(times.total_ms), time_text(times.max_ms)});
  }
  if (by_cause.size() > rows.size())
    table.add_row({fmt::format("    and {} more", by_cause.size() - rows.size())});
  table.print(out);
}

// By the JVM's uptime and the date, where the log has them, so that its line can be found.
std::string instant_text(const Run& run, double time_ms) {
  constexpr double latest_date_ms = 1e13;
  if (!run.has_instants) return "";
  std::string text = fmt::format("at {:.3f} s", (run.log->uptime_ms.value_or(0) + time_ms) / 1000);
  const double date_ms = run.log->date_ms.value_or(-1 - time_ms) + time_ms;
  if (date_ms < 0 || date_ms > latest_date_ms) return text;
  return text +
         fmt::format(", {:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(date_ms / 1000)));
}

void print_longest(std::ostream& out, const Run& run) {
  constexpr std::size_t shown = 3;
  std::vector<std::size_t> all(run.pauses.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::size_t> longest(std::min(all.size(), shown));
  const auto by_length = [&](std::size_t i) { return -run.pauses[i].duration_ms; };
  std::ranges::partial_sort_copy(all, longest, {}, by_length, by_length);
  out << "  Longest pauses\n";
  for (const std::size_t i : longest) {
    const Pause& pause = run.pauses[i];
    out << fmt::format("    {:>9}  {} {}\n", time_text(pause.duration_ms), title_of(pause),
                       instant_text(run, pause.start_ms));
  }
}

}  // namespace

std::string log_text(const Run& run) {
  const RunSummary summary = summarise(run);
  findings::History history;
  for (const Pause& pause : run.pauses) history.add(pause);
  const LogFacts& log = *run.log;
  std::ostringstream text;
  text << printable(title_of(run)) << '\n'
       << heap_rows(run, findings::Profile(run, history)) << rates_row(summary)
       << time_row(run, summary)
       << (log.pauses_logged ? pause_rows(run, summary)
                             : summary_row("Pauses", "the log does not show them"))
       << safepoint_rows(log) << concurrency_rows(run, summary)
       << summary_row("Memory", run.out_of_memory ? "ran out: " + printable(log.exhausted)
                                                  : "no OutOfMemoryError in the log");
  if (!run.pauses.empty()) {
    print_causes(text << '\n', run);
    print_longest(text << '\n', run);
  }
  return text.str();
}

std::string run_text(const Run& run) {
  const RunSummary summary = summarise(run);
  std::ostringstream text;
  text << headline_of(run) << pause_rows(run, summary) << concurrency_rows(run, summary)
       << time_row(run, summary) << memory_rows(run);
  if (run.latency) text << latency_row(*run.latency);
  text << simulation_rows(run)
       << speed_up_rows(run.predicted_speed_up, "Tracers", "ideal workers, at the end of the run",
                        "at most: a model of the heap's shape");
  if (run.checksum) text << summary_row("Checksum", fmt::format("{:016x}", *run.checksum));
  for (const std::string& caveat : simulation_caveats({&run, 1}))
    print_paragraph(text, "Warning: ", caveat);
  print_findings(text, diagnose(run));
  return text.str();
}

}  // namespace gclab
