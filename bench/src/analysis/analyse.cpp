// Sorts runs by machine, then work, then heap size, and draws the conclusions at each level.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/experiment.hpp>

#include "analysis/configuration.hpp"
#include "analysis/metrics.hpp"

namespace gclab {
namespace {

// Splits groups by one part of their configuration, in order of first appearance.
template <class Key>
std::vector<std::vector<Repetitions>> split_by(std::span<const Repetitions> groups,
                                               Key Configuration::*key) {
  std::vector<std::vector<Repetitions>> parts;
  std::map<Key, std::size_t> part_of;
  for (const Repetitions& group : groups) {
    const auto [entry, is_new] = part_of.try_emplace(group.configuration.*key, parts.size());
    if (is_new) parts.emplace_back();
    parts[entry->second].push_back(group);
  }
  return parts;
}

// No collector can make the program's own work cost less than the least that any configuration
// spent outside collection, so a total over that is a lower bound on overhead. That holds only
// where the same code does the work: in one build of gclab, or one JVM with its own flags.
void add_overhead(std::span<Cell> cells, std::span<const Repetitions> groups, Metric overhead,
                  Metric total, std::span<const double> mutator_ms) {
  std::map<std::pair<std::string, std::string>, std::set<double>> by_code;
  const auto times_like = [&](std::size_t i) -> std::set<double>& {
    return by_code[{groups[i].configuration.runtime, groups[i].configuration.build}];
  };
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (mutator_ms[i] > 0) times_like(i).insert(mutator_ms[i]);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::map<Metric, Estimate>& metrics = cells[i].metrics;
    // A JVM's CPU time comes in ticks, and a short run's can be 0.
    if (times_like(i).empty() || !metrics.contains(total) || metrics[total].value == 0) continue;
    const double least_ms = *times_like(i).begin();
    metrics[overhead] = bounded(scaled(metrics[total], 1 / least_ms), range_of(Unit::multiple));
  }
}

std::vector<Cell> cells_of(std::span<const Run> runs, std::span<const Repetitions> groups) {
  std::vector<Cell> cells;
  std::vector<double> mutator_wall_ms;
  std::vector<double> mutator_cpu_ms;
  for (const Repetitions& group : groups) {
    const Measurements measured = measure(runs, group.runs);
    Cell& cell = cells.emplace_back(measured);
    cell.threads = std::max(group.configuration.threads, runs[measured.typical_run].gc_threads);
    cell.collects = !group.configuration.any_heap;
    cell.runs = group.runs;
    cell.failure = describe_failures(runs, group.runs);
    const bool sets_a_bound = cell.failures == 0 && !is_from_log(runs[cell.typical_run]);
    mutator_wall_ms.push_back(sets_a_bound ? measured.mutator_wall_ms : 0);
    mutator_cpu_ms.push_back(sets_a_bound ? measured.mutator_cpu_ms : 0);
  }
  name_cells(cells, groups);
  add_overhead(cells, groups, Metric::wall_overhead, Metric::wall_time, mutator_wall_ms);
  add_overhead(cells, groups, Metric::cpu_overhead, Metric::cpu_time, mutator_cpu_ms);
  return cells;
}

std::vector<Comparison> comparisons_of(std::span<const Run> runs,
                                       std::span<const Repetitions> groups) {
  std::set<HeapSize> heaps;
  for (const Repetitions& group : groups) {
    if (!group.configuration.any_heap) heaps.insert(group.configuration.heap);
  }
  if (heaps.empty()) heaps.emplace();

  const std::vector<Cell> cells = cells_of(runs, groups);
  std::map<std::string, std::size_t> first_place;  // so that every heap has them in one order
  for (const Cell& cell : cells) first_place.try_emplace(cell.label, first_place.size());
  std::vector<Comparison> comparisons;
  for (const HeapSize& heap : heaps) {
    Comparison comparison{heap.bytes, heap.multiple, describe(heap), {}, {}, {}, {}};
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Configuration& configuration = groups[i].configuration;
      if (configuration.any_heap || configuration.heap == heap)
        comparison.cells.push_back(cells[i]);
    }
    std::ranges::sort(comparison.cells, {},
                      [&](const Cell& cell) { return first_place[cell.label]; });
    // Logs may be of different programs, so there is nothing to win.
    if (!is_from_log(runs[cells.front().typical_run])) judge(comparison);
    comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

Sweep sweep_of(std::span<const Run> runs, std::span<const Repetitions> groups,
               std::span<const Work> all_work) {
  const Configuration& first = groups.front().configuration;
  Sweep sweep;
  sweep.workload = first.work.workload;
  sweep.title = title_of(runs[groups.front().runs.front()], all_work);
  sweep.comparisons = comparisons_of(runs, groups);
  sweep.crossovers = find_crossovers(sweep.comparisons);
  for (const Repetitions& group : groups) {
    for (const std::size_t run : group.runs) {
      if (sweep.predicted_speed_up.empty()) sweep.predicted_speed_up = runs[run].predicted_speed_up;
    }
  }
  sweep.simulations = find_simulations(sweep, runs);
  sweep.speed_ups = find_speed_ups(sweep, first.machine.cores);
  return sweep;
}

Study study_of(std::span<const Run> runs, std::span<const Repetitions> groups) {
  const auto by_work = split_by(groups, &Configuration::work);
  std::vector<Work> all_work;
  all_work.reserve(by_work.size());
  for (const auto& part : by_work) all_work.push_back(part.front().configuration.work);

  Study study;
  study.machine = groups.front().configuration.machine;
  for (const auto& part : by_work) study.sweeps.push_back(sweep_of(runs, part, all_work));
  study.means = find_suite_means(study.sweeps);
  study.crossovers = find_crossovers(study.means);
  return study;
}

// Across machines and heap sizes too: a checksum depends on the work alone.
std::vector<std::string> find_checksum_conflicts(std::span<const Run> runs) {
  std::map<Work, std::map<std::uint64_t, std::set<std::string>>> collectors_by_checksum;
  for (const Run& run : runs) {
    if (run.status != RunStatus::done || !run.checksum) continue;
    collectors_by_checksum[configuration_of(run).work][*run.checksum].insert(run.collector);
  }
  std::vector<std::string> sentences;
  for (const auto& [work, checksums] : collectors_by_checksum) {
    if (checksums.size() == 1) continue;
    std::vector<std::string> clauses;
    for (const auto& [checksum, collectors] : checksums) {
      clauses.push_back(fmt::format("{:016x} from {}", checksum, fmt::join(collectors, ", ")));
    }
    sentences.push_back(
        fmt::format("The checksums of {} disagree: {}.", describe(work), fmt::join(clauses, "; ")));
  }
  return sentences;
}

}  // namespace

Experiment analyse(std::span<const Run> runs) {
  Experiment experiment;
  const std::vector<Repetitions> groups = group_repetitions(runs);
  experiment.copies = runs.size();
  for (const Repetitions& group : groups) experiment.copies -= group.runs.size();
  for (const auto& part : split_by(groups, &Configuration::machine)) {
    experiment.studies.push_back(study_of(runs, part));
  }
  experiment.checksum_conflicts = find_checksum_conflicts(runs);
  return experiment;
}

}  // namespace gclab
