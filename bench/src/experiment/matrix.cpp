#include "experiment/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

#include "run/peers/peers.hpp"
#include "system/text_table.hpp"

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

std::vector<std::string> setting_of(const Target& target) {
  std::vector<std::string> words = target.assignments();
  words.insert(words.end(), target.flags.begin(), target.flags.end());
  return words;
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

  std::vector<Job> plan(const MinimumHeap& minimum_heap) && {
    check_size();
    for (const std::string& each : matrix_.contenders)
      require_contender(registry_, collector_of(each));
    for (const Target& work : works()) add_cells(work);
    check_variations();
    check_simulation();
    if (!matrix_.jvms.empty() && jvms_.empty()) refuse_unused_jvm();
    for (const Job& cell : cells_) check_flags(cell);
    warn_of_unheeded_flags();
    size_heaps(minimum_heap);
    return std::move(cells_);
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
    job.registry = &registry_;
    job.timeout = matrix_.timeout;
    job.target = target;
    job.parameters = arguments_of(registry_, target);
    job.collector = collector_of(contender);
    job.trial.contender = contender;
    job.trial.setting = setting_of(target);
    job.trial.fingerprint = fingerprint_of(program_ + target.source_hash);
    const Peer* peer = find_peer(job.collector);
    job.trial.any_heap = peer != nullptr && !peer->has_heap_size;
    if (!target.is_scenario()) {
      job.default_heap_bytes = workload_of(registry_, target).default_heap_bytes(job.parameters);
    }
    if (peer != nullptr) {
      job.cannot_run = target.is_file() ? "a peer runs only workloads, not scenarios or heap dumps"
                                        : peer->why_cannot_run(workload_of(registry_, target));
    }
    return job;
  }

  bool has_threads(const Job& job) const {
    if (job.jvm && job.jvm->has_own_thread_count()) return false;
    const Peer* peer = find_peer(job.collector);
    return peer ? peer->has_threads : registry_.collectors.find(job.collector).has_threads;
  }

  // Under the job's collector; a peer's are checked under the default one.
  ParsedFlags parsed_flags(const Job& job) const {
    FlagDefaults defaults = machine_defaults_;
    defaults.heap_bytes = job.default_heap_bytes;
    std::vector<std::string> flags = job.flags();
    if (!find_peer(job.collector)) flags.push_back("--collector=" + job.collector);
    return registry_.collectors.parse_flags(flags, defaults);
  }

  // Whether the job has this flag, and would run otherwise without it.
  bool heeds(const Job& job, const std::string& flag) const {
    if (std::ranges::count(job.target.flags, flag) == 0) return false;
    if (job.jvm) return job.jvm->heeds(registry_.collectors, flag);
    if (const Peer* peer = find_peer(job.collector)) return peer->heeds(flag);
    return std::ranges::count(parsed_flags(job).ineffective, flag, &IneffectiveFlag::flag) == 0;
  }

  // A contender runs once for a flag that it ignores, or noise would read as the flag's effect.
  // Whether it does may depend on the other flags, so all their combinations are asked.
  std::vector<Variation> variations_for(const Job& job) {
    std::vector<Variation> heeded;
    const std::vector<Target> targets = combinations(job.target, matrix_.variations, false);
    for (const Variation& variation : matrix_.variations) {
      const auto matters = [&](const Target& target) {
        Job varied = job;
        varied.target = target;
        return std::ranges::any_of(variation.values, [&](const std::string& value) {
          return heeds(varied, variation.as_flag(value));
        });
      };
      if (!variation.is_parameter() && std::ranges::none_of(targets, matters)) continue;
      heeded.push_back(variation);
      varied_.insert(variation.name);
    }
    return heeded;
  }

  void check_variations() const {
    for (const Variation& variation : matrix_.variations) {
      if (varied_.contains(variation.name)) continue;
      throw BadInput(fmt::format(
          "--vary {} would change nothing: these collectors and peers ignore it", variation.name));
    }
  }

  void check_simulation() const {
    const auto simulates = [](const Job& job) { return job.simulation.is_wanted(); };
    if (!matrix_.simulation.is_wanted() || std::ranges::any_of(cells_, simulates)) return;
    throw BadInput("--simulate-threads needs one of gclab's collectors with GC threads");
  }

  void add_cells(const Target& work) {
    const std::vector<HeapSize> heaps = or_unset(matrix_.heaps);
    for (const HeapSize& heap : heaps) {
      for (const std::string& contender : matrix_.contenders) {
        Job job = job_for(work, contender);
        if (job.trial.any_heap && heap != heaps.front()) continue;
        job.trial.heap_bytes = job.trial.any_heap ? 0 : heap.bytes;
        job.trial.heap_multiple = job.trial.any_heap ? 0 : heap.multiple;
        add_on_each_jvm(job);
      }
    }
  }

  void add_on_each_jvm(Job job) {
    if (!find_java_peer(job.collector)) return add_with_each_setting(job);
    for (const std::shared_ptr<Jvm>& jvm : jvms()) {
      job.jvm = jvm;
      job.trial.fingerprint = fingerprint_of(program_ + job.target.source_hash + jvm->banner());
      add_with_each_setting(job);
    }
  }

  void add_with_each_setting(Job job) {
    for (const Target& target : combinations(job.target, variations_for(job), false)) {
      job.target = target;
      job.trial.setting = setting_of(target);
      add_with_each_thread_count(job);
    }
  }

  void add_with_each_thread_count(Job job) {
    for (const unsigned threads : has_threads(job) ? or_unset(matrix_.threads) : std::vector{0U}) {
      job.trial.threads = threads;
      // Neither the model nor the simulation depends on the real threads, so one cell has them.
      const bool is_first = threads == or_unset(matrix_.threads).front() && has_threads(job) &&
                            registry_.collectors.contains(job.collector);
      job.simulation = is_first ? matrix_.simulation : SimulationRequest{};
      job.predicts_speed_up = is_first && (threads != 0 || job.simulation.is_wanted());
      job.trial.position = static_cast<unsigned>(cells_.size());
      cells_.push_back(job);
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

  void warn(const std::string& text) {
    if (!text.empty() && warnings_.insert(text).second) print_messages({{text}});
  }

  void check_flags(const Job& job) {
    for (const std::string& warning : parsed_flags(job).warnings) warn(warning);
  }

  // A flag that only some contenders ignore is no mistake.
  void warn_of_unheeded_flags() {
    std::vector<IneffectiveFlag> unheeded = parsed_flags(cells_.front()).ineffective;
    std::erase_if(unheeded, [this](const IneffectiveFlag& each) {
      return std::ranges::any_of(cells_, [&](const Job& job) { return heeds(job, each.flag); });
    });
    warn(describe(unheeded));
    const auto is_choice = [this](const std::string& flag) {
      return chooses_collector(registry_.collectors.collectors(), flag);
    };
    if (matrix_.contenders.size() > 1 && std::ranges::any_of(matrix_.target.flags, is_choice)) {
      warn("-XX:+Use...GC has no effect here; --collectors chooses the collectors");
    }
  }

  void size_heaps(const MinimumHeap& minimum_heap) {
    std::map<Work, std::size_t> minimums;
    for (Job& cell : cells_) {
      if (cell.trial.heap_multiple == 0) continue;
      const auto [minimum, is_new] = minimums.try_emplace({cell.target.name, cell.parameters});
      if (is_new) {
        Target unvaried = cell.target;
        unvaried.flags = matrix_.target.flags;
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
  std::set<std::string> varied_;    // the names of the variations that some contender heeds
  std::set<std::string> warnings_;  // that have been printed
  std::vector<Job> cells_;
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

std::vector<Job> plan_experiment(const Registry& registry, const Matrix& matrix,
                                 const MinimumHeap& minimum_heap) {
  return Planner(registry, matrix).plan(minimum_heap);
}

}  // namespace gclab
