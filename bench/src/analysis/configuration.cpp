#include "analysis/configuration.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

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

// What the configurations of one sweep have and have not in common.
class Differences {
 public:
  explicit Differences(std::span<const Repetitions> groups) : groups_(groups.size()) {
    for (const Repetitions& group : groups) {
      const Configuration& each = group.configuration;
      for (const std::string& flag : std::set(each.flags.begin(), each.flags.end())) ++uses_[flag];
      if (!each.runtime.empty()) runtimes_.insert(each.runtime);
      builds_[each.contender + each.runtime].insert(each.build);
      threads_[each.contender].insert(each.threads);
    }
  }

  std::string contender(const Configuration& configuration) const {
    std::string name = configuration.contender;
    if (runtimes_.size() > 1 && !configuration.runtime.empty()) name += ' ' + configuration.runtime;
    for (const std::string& flag : configuration.flags) {
      if (uses_.at(flag) != groups_) name += ' ' + flag;
    }
    if (builds_.at(configuration.contender + configuration.runtime).size() > 1)
      name += " build " + configuration.build;
    for (std::size_t at; (at = name.find(" -XX:")) != std::string::npos;) name.erase(at + 1, 4);
    return name;
  }

  std::string threads(const Configuration& configuration) const {
    const unsigned count = configuration.threads;
    if (count == 0 || threads_.at(configuration.contender).size() == 1) return "";
    return fmt::format(" ({} thread{})", count, count == 1 ? "" : "s");
  }

 private:
  std::size_t groups_;
  std::map<std::string, std::size_t> uses_;  // of each flag
  std::set<std::string> runtimes_;
  std::map<std::string, std::set<std::string>> builds_;  // of each contender
  std::map<std::string, std::set<unsigned>> threads_;
};

bool was_asked_for(const Run& run, const std::string& parameter) {
  return run.trial && std::ranges::any_of(run.trial->setting, [&](const std::string& word) {
           return word.starts_with(parameter + '=');
         });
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
  std::ranges::stable_sort(groups, {}, position);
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

void name_cells(std::span<Cell> cells, std::span<const Repetitions> groups) {
  const Differences differences(groups);
  std::map<std::pair<HeapSize, std::string>, unsigned> uses;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Configuration& configuration = groups[i].configuration;
    cells[i].contender = differences.contender(configuration);
    cells[i].label = cells[i].contender + differences.threads(configuration);
    // Alike in name, as with the same flags in another order.
    const unsigned use = ++uses[{configuration.heap, cells[i].label}];
    if (use > 1) cells[i].label += fmt::format(" [{}]", use);
  }
}

std::string title_of(const Run& run, std::span<const Work> others) {
  Work shown = configuration_of(run).work;
  std::erase_if(shown.parameters, [&](const auto& parameter) {
    const auto differs = [&](const Work& other) {
      const auto theirs = other.parameters.find(parameter.first);
      return other.workload == run.workload &&
             (theirs == other.parameters.end() || theirs->second != parameter.second);
    };
    return !was_asked_for(run, parameter.first) && std::ranges::none_of(others, differs);
  });
  const auto is_other_script = [&](const Work& other) {
    return other.workload == run.workload && other.source_hash != run.source_hash;
  };
  if (std::ranges::none_of(others, is_other_script)) shown.source_hash.clear();
  return describe(shown);
}

std::string describe_failures(std::span<const Run> runs, std::span<const std::size_t> indexes) {
  std::map<RunStatus, std::vector<const Run*>> by_status;
  for (const std::size_t index : indexes) by_status[runs[index].status].push_back(&runs[index]);
  by_status.erase(RunStatus::done);

  constexpr std::array in_words{"done",    "out of memory", "damaged its heap",
                                "crashed", "timed out",     "cannot run"};
  std::vector<std::string> clauses;
  for (const auto& [status, failed] : by_status) {
    std::string& text = clauses.emplace_back(in_words.at(static_cast<std::size_t>(status)));
    if (failed.size() != indexes.size()) {
      text += fmt::format(" in {} of {} runs", failed.size(), indexes.size());
    }
    const std::string& error = failed.front()->error;
    if (status != RunStatus::out_of_memory && !error.empty()) {
      text += ": " + error.substr(0, error.find('\n'));
    }
  }
  return fmt::to_string(fmt::join(clauses, "; "));
}

}  // namespace gclab
