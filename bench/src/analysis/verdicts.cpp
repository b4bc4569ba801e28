// Who wins, why, and where that changes.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/metrics.hpp"

namespace gclab {
namespace {

constexpr std::array headline_metrics = {
    Metric::total_pause, Metric::p50_pause,   Metric::p99_pause,    Metric::max_pause,
    Metric::throughput,  Metric::wall_time,   Metric::cpu_time,     Metric::peak_resident,
    Metric::request_p50, Metric::request_p99, Metric::request_p999, Metric::request_p9999};

// Counts and rates describe a run, and so does the place of its work: no value is the better one.
bool can_be_won(const MetricInfo& metric) {
  return metric.unit != Unit::count && metric.unit != Unit::bytes_per_second &&
         metric.metric != Metric::concurrent_cpu && metric.metric != Metric::wasted &&
         metric.metric < Metric::objects_traced;
}

bool is_about_pauses(Metric metric) {
  return (metric >= Metric::total_pause && metric <= Metric::throughput) ||
         (metric >= Metric::young_p50 && metric <= Metric::mmu_1s) || metric >= Metric::mixed_count;
}

// The cells that tell the metric, the best first.
std::vector<std::size_t> ranking(const std::vector<Cell>& cells, Metric metric) {
  std::vector<std::size_t> ranked;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool competes = cells[i].failures == 0 && (cells[i].collects || !is_about_pauses(metric));
    if (competes && cells[i].metrics.contains(metric)) ranked.push_back(i);
  }
  const double sign = info(metric).unit == Unit::share ? -1 : 1;
  const auto cost = [&](std::size_t i) { return sign * cells[i].metrics.at(metric).value; };
  std::ranges::stable_sort(ranked, {}, cost);
  return ranked;
}

// Each runtime's overheads are over its own least time, so they cannot be ranked against another's.
bool mixes_divisors(const std::vector<Cell>& cells, std::span<const std::size_t> ranked,
                    Metric metric) {
  if (info(metric).unit != Unit::multiple) return false;
  const Metric total = metric == Metric::wall_overhead ? Metric::wall_time : Metric::cpu_time;
  const auto divisor = [&](std::size_t i) {
    return cells[i].metrics.at(total).value / cells[i].metrics.at(metric).value;
  };
  const auto [least, most] = std::ranges::minmax(ranked, {}, divisor);
  constexpr double rounding_error = 1e-9;
  return divisor(most) > divisor(least) * (1 + rounding_error);
}

// The best wins if their interval leaves out "no difference".
Verdict pairwise_verdict(Metric metric, const std::vector<Cell>& cells, std::size_t best,
                         std::size_t other) {
  const Estimate& ours = cells[best].metrics.at(metric);
  const Estimate& theirs = cells[other].metrics.at(metric);
  const std::string& leader = cells[best].label;
  const std::string& rival = cells[other].label;

  const std::optional<Estimate> ratio = ratio_of(ours, theirs);
  const std::optional<Interval> interval = (ratio ? *ratio : difference_of(ours, theirs)).interval;
  const Unit unit = info(metric).unit;
  const std::string margin =
      ratio ? format_ratio(*ratio)
            : format_value(ours.value, unit) + " to " + format_value(theirs.value, unit);

  if (interval && !interval->contains(ratio ? 1 : 0)) {
    return {metric, best, leader + " wins",
            fmt::format("{} wins: {} against {}", leader, margin, rival)};
  }
  const char* outcome = interval ? "too close to call" : "too few runs to call";
  return {
      metric, {}, outcome, fmt::format("{}: {} against {}, {}", outcome, leader, rival, margin)};
}

// A winner must beat every other cell: a noisy third may be closer than the runner-up.
Verdict verdict_on(Metric metric, const std::vector<Cell>& cells,
                   std::span<const std::size_t> ranked) {
  for (const std::size_t other : ranked.subspan(1)) {
    Verdict verdict = pairwise_verdict(metric, cells, ranked[0], other);
    if (!verdict.winner) return verdict;
  }
  return pairwise_verdict(metric, cells, ranked[0], ranked[1]);
}

void add_ratios(Comparison& comparison) {
  for (std::size_t i = 0; i < comparison.cells.size(); ++i) {
    Cell& cell = comparison.cells[i];
    if (cell.failures != 0) continue;
    if (!comparison.reference) {
      comparison.reference = i;
      continue;
    }
    for (const auto& [metric, reference] : comparison.cells[*comparison.reference].metrics) {
      if (!cell.metrics.contains(metric)) continue;
      if (const auto ratio = ratio_of(cell.metrics[metric], reference))
        cell.ratios[metric] = *ratio;
    }
  }
}

// Total pause is objects traced times the cost of each. That is true of any two collectors, but
// leaves out what either does beside the program.
std::string reason_for(const Cell& cell, const Cell& base) {
  const auto ratio = [&](Metric metric) {
    return cell.metrics.at(metric).value / base.metrics.at(metric).value;
  };
  const double objects = ratio(Metric::objects_traced);
  const double pause = ratio(Metric::total_pause);
  const auto text = [](double times) { return fmt::format("{:.{}f}", times, times < 0.1 ? 3 : 2); };
  std::string threads;
  if (cell.threads != base.threads && cell.threads != 0 && base.threads != 0) {
    threads = fmt::format(" with {} thread{} against {}", cell.threads,
                          cell.threads == 1 ? "" : "s", base.threads);
  }
  std::string sentence = fmt::format(
      "{} traced {} times as many objects as {}, at {} times the cost each{}, so it paused {} "
      "times as long.",
      cell.label, text(objects), base.label, text(pause / objects), threads, text(pause));
  for (const Cell* each : {&cell, &base}) {
    const auto cpu = each->metrics.find(Metric::concurrent_cpu);
    if (cpu == each->metrics.end() || cpu->second.value == 0) continue;
    sentence += fmt::format(" That leaves out the {} of CPU time that {} spent beside the program.",
                            format_value(cpu->second.value, Unit::milliseconds), each->label);
  }
  return sentence;
}

void add_reasons(Comparison& comparison) {
  const Cell* base = nullptr;
  for (const Cell& cell : comparison.cells) {
    const auto has_some = [&](Metric metric) {
      return cell.metrics.contains(metric) && cell.metrics.at(metric).value > 0;
    };
    if (cell.failures != 0 || !has_some(Metric::objects_traced) || !has_some(Metric::total_pause))
      continue;
    if (base) comparison.reasons.push_back(reason_for(cell, *base));
    if (!base) base = &cell;
  }
}

const std::string* winner_of(const Comparison& comparison, Metric metric) {
  for (const Verdict& verdict : comparison.verdicts) {
    if (verdict.metric == metric && verdict.winner) return &comparison.cells[*verdict.winner].label;
  }
  return nullptr;
}

}  // namespace

void judge(Comparison& comparison) {
  add_ratios(comparison);
  add_reasons(comparison);
  for (const MetricInfo& about : all_metrics()) {
    const std::vector<std::size_t> ranked = ranking(comparison.cells, about.metric);
    if (ranked.size() < 2 || !can_be_won(about) || !is_shown(comparison, about.metric)) continue;
    if (mixes_divisors(comparison.cells, ranked, about.metric)) continue;
    const bool is_headline = std::ranges::count(headline_metrics, about.metric) != 0;
    (is_headline ? comparison.verdicts : comparison.further_verdicts)
        .push_back(verdict_on(about.metric, comparison.cells, ranked));
  }
}

std::vector<std::string> find_crossovers(std::span<const Comparison> by_growing_heap) {
  std::vector<std::string> sentences;
  for (const Metric metric : headline_metrics) {
    const Comparison* last_decided = nullptr;
    for (const Comparison& comparison : by_growing_heap) {
      const std::string* winner = winner_of(comparison, metric);
      if (!winner || comparison.heap_label.empty()) continue;
      if (last_decided && *winner_of(*last_decided, metric) != *winner) {
        sentences.push_back(
            fmt::format("{}: the winner changes from {} to {} between heaps of {} and {}.",
                        info(metric).label, *winner_of(*last_decided, metric), *winner,
                        last_decided->heap_label, comparison.heap_label));
      }
      last_decided = &comparison;
    }
  }
  return sentences;
}

}  // namespace gclab
