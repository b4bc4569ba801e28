#include "analysis/configuration.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

bool sets_runs_apart(std::string_view flag) {
  for (const char* prefix : {"--collector", "-XX:ParallelGCThreads=", "-Xlog", "-verbose"}) {
    if (flag.starts_with(prefix)) return false;
  }
  return flag.starts_with('-') && !is_collector_switch(flag);
}

// Clocks count nanoseconds, so two runs of one configuration never agree in all of these.
auto identity_of(const Run& run) {
  const Distribution stops = summarise(run).stops;
  return std::tuple(run.trial ? run.trial->repetition : 0, run.status, run.wall_ms, run.cpu_ms,
                    run.peak_resident_bytes, stops.count, stops.total_ms);
}

void drop_copies(std::vector<std::size_t>& indexes, std::span<const Run> runs) {
  if (indexes.size() == 1) return;
  std::set<decltype(identity_of(runs[0]))> seen;
  std::erase_if(indexes, [&](std::size_t i) { return !seen.insert(identity_of(runs[i])).second; });
}

}  // namespace

bool is_collector_switch(std::string_view flag) {
  return (flag.starts_with("-XX:+Use") || flag.starts_with("-XX:-Use")) && flag.ends_with("GC") &&
         flag.find("With") == std::string_view::npos;  // as in UseAdaptiveSizePolicyWithSystemGC
}

Configuration configuration_of(const Run& run) {
  Configuration configuration;
  if (is_from_log(run)) {
    configuration.work.workload = "GC logs";
    configuration.contender = run.workload;
    return configuration;
  }
  configuration.machine = run.machine;
  configuration.work = {run.workload, run.parameters, run.source_hash};
  configuration.runtime = run.runtime;
  if (const auto& trial = run.trial) {
    configuration.heap = {trial->heap_bytes, trial->heap_multiple};
    configuration.any_heap = trial->any_heap;
    configuration.contender = trial->contender;
    configuration.threads = trial->threads;
    configuration.build = trial->fingerprint;
  } else {
    configuration.contender = run.collector;
    configuration.threads = run.gc_threads;
    configuration.build = run.version + ' ' + run.build;
  }
  for (const std::string& flag : run.trial ? run.trial->setting : run.flags) {
    if (sets_runs_apart(flag)) configuration.flags.push_back(flag);
  }
  return configuration;
}

std::vector<Repetitions> group_repetitions(std::span<const Run> runs) {
  std::vector<Repetitions> groups;
  std::map<Configuration, std::size_t> group_of;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto [entry, is_new] = group_of.try_emplace(configuration_of(runs[index]), groups.size());
    if (is_new) groups.push_back({entry->first, {}});
    groups[entry->second].runs.push_back(index);
  }
  for (Repetitions& group : groups) drop_copies(group.runs, runs);
  const auto position = [runs](const Repetitions& group) {
    const std::optional<Trial>& trial = runs[group.runs.front()].trial;
    return trial ? trial->position : 0;
  };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const auto& a, const auto& b) { return position(a) < position(b); });
  return groups;
}

std::string describe(const Work& work) {
  std::string text = work.workload;
  for (const auto& [name, value] : work.parameters) text += fmt::format(" {}={}", name, value);
  return work.source_hash.empty() ? text : fmt::format("{} (script {})", text, work.source_hash);
}

std::string describe(const HeapSize& heap) {
  if (heap.multiple == 0) return heap.bytes == 0 ? "" : format_size(heap.bytes);
  if (heap.bytes == 0) return fmt::format("{}x", heap.multiple);
  return fmt::format("{}x ({})", heap.multiple, format_size(heap.bytes));
}

}  // namespace gclab
