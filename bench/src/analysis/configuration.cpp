#include "analysis/configuration.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

bool sets_runs_apart(std::string_view flag) {
  for (const char* prefix : {"--collector", "-XX:ParallelGCThreads=", "-Xlog", "-verbose"}) {
    if (flag.starts_with(prefix)) return false;
  }
  return flag.starts_with('-') && !is_collector_switch(flag);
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
  configuration.work = {run.workload, run.parameters};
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
  return text;
}

std::string describe(const HeapSize& heap) {
  if (heap.multiple == 0) return heap.bytes == 0 ? "" : format_size(heap.bytes);
  if (heap.bytes == 0) return fmt::format("{}x", heap.multiple);
  return fmt::format("{}x ({})", heap.multiple, format_size(heap.bytes));
}

}  // namespace gclab
