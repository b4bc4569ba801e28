// Figures that span several cells: speed-up over thread counts, and means over workloads.
#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "analysis/configuration.hpp"
#include "analysis/metrics.hpp"

namespace gclab {
namespace {

bool has_thread_timing(const Cell& cell) {
  return cell.failures == 0 && cell.threads != 0 && cell.metrics.contains(Metric::total_pause);
}

const Cell& with_fewest_threads(const Comparison& comparison, const Cell& like) {
  const Cell* fewest = &like;
  for (const Cell& cell : comparison.cells) {
    if (has_thread_timing(cell) && cell.contender == like.contender &&
        cell.threads < fewest->threads) {
      fewest = &cell;
    }
  }
  return *fewest;
}

std::optional<double> gain_between(std::vector<PredictedSpeedUp> points, unsigned base_threads,
                                   unsigned threads) {
  points.push_back({1, 1});  // which a list need not say
  const auto from = std::ranges::find(points, base_threads, &PredictedSpeedUp::workers);
  const auto to = std::ranges::find(points, threads, &PredictedSpeedUp::workers);
  if (from == points.end() || to == points.end() || from->speed_up <= 0) return std::nullopt;
  return to->speed_up / from->speed_up;
}

// All that a cell's threads spent in pauses, which is their number times total pause.
struct ThreadTime {
  explicit ThreadTime(const Cell& cell)
      : all_ms(cell.threads * cell.metrics.at(Metric::total_pause).value) {
    const WorkerTotals& workers = cell.workers;
    // Spans are coarser than the totals, so each part takes no more than is left.
    double left_ms = all_ms;
    const auto take = [&](double ms) {
      const double taken_ms = std::min(ms, left_ms);
      left_ms -= taken_ms;
      return taken_ms;
    };
    work_ms = take(cell.threads == 1 ? all_ms : workers.busy_ms + workers.unphased_ms);
    stealing_ms = take(workers.stealing_ms);
    serial_ms = take((cell.threads - 1) * workers.serial_ms);
    idle_ms = left_ms;
  }

  double all_ms;
  double work_ms;
  double stealing_ms;
  double serial_ms;  // waiting for the one that runs a serial phase
  double idle_ms;
};

// Under a perfect speed-up the threads' time would not grow, so its growth is what was lost.
std::optional<Losses> losses_between(const Cell& base, const Cell& cell) {
  if (base.workers.objects == 0 || cell.workers.objects == 0) return std::nullopt;
  const ThreadTime from(base);
  const ThreadTime to(cell);
  const double unslowed_ms = from.work_ms * cell.workers.objects / base.workers.objects;
  return Losses{.serial_phases = (to.serial_ms - from.serial_ms) / to.all_ms,
                .idle_workers = (to.idle_ms - from.idle_ms) / to.all_ms,
                .stealing = (to.stealing_ms - from.stealing_ms) / to.all_ms,
                .slower_work = (to.work_ms - unslowed_ms) / to.all_ms,
                .more_objects = (unslowed_ms - from.work_ms) / to.all_ms};
}

const Cell* finished_cell(const Comparison& comparison, const std::string& label) {
  const auto cell = std::ranges::find(comparison.cells, label, &Cell::label);
  return cell != comparison.cells.end() && cell->failures == 0 ? &*cell : nullptr;
}

struct SuiteEntry {
  const Sweep* sweep;
  const Comparison* comparison;
};

// A cell without figures for each contender that finished any workload.
std::vector<Cell> suite_contenders(std::span<const SuiteEntry> entries) {
  std::vector<Cell> contenders;
  std::set<std::string> seen;
  for (const SuiteEntry& entry : entries) {
    for (const Cell& cell : entry.comparison->cells) {
      if (cell.failures != 0 || !seen.insert(cell.label).second) continue;
      Cell& contender = contenders.emplace_back();
      contender.contender = cell.contender;
      contender.threads = cell.threads;
      contender.label = cell.label;
      contender.collects = cell.collects;
    }
  }
  return contenders;
}

void add_geometric_means(Cell& mean, std::span<const SuiteEntry> entries) {
  std::map<Metric, std::vector<Estimate>> factors;
  for (const SuiteEntry& entry : entries) {
    for (const auto& [metric, estimate] : finished_cell(*entry.comparison, mean.label)->metrics) {
      factors[metric].push_back(estimate);
    }
  }
  for (const auto& [metric, estimates] : factors) {
    // One workload without any would hide those of all the others from a geometric mean.
    const bool is_often_zero = metric == Metric::concurrent_cpu || metric == Metric::stall_time;
    const std::optional<Estimate> value =
        is_often_zero ? arithmetic_mean_of(estimates) : geometric_mean_of(estimates);
    if (!value || estimates.size() != entries.size()) continue;
    mean.metrics[metric] = bounded(*value, range_of(info(metric).unit));
  }
}

std::optional<SuiteMean> suite_mean(const HeapSize& heap, std::vector<SuiteEntry> entries) {
  std::vector<Cell> cells = suite_contenders(entries);
  std::erase_if(entries, [&](const SuiteEntry& entry) {
    return std::any_of(cells.begin(), cells.end(), [&](const Cell& cell) {
      return finished_cell(*entry.comparison, cell.label) == nullptr;
    });
  });
  const auto is_other_workload = [&](const SuiteEntry& entry) {
    return entry.sweep->workload != entries.front().sweep->workload;
  };
  if (cells.empty() || std::none_of(entries.begin(), entries.end(), is_other_workload)) return {};

  SuiteMean mean;
  for (const SuiteEntry& entry : entries) mean.workloads.push_back(entry.sweep->title);
  for (Cell& cell : cells) add_geometric_means(cell, entries);
  mean.comparison = {heap.bytes, heap.multiple, describe(heap), std::move(cells), {}, {}, {}};
  judge(mean.comparison);
  return mean;
}

std::vector<PredictedSpeedUp> means_by_workers(const std::vector<PredictedSpeedUp>& points) {
  std::map<unsigned, std::vector<double>> samples;
  for (const auto& [workers, speed_up] : points) samples[workers].push_back(speed_up);
  std::vector<PredictedSpeedUp> means;
  means.reserve(samples.size());
  for (const auto& [workers, values] : samples) means.push_back({workers, mean_of(values).value});
  return means;
}

// Of several bandwidths, only the first has its ceiling shown.
Simulation mean_simulation(const std::string& contender, const std::string& heap_label,
                           std::span<const Run* const> runs) {
  Simulation all{contender, heap_label, {}, 0, {}};
  for (const Run* run : runs) {
    std::ranges::copy(run->simulated_speed_up, std::back_inserter(all.speed_ups));
    if (!run->simulation) continue;
    if (all.with_ceiling.empty()) all.bandwidth_gb_per_s = run->simulation->bandwidth_gb_per_s;
    if (run->simulation->bandwidth_gb_per_s != all.bandwidth_gb_per_s) continue;
    std::ranges::copy(run->simulation->speed_up_with_ceiling, std::back_inserter(all.with_ceiling));
  }
  all.speed_ups = means_by_workers(all.speed_ups);
  all.with_ceiling = means_by_workers(all.with_ceiling);
  return all;
}

}  // namespace

std::vector<SpeedUp> find_speed_ups(const Sweep& sweep, unsigned cores) {
  std::vector<SpeedUp> speed_ups;
  for (const Comparison& comparison : sweep.comparisons) {
    for (const Cell& cell : comparison.cells) {
      if (!has_thread_timing(cell)) continue;
      const Cell& base = with_fewest_threads(comparison, cell);
      const std::optional<Estimate> ratio =
          ratio_of(base.metrics.at(Metric::total_pause), cell.metrics.at(Metric::total_pause));
      if (&base == &cell || !ratio) continue;
      SpeedUp& point = speed_ups.emplace_back(
          SpeedUp{cell.contender, comparison.heap_label, base.threads, cell.threads, *ratio,
                  ratio->value * base.threads / cell.threads, cores != 0 && cell.threads > cores,
                  gain_between(sweep.predicted_speed_up, base.threads, cell.threads), std::nullopt,
                  losses_between(base, cell)});
      for (const Simulation& each : sweep.simulations) {
        if (each.contender != point.contender || each.heap_label != point.heap_label) continue;
        point.simulated = gain_between(each.speed_ups, base.threads, cell.threads);
      }
    }
  }
  return speed_ups;
}

// A simulation chooses its own numbers of workers, so cells that differ in threads share one.
std::vector<Simulation> find_simulations(const Sweep& sweep, std::span<const Run> runs) {
  std::vector<Simulation> simulations;
  for (const Comparison& comparison : sweep.comparisons) {
    std::map<std::string, std::vector<const Run*>> by_contender;
    for (const Cell& cell : comparison.cells) {
      for (const std::size_t run : cell.runs) {
        if (!runs[run].simulated_speed_up.empty())
          by_contender[cell.contender].push_back(&runs[run]);
      }
    }
    for (const Cell& cell : comparison.cells) {  // in the order of the tables
      if (const auto entry = by_contender.extract(cell.contender)) {
        simulations.push_back(mean_simulation(entry.key(), comparison.heap_label, entry.mapped()));
      }
    }
  }
  return simulations;
}

std::vector<SuiteMean> find_suite_means(std::span<const Sweep> sweeps) {
  std::map<HeapSize, std::vector<SuiteEntry>> by_heap;
  for (const Sweep& sweep : sweeps) {
    for (const Comparison& comparison : sweep.comparisons) {
      // A multiple of the minimum is another number of bytes for each workload.
      const std::size_t bytes = comparison.heap_multiple == 0 ? comparison.heap_bytes : 0;
      by_heap[{bytes, comparison.heap_multiple}].push_back({&sweep, &comparison});
    }
  }
  std::vector<SuiteMean> means;
  for (const auto& [heap, entries] : by_heap) {
    if (auto mean = suite_mean(heap, entries)) means.push_back(std::move(*mean));
  }
  return means;
}

std::vector<std::string> find_crossovers(std::span<const SuiteMean> by_growing_heap) {
  // Multiples of the minimum have no order with sizes in bytes.
  std::map<std::pair<bool, std::vector<std::string>>, std::vector<Comparison>> series;
  for (const SuiteMean& mean : by_growing_heap) {
    series[{mean.comparison.heap_multiple == 0, mean.workloads}].push_back(mean.comparison);
  }
  std::vector<std::string> sentences;
  for (const auto& each : series) {
    std::ranges::move(find_crossovers(each.second), std::back_inserter(sentences));
  }
  return sentences;
}

}  // namespace gclab
