#include "analysis/labels.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gclab {
namespace {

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
  return run.trial &&
         std::any_of(run.trial->setting.begin(), run.trial->setting.end(),
                     [&](const std::string& word) { return word.starts_with(parameter + '='); });
}

std::string_view failure_in_words(RunStatus status) {
  switch (status) {
    case RunStatus::out_of_memory:
      return "out of memory";
    case RunStatus::damaged:
      return "damaged its heap";
    case RunStatus::timed_out:
      return "timed out";
    case RunStatus::unsupported:
      return "cannot run";
    default:
      return "crashed";
  }
}

}  // namespace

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
    return !was_asked_for(run, parameter.first) &&
           std::none_of(others.begin(), others.end(), differs);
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

  std::vector<std::string> clauses;
  for (const auto& [status, failed] : by_status) {
    std::string& text = clauses.emplace_back(failure_in_words(status));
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
