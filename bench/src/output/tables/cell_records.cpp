// An experiment's cells as flat records, for spreadsheets and scripts.
#include <cmath>
#include <ostream>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include <gclab/bench/run_json.hpp>

#include "output/tables/tables.hpp"

namespace gclab {
namespace {

// Every record has the same columns in the same order.
struct Column {
  std::string key;
  std::variant<std::monostate, double, std::string> value;
};
using CellRecord = std::vector<Column>;

void add_number(CellRecord& record, std::string key, double value, bool known = true) {
  record.push_back({std::move(key), {}});
  if (known && std::isfinite(value)) record.back().value = value;
}

void add_estimate(CellRecord& record, const std::string& key, const Estimate* estimate) {
  const Estimate shown = estimate ? *estimate : Estimate{};
  const Interval ends = shown.interval.value_or(Interval{});
  add_number(record, key, shown.value, estimate != nullptr);
  add_number(record, key + "_low", ends.low, shown.interval.has_value());
  add_number(record, key + "_high", ends.high, shown.interval.has_value());
}

const Estimate* estimate_in(const std::map<Metric, Estimate>& estimates, Metric metric) {
  return estimates.contains(metric) ? &estimates.at(metric) : nullptr;
}

CellRecord record_of(const Study& study, const Sweep& sweep, const Comparison& comparison,
                     const Cell& cell) {
  CellRecord record{{"workload", sweep.title}, {"collector", cell.contender}};
  add_number(record, "threads", cell.threads, cell.threads != 0);
  add_number(record, "heap_bytes", static_cast<double>(comparison.heap_bytes),
             comparison.heap_bytes != 0);
  add_number(record, "heap_multiple", comparison.heap_multiple, comparison.heap_multiple != 0);
  record.push_back({"machine", describe(study.machine)});
  add_number(record, "runs", static_cast<double>(cell.runs.size()), !cell.runs.empty());
  add_number(record, "failures", static_cast<double>(cell.failures));
  record.push_back({"failure", cell.failure});
  for (const MetricInfo& metric : all_metrics()) {
    add_estimate(record, std::string(metric.key), estimate_in(cell.metrics, metric.metric));
  }
  record.push_back({"ratios_over", cell.ratios.empty()
                                       ? ""
                                       : comparison.cells[comparison.reference.value_or(0)].label});
  add_estimate(record, "total_pause_ratio", estimate_in(cell.ratios, Metric::total_pause));
  add_estimate(record, "max_pause_ratio", estimate_in(cell.ratios, Metric::max_pause));
  add_estimate(record, "wall_ratio", estimate_in(cell.ratios, Metric::wall_time));
  add_estimate(record, "cpu_ratio", estimate_in(cell.ratios, Metric::cpu_time));

  const Estimate* speed_up = nullptr;
  for (const SpeedUp& point : sweep.speed_ups) {
    if (point.contender == cell.contender && point.threads == cell.threads &&
        point.heap_label == comparison.heap_label) {
      speed_up = &point.speed_up;
    }
  }
  add_estimate(record, "speed_up", speed_up);
  return record;
}

void for_each_record(const Experiment& experiment, const auto& visit) {
  Sweep suite;
  suite.title = "geometric mean";
  for (const Study& study : experiment.studies) {
    const auto visit_cells = [&](const Sweep& sweep, const Comparison& comparison) {
      for (const Cell& cell : comparison.cells) visit(record_of(study, sweep, comparison, cell));
    };
    for (const Sweep& sweep : study.sweeps) {
      for (const Comparison& comparison : sweep.comparisons) visit_cells(sweep, comparison);
    }
    for (const SuiteMean& mean : study.means) visit_cells(suite, mean.comparison);
  }
}

std::string number_text(double value) { return fmt::format("{:.12g}", value); }

// Quoted as in RFC 4180. An apostrophe keeps a spreadsheet from taking text for a formula.
std::string csv_text(const std::string& text) {
  if (text.empty()) return text;
  std::string quoted = text.find_first_of("=+-@\t\r\n ") == 0 ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void write_csv(std::ostream& out, const Experiment& experiment) {
  bool has_header = false;
  for_each_record(experiment, [&](const CellRecord& record) {
    const auto end_of = [&](const Column& column) {
      return &column == &record.back() ? '\n' : ',';
    };
    if (!std::exchange(has_header, true)) {
      for (const Column& column : record) out << column.key << end_of(column);
    }
    for (const Column& column : record) {
      if (const auto* number = std::get_if<double>(&column.value)) out << number_text(*number);
      if (const auto* text = std::get_if<std::string>(&column.value)) out << csv_text(*text);
      out << end_of(column);
    }
  });
}

void write_cells_json(std::ostream& out, const Experiment& experiment) {
  out << "{\n  \"format\": " << result_format << ",\n  \"cells\": [";
  const char* before_record = "\n    ";
  for_each_record(experiment, [&](const CellRecord& record) {
    out << std::exchange(before_record, ",\n    ");
    const char* before_member = "{";
    for (const Column& column : record) {
      const auto* number = std::get_if<double>(&column.value);
      const auto* text = std::get_if<std::string>(&column.value);
      if (!number && (!text || text->empty())) continue;
      out << std::exchange(before_member, ", ") << '"' << column.key
          << "\": " << (number ? number_text(*number) : json_string(*text));
    }
    out << '}';
  });
  out << "\n  ]\n}\n";
}

}  // namespace gclab
