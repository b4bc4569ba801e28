#include "experiment/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

// The target with every combination of the varied parameters, or else of the varied flags.
std::vector<Target> combinations(const Target& base, const std::vector<Variation>& variations,
                                 bool of_parameters) {
  std::vector<Target> targets{base};
  for (const Variation& variation : variations) {
    if (variation.is_parameter() != of_parameters) continue;
    std::vector<Target> varied;
    for (const Target& target : targets) {
      for (const std::string& value : variation.values) {
        variation.apply(value, varied.emplace_back(target));
      }
    }
    targets = std::move(varied);
  }
  return targets;
}

template <class T>
std::vector<T> or_unset(const std::vector<T>& dimension) {
  return dimension.empty() ? std::vector<T>(1) : dimension;
}

class Planner {
 public:
  Planner(const Registry& registry, const Matrix& matrix)
      : registry_(registry),
        matrix_(matrix),
        program_(fingerprint_of(read_file("/proc/self/exe"))) {}

  Plan plan(const MinimumHeap& minimum_heap) && {
    check_size();
    check_variations();
    for (const Target& work : works()) add_cells(work);
    if (!matrix_.jvms.empty() && jvms_.empty()) refuse_unused_jvm();
    for (const Job& cell : plan_.cells) check_flags(cell);
    size_heaps(minimum_heap);
    return std::move(plan_);
  }

 private:
  bool is_suite() const { return matrix_.target.name == "all"; }

  // In the suite, a parameter goes to the workloads that have it.
  std::vector<Target> works() const {
    std::vector<Target> varied = combinations(matrix_.target, matrix_.variations, true);
    for (Target& target : varied) target.resolve_choices(registry_.workloads);
    if (!is_suite()) return varied;
    std::vector<Target> suite;
    std::set<Work> seen;
    auto unknown = varied.front().parameters;
    for (const Workload& workload : registry_.workloads.workloads()) {
      if (!workload.is_in_suite) continue;
      const auto is_known = [&](const auto& parameter) {
        return std::ranges::count(workload.parameters, parameter.first, &Parameter::name) != 0;
      };
      std::erase_if(unknown, is_known);
      for (Target work : varied) {
        work.name = workload.name;
        std::erase_if(work.parameters, std::not_fn(is_known));
        if (seen.insert({work.name, work.parameters}).second) suite.push_back(std::move(work));
      }
    }
    if (unknown.empty()) return suite;
    throw BadInput(
        fmt::format("no workload of the suite has a parameter '{}'; see `gclab list workloads`",
                    unknown.begin()->first));
  }

  void check_size() const {
    auto cells = static_cast<double>(matrix_.contenders.size());
    if (is_suite()) cells *= static_cast<double>(registry_.workloads.workloads().size());
    cells *= static_cast<double>(or_unset(matrix_.threads).size() * or_unset(matrix_.heaps).size());
    for (const Variation& variation : matrix_.variations) {
      cells *= static_cast<double>(variation.values.size());
    }
    if (cells > max_cells) {
      throw BadInput(fmt::format("the matrix has over {} cells; vary less at a time", max_cells));
    }
  }

  Job job_for(const Target& target, const std::string& contender) const {
    Job job;
    job.target = target;
    job.facts = look_up_target(registry_, target);
    job.collector = collector_of(contender);
    job.trial.contender = contender;
    job.trial.setting = target.words();
    job.trial.setting.erase(job.trial.setting.begin());
    job.trial.fingerprint =
        target.is_scenario() ? fingerprint_of(program_ + read_file(target.name)) : program_;
    return job;
  }

  // A peer runs once for a flag that it ignores, or noise would read as the flag's effect.
  std::vector<Variation> variations_for(const std::string& contender) const {
    std::vector<Variation> variations = matrix_.variations;
    std::erase_if(variations, [&](const Variation& each) { return !heeds(contender, each); });
    return variations;
  }

  void check_variations() const {
    for (const Variation& variation : matrix_.variations) {
      const auto is_heeded_by = [&](const std::string& each) { return heeds(each, variation); };
      if (std::ranges::any_of(matrix_.contenders, is_heeded_by)) continue;
      throw BadInput(
          fmt::format("--vary {} would change nothing: these peers ignore it", variation.name));
    }
  }

  void add_cells(const Target& work) {
    const std::vector<HeapSize> heaps = or_unset(matrix_.heaps);
    for (const HeapSize& heap : heaps) {
      for (const std::string& contender : matrix_.contenders) {
        const ContenderFacts facts = look_up_contender(registry_, collector_of(contender), work);
        if (!facts.has_heap_size && heap != heaps.front()) continue;
        for (const Target& target : combinations(work, variations_for(contender), false)) {
          Job job = job_for(target, contender);
          job.cannot_run = facts.cannot_run;
          job.trial.any_heap = !facts.has_heap_size;
          job.trial.heap_bytes = facts.has_heap_size ? heap.bytes : 0;
          job.trial.heap_multiple = facts.has_heap_size ? heap.multiple : 0;
          add_on_each_jvm(job, facts.has_threads);
        }
      }
    }
  }

  void add_on_each_jvm(Job job, bool has_threads) {
    if (!find_java_peer(job.collector)) return add_with_each_thread_count(job, has_threads);
    for (const std::shared_ptr<Jvm>& jvm : jvms()) {
      job.jvm = jvm;
      job.trial.fingerprint = fingerprint_of(program_ + jvm->banner());
      add_with_each_thread_count(job, has_threads && !jvm->has_own_thread_count());
    }
  }

  void add_with_each_thread_count(Job job, bool has_threads) {
    for (const unsigned threads : has_threads ? or_unset(matrix_.threads) : std::vector{0U}) {
      job.trial.threads = threads;
      job.predicts_speed_up = threads != 0 && threads == matrix_.threads.front() &&
                              registry_.collectors.contains(job.collector);
      job.trial.position = static_cast<unsigned>(plan_.cells.size());
      plan_.cells.push_back(job);
    }
  }

  const std::vector<std::shared_ptr<Jvm>>& jvms() {
    if (!jvms_.empty()) return jvms_;
    std::set<std::string> seen;  // one JVM may go by several paths
    for (const std::string& words : or_unset(matrix_.jvms)) {
      auto jvm = std::make_shared<Jvm>(words.empty() ? "java" : words);
      if (seen.insert(jvm->name() + jvm->banner()).second) jvms_.push_back(std::move(jvm));
    }
    return jvms_;
  }

  // Under the default collector, for a flag that only some contenders ignore is no mistake.
  ParsedFlags parsed_flags(const Job& job) const {
    FlagDefaults defaults = machine_defaults_;
    defaults.heap_bytes = job.facts.default_heap_bytes;
    return parse_flags(job.flags(), defaults);
  }

  void check_flags(const Job& job) {
    std::vector<std::string> warnings = parsed_flags(job).warnings;
    if (job.trial.position == 0) warnings.push_back(describe(parsed_flags(job).ineffective));
    if (matrix_.contenders.size() > 1 &&
        std::ranges::any_of(job.target.flags, is_collector_switch)) {
      warnings.emplace_back(
          "-XX:+Use...GC has no effect here; --collectors chooses the collectors");
    }
    for (const std::string& warning : warnings) {
      if (warning.empty() || std::ranges::count(plan_.warnings, warning) != 0) continue;
      plan_.warnings.push_back(warning);
    }
  }

  void size_heaps(const MinimumHeap& minimum_heap) {
    std::map<Work, std::size_t> minimums;
    for (Job& cell : plan_.cells) {
      if (cell.trial.heap_multiple == 0) continue;
      const auto [minimum, is_new] =
          minimums.try_emplace({cell.target.name, cell.facts.parameters});
      if (is_new) {
        const Target unvaried{cell.target.name, cell.target.parameters, matrix_.target.flags};
        minimum->second = minimum_heap(job_for(unvaried, Options{}.collector));
      }
      const double bytes = cell.trial.heap_multiple * static_cast<double>(minimum->second);
      cell.trial.heap_bytes =
          round_up(static_cast<std::size_t>(std::round(bytes)), heap_grain_bytes);
      cell.minimum_heap_bytes = minimum->second;
      check_flags(cell);
    }
  }

  const Registry& registry_;
  const Matrix& matrix_;
  const std::string program_;  // its fingerprint
  const FlagDefaults machine_defaults_;
  std::vector<std::shared_ptr<Jvm>> jvms_;
  Plan plan_;
};

}  // namespace

void Matrix::vary(const Variation& variation) {
  const bool is_threads = variation.name == "ParallelGCThreads";
  const bool is_heap = variation.name == "Xmx" || variation.name == "Xms";
  if ((is_threads && !threads.empty()) || (is_heap && !heaps.empty()) ||
      std::ranges::count(variations, variation.name, &Variation::name) != 0) {
    throw BadInput(
        fmt::format("{} is varied twice; give all its values in one list", variation.name));
  }
  if (!is_threads) return variations.push_back(variation);
  for (const std::string& value : variation.values) threads.push_back(parse_threads(value).front());
}

Plan plan_experiment(const Registry& registry, const Matrix& matrix,
                     const MinimumHeap& minimum_heap) {
  return Planner(registry, matrix).plan(minimum_heap);
}

}  // namespace gclab
