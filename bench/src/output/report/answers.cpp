#include "output/report/answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>

#include <gclab/bench/run_statistics.hpp>

#include "analysis/caveats.hpp"

namespace gclab::report {
namespace {

constexpr Metric headline_metrics[] = {Metric::total_pause, Metric::max_pause, Metric::wall_time,
                                       Metric::request_p99};

std::string time_in_words(double ms) {
  if (ms < 1000) return format_value(ms, Unit::milliseconds);
  const double seconds = ms / 1000;
  return seconds < 7200 ? fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 1)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::string longest_stop(const Run& run) {
  const std::vector<StopInterval> stops = stops_of(run);
  const StopInterval& stop = *std::ranges::max_element(stops, {}, &StopInterval::duration_ms);
  std::string text = fmt::format("The longest stop took {}", time_in_words(stop.duration_ms));
  if (run.has_instants)
    text += fmt::format(" and began {} into the run", time_in_words(stop.start_ms));
  return text + '.';
}

const Verdict* verdict_in(const Comparison& comparison, Metric metric) {
  const auto found = std::ranges::find(comparison.verdicts, metric, &Verdict::metric);
  return found == comparison.verdicts.end() ? nullptr : &*found;
}

void add_failures(std::vector<std::string>& sentences, const Sweep& sweep,
                  std::span<const Run> runs) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> heaps_by_failure;
  for (const Comparison& comparison : sweep.comparisons) {
    for (const Cell& cell : comparison.cells) {
      const auto ran_out = [&](std::size_t run) { return runs[run].out_of_memory; };
      if (cell.failure.empty() && std::ranges::none_of(cell.runs, ran_out)) continue;
      const bool is_log = is_from_log(runs[cell.typical_run]);
      auto& heaps =
          heaps_by_failure[{is_log ? cell.label : sweep.title + " under " + cell.label,
                            cell.failure.empty() ? "out of memory, but went on" : cell.failure}];
      if (!comparison.heap_label.empty()) heaps.push_back(comparison.heap_label);
    }
  }
  for (const auto& [what, heaps] : heaps_by_failure) {
    sentences.push_back(fmt::format("{}{}{}: {}.", what.first, heaps.empty() ? "" : " in ",
                                    fmt::join(heaps, ", "), what.second));
  }
}

}  // namespace

std::string answer_for(const Run& run, const std::string& name) {
  const RunSummary summary = summarise(run);
  const std::size_t stops = summary.stops.count;
  const bool is_whole = run.status == RunStatus::done && (!run.log || run.log->caveats.empty());
  std::string text =
      name + (is_whole ? " never paused." : " may have paused, but its record shows no pause.");
  if (stops > 0) {
    text = fmt::format("{} paused {}, for {} in all", name,
                       stops == 1 ? "once" : fmt::format("{} times", stops),
                       time_in_words(summary.stops.total_ms));
    if (summary.throughput) {
      text += fmt::format(": {} of {}", format_value(1 - *summary.throughput, Unit::share),
                          time_in_words(elapsed_ms(run).value_or(0)));
    }
    text += stops == 1 ? "." : ". " + longest_stop(run);
    if (run.pauses.size() > stops) {
      text += fmt::format(" There were {} collections, since some ran back to back in one stop.",
                          run.pauses.size());
    }
  }
  if (!run.stalls.empty()) {
    text += fmt::format(" Outside pauses, its threads stalled for {}.",
                        time_in_words(summary.stalls.total_ms));
  }
  if (run.status == RunStatus::out_of_memory || run.out_of_memory) {
    return text + " It ran out of memory.";
  }
  return run.status == RunStatus::done ? text : text + " It did not finish.";
}

std::vector<std::string> answers_for(const Comparison& comparison) {
  std::vector<std::string> sentences;
  for (const Metric metric : headline_metrics) {
    if (const Verdict* verdict = verdict_in(comparison, metric)) {
      sentences.push_back(fmt::format("{}: {}.", info(metric).label, verdict->text));
    }
  }
  return sentences;
}

std::vector<std::string> warnings_on(const Experiment& experiment, std::span<const Run> runs) {
  std::vector<std::string> sentences = experiment.checksum_conflicts;
  std::ranges::move(simulation_caveats(runs), std::back_inserter(sentences));
  for (const Run& run : runs) {
    if (!run.log) continue;
    for (const std::string& caveat : run.log->caveats) {
      sentences.push_back(runs.size() == 1 ? caveat : run.workload + ": " + caveat);
    }
  }
  return sentences;
}

std::vector<std::string> failures_in(const Experiment& experiment, std::span<const Run> runs) {
  std::vector<std::string> sentences;
  if (runs.size() == 1) return sentences;
  for (const Study& study : experiment.studies) {
    for (const Sweep& sweep : study.sweeps) add_failures(sentences, sweep, runs);
  }
  return sentences;
}

}  // namespace gclab::report
