// An analysed experiment as tables for a terminal.
#include <algorithm>
#include <ostream>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/metrics.hpp"
#include "output/tables/tables.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

using MetricGroup = std::vector<Metric>;

constexpr std::size_t widest_ratio = 23;

// Each fits one table. The first is the headline, and the next two are no mere details.
std::vector<MetricGroup> metric_groups() {
  using M = Metric;
  return {
      {M::young_count, M::mixed_count, M::cycle_count, M::full_count, M::total_pause, M::p50_pause,
       M::p99_pause, M::max_pause, M::throughput, M::wall_time},
      {M::concurrent_cpu, M::stall_time, M::safepoint_wait},
      {M::request_p50, M::request_p90, M::request_p99, M::request_p999, M::request_p9999},
      {M::objects_traced, M::time_per_object, M::steals, M::worker_idle_share},
      {M::cpu_time, M::peak_resident, M::allocation_rate, M::promotion_rate, M::wall_overhead,
       M::cpu_overhead},
      {M::young_p50, M::young_p99, M::young_max, M::full_p50, M::full_p99, M::full_max},
      {M::mixed_p50, M::mixed_p99, M::mixed_max, M::cycle_p50, M::cycle_p99, M::cycle_max},
      {M::wasted},
      {M::mmu_1ms, M::mmu_10ms, M::mmu_100ms, M::mmu_1s},
  };
}

MetricGroup shown_of(const Comparison& comparison, MetricGroup metrics) {
  std::erase_if(metrics, [&](Metric metric) { return !is_shown(comparison, metric); });
  return metrics;
}

std::string value_text(const Cell& cell, Metric metric) {
  if (!cell.metrics.contains(metric)) return "-";
  return format_value(cell.metrics.at(metric).value, info(metric).unit);
}

std::string margin_text(const Cell& cell, Metric metric) {
  if (!cell.metrics.contains(metric) || info(metric).unit == Unit::count) return "";
  const std::optional<double> margin = relative_margin(cell.metrics.at(metric));
  return margin ? fmt::format("±{:.0f}%", 100 * *margin) : "";
}

std::string ratio_text(const Cell& cell, Metric metric) {
  return cell.ratios.contains(metric) ? format_ratio(cell.ratios.at(metric)) : "";
}

void print_failures(std::ostream& out, const Comparison& comparison) {
  for (const Cell& cell : comparison.cells) {
    if (cell.failures != 0) print_paragraph(out, "", cell.label + ": " + cell.failure);
  }
}

const Verdict* verdict_for(const Comparison& comparison, Metric metric) {
  for (const auto* verdicts : {&comparison.verdicts, &comparison.further_verdicts}) {
    const auto found = std::ranges::find(*verdicts, metric, &Verdict::metric);
    if (found != verdicts->end()) return &*found;
  }
  return nullptr;
}

std::vector<std::string> side_by_side_row(const Comparison& comparison, Metric metric) {
  std::vector<std::string> row{std::string(info(metric).label)};
  if (info(metric).unit == Unit::count && metric < Metric::objects_traced) {
    row.front() += metric == Metric::cycle_count ? " pauses" : " collections";
  }
  for (const Cell& cell : comparison.cells) {
    row.push_back(fmt::format("{} {:<5}", value_text(cell, metric), margin_text(cell, metric)));
  }
  return row;
}

// "p50", "p99" and "Longest" stand beside "Total pause", and need not repeat it.
std::string column_heading(Metric metric) {
  const std::string_view label = info(metric).label;
  return std::string(metric == Metric::total_pause ? label : label.substr(0, label.find(" pause")));
}

void print_metric_group(std::ostream& out, const Comparison& comparison,
                        const MetricGroup& metrics) {
  const auto shows_margin = [](Metric metric) {
    return metric == Metric::total_pause || metric == Metric::wall_time ||
           metric == Metric::cpu_time || metric == Metric::request_p99;
  };
  TextTable table;
  std::vector<std::string> header{""};
  for (const Metric metric : metrics) header.push_back(column_heading(metric));
  table.add_row(header);
  for (const Cell& cell : comparison.cells) {
    if (cell.metrics.empty()) continue;
    std::vector<std::string> row{cell.label};
    for (const Metric metric : metrics) {
      const std::string margin = shows_margin(metric) ? margin_text(cell, metric) : "";
      row.push_back(value_text(cell, metric) +
                    (margin.empty() ? "" : fmt::format(" {:>4}", margin)));
    }
    table.add_row(row);
  }
  table.print(out);
}

void print_gauges(std::ostream& out, const Comparison& comparison) {
  std::set<std::string> names;
  for (const Cell& cell : comparison.cells) {
    for (const auto& [name, gauge] : cell.gauges) names.insert(name);
  }
  if (names.empty()) return;
  TextTable table;
  std::vector<std::string> header{"Mean after a pause"};
  header.insert(header.end(), names.begin(), names.end());
  table.add_row(header);
  for (const Cell& cell : comparison.cells) {
    std::vector<std::string> row{cell.label};
    for (const std::string& name : names) {
      const auto gauge = cell.gauges.find(name);
      row.push_back(gauge == cell.gauges.end()
                        ? "-"
                        : format_value(gauge->second.mean.value, gauge->second.unit));
    }
    if (!cell.gauges.empty()) table.add_row(row);
  }
  out << '\n';
  table.print(out);
}

void print_reasons(std::ostream& out, const Comparison& comparison) {
  if (comparison.reasons.empty()) return;
  out << '\n';
  for (const std::string& reason : comparison.reasons) {
    print_paragraph(out, fmt::format("{:<16}", &reason == comparison.reasons.data() ? "Why" : ""),
                    reason);
  }
}

// With two cells the verdicts already give the ratios.
void print_ratios(std::ostream& out, const Comparison& comparison) {
  const auto has_ratios = [](const Cell& cell) { return !cell.ratios.empty(); };
  if (std::count_if(comparison.cells.begin(), comparison.cells.end(), has_ratios) < 2) return;
  TextTable table;
  table.add_row({"Over " + comparison.cells[comparison.reference.value_or(0)].label, "Total pause",
                 "Longest pause", "Run time"});
  for (const Cell& cell : comparison.cells) {
    if (!has_ratios(cell)) continue;
    table.add_row({cell.label, ratio_text(cell, Metric::total_pause),
                   ratio_text(cell, Metric::max_pause), ratio_text(cell, Metric::wall_time)});
  }
  out << '\n';
  table.print(out);
}

// For one or two cells: a column for each and a row for each metric, with its ratio and verdict.
void print_side_by_side(std::ostream& out, const Comparison& comparison) {
  TextTable table;
  std::vector<std::string> header{""};
  for (const Cell& cell : comparison.cells) header.push_back(cell.label + "      ");
  if (!comparison.verdicts.empty()) {
    const std::string names = comparison.cells[1].label + " / " + comparison.cells[0].label;
    header.push_back(names.size() <= widest_ratio ? names : "second / first");
  }
  table.add_row(header);

  bool after_group = false;
  for (const MetricGroup& group : metric_groups()) {
    const MetricGroup metrics = shown_of(comparison, group);
    if (metrics.empty()) continue;
    if (std::exchange(after_group, true)) table.add_row({});
    for (const Metric metric : metrics) {
      std::vector<std::string> row = side_by_side_row(comparison, metric);
      const Verdict* verdict = verdict_for(comparison, metric);
      if (verdict || metric == Metric::objects_traced || metric == Metric::time_per_object)
        row.push_back(ratio_text(comparison.cells.back(), metric));
      table.add_row(row, verdict ? verdict->outcome : "");
    }
  }
  table.print(out);
  print_gauges(out, comparison);
  print_reasons(out, comparison);
}

void print_verdicts(std::ostream& out, std::span<const Verdict> verdicts) {
  if (!verdicts.empty()) out << '\n';
  for (const Verdict& verdict : verdicts) {
    print_paragraph(out, fmt::format("{:<16}", info(verdict.metric).label), verdict.text);
  }
}

// For any number: a row for each cell, then the verdicts, then with `details` the other metrics.
void print_in_rows(std::ostream& out, const Comparison& comparison, bool details) {
  const std::vector<MetricGroup> groups = metric_groups();
  if (const MetricGroup headline = shown_of(comparison, groups[0]); !headline.empty()) {
    print_metric_group(out, comparison, headline);
  }
  print_failures(out, comparison);
  print_ratios(out, comparison);
  print_verdicts(out, comparison.verdicts);
  print_reasons(out, comparison);
  for (const MetricGroup& group : std::span(groups).subspan(1, details ? std::dynamic_extent : 2)) {
    const MetricGroup metrics = shown_of(comparison, group);
    if (metrics.empty()) continue;
    out << '\n';
    print_metric_group(out, comparison, metrics);
  }
  if (details) print_gauges(out, comparison);
}

void print_heading(std::ostream& out, std::string title, const Comparison& comparison) {
  if (!comparison.heap_label.empty()) title += ", heap " + comparison.heap_label;
  std::set<std::size_t> runs;
  for (const Cell& cell : comparison.cells) runs.insert(cell.runs.size());
  const std::size_t fewest = *runs.begin();
  const std::size_t most = *runs.rbegin();
  if (fewest != most) {
    title += fmt::format(": {} to {} runs each", fewest, most);
  } else if (most > 1) {
    title += fmt::format(": {} runs each", most);
  }
  print_paragraph(out, "", title);
  out << '\n';
}

void print_crossovers(std::ostream& out, const std::vector<std::string>& sentences) {
  for (const std::string& sentence : sentences) print_paragraph(out, "", sentence);
  if (!sentences.empty()) out << '\n';
}

bool fits_side_by_side(const Study& study) {
  constexpr std::size_t widest_label = 16;
  if (study.sweeps.size() != 1 || study.sweeps[0].comparisons.size() != 1) return false;
  const std::vector<Cell>& cells = study.sweeps[0].comparisons[0].cells;
  return cells.size() <= 2 && std::all_of(cells.begin(), cells.end(), [&](const Cell& cell) {
           return cell.failures == 0 && (cells.size() == 1 || cell.label.size() <= widest_label);
         });
}

void print_study(std::ostream& out, const Study& study, bool details) {
  for (const Sweep& sweep : study.sweeps) {
    for (const Comparison& comparison : sweep.comparisons) {
      print_heading(out, sweep.title, comparison);
      if (fits_side_by_side(study)) {
        print_side_by_side(out, comparison);
      } else {
        print_in_rows(out, comparison, details || study.sweeps.size() == 1);
        if (details) print_verdicts(out, comparison.further_verdicts);
      }
      out << '\n';
    }
    print_crossovers(out, sweep.crossovers);
    print_scaling(out, sweep);
  }
  for (const SuiteMean& mean : study.means) {
    print_heading(out, fmt::format("Geometric mean of {}", fmt::join(mean.workloads, ", ")),
                  mean.comparison);
    print_in_rows(out, mean.comparison, details);
    if (details) print_verdicts(out, mean.comparison.further_verdicts);
    out << '\n';
  }
  print_crossovers(out, study.crossovers);
}

}  // namespace

void print_tables(std::ostream& out, const Experiment& experiment, bool details) {
  bool on_a_machine = false;
  for (const Study& study : experiment.studies) {
    if (const std::string machine = describe(study.machine); !machine.empty()) {
      out << "Machine: " << printable(machine) << "\n\n";
      on_a_machine = true;
    }
    print_study(out, study, details);
  }
  if (experiment.copies != 0) {
    out << fmt::format("Left out {} of the results, since each is a copy of another.\n",
                       experiment.copies);
  }
  if (on_a_machine) {
    out << "Means, with 95% confidence intervals after ± and in brackets. MMU is minimum mutator "
           "utilisation;\nan overhead is a lower bound. A collector's rules decide how many "
           "objects it traces;\nits threads and its way of tracing decide the cost of each.\n";
  }
}

}  // namespace gclab
