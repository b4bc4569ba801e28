#include <algorithm>
#include <bit>
#include <ostream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/metrics.hpp"
#include "output/tables/comparison_text.hpp"
#include "output/tables/tables.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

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

void print_speed_ups(std::ostream& out, const Sweep& sweep) {
  if (sweep.speed_ups.empty()) return;
  TextTable table;
  table.add_row({"Speed-up of total pause", "Threads", "Speed-up", "Efficiency",
                 sweep.predicted_speed_up.empty() ? "" : "Limit"});
  for (const SpeedUp& point : sweep.speed_ups) {
    const std::string heap = point.heap_label.empty() ? "" : ", heap " + point.heap_label;
    table.add_row(
        {point.contender + heap, fmt::format("{} to {}", point.base_threads, point.threads),
         format_ratio(point.speed_up), fmt::format("{:.0f}%", 100 * point.efficiency),
         point.limit ? format_number(*point.limit) + 'x' : ""},
        point.oversubscribed ? "more threads than cores" : "");
  }
  table.print(out);
  out << '\n';
}

void print_prediction(std::ostream& out, const Sweep& sweep) {
  std::vector<std::string> workers{"Ideal tracing workers"};
  std::vector<std::string> limits{"Predicted speed-up limit"};
  for (const PredictedSpeedUp& point : sweep.predicted_speed_up) {
    if (!std::has_single_bit(point.workers)) continue;
    workers.push_back(std::to_string(point.workers));
    limits.push_back(format_number(point.speed_up) + 'x');
  }
  if (workers.size() == 1) return;
  TextTable table;
  table.add_row(workers);
  table.add_row(limits);
  table.print(out);
  out << "The limit is a model of the live heap's shape, not a measurement.\n\n";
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
    print_speed_ups(out, sweep);
    print_prediction(out, sweep);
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
           "utilisation;\nan overhead is a lower bound.\n";
  }
}

}  // namespace gclab
