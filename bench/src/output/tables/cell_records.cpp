// An experiment's cells as flat records, for spreadsheets and scripts.
#include <algorithm>
#include <cmath>
#include <functional>
#include <ostream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/run_json.hpp>

#include "output/json_document.hpp"
#include "output/tables/tables.hpp"

namespace gclab {
namespace {

// A row's columns, by name. All rows of a file have the same, and an unknown value is null.
class Record {
 public:
  void add(std::string key, const std::string& text) {
    columns_.emplace_back(std::move(key), text.empty() ? Value() : Value(text));
  }
  void add(std::string key, double number, bool is_known = true) {
    columns_.emplace_back(std::move(key),
                          is_known && std::isfinite(number) ? Value(number) : Value());
  }
  void add_unless_zero(std::string key, auto number) {
    add(std::move(key), static_cast<double>(number), number != 0);
  }
  void add(const std::string& key, const Estimate* estimate) {
    const Estimate shown = estimate ? *estimate : Estimate{};
    const Interval ends = shown.interval.value_or(Interval{});
    add(key, shown.value, estimate != nullptr);
    add(key + "_low", ends.low, shown.interval.has_value());
    add(key + "_high", ends.high, shown.interval.has_value());
  }

  std::string csv_header() const {
    return csv_line([](const auto& column) {
      const bool is_plain = column.first.find_first_of(",\"\r\n") == std::string::npos;
      return is_plain ? column.first : quoted(column.first);
    });
  }
  std::string csv_row() const {
    return csv_line([](const auto& column) {
      const Value& value = column.second;
      if (value.is_string()) return quoted(value.get<std::string>());
      return value.is_null() ? "" : fmt::format("{:.12g}", value.get<double>());
    });
  }
  JsonDocument::Members json() const {
    JsonDocument::Members known;
    known.reserve(columns_.size());
    for (const auto& [key, value] : columns_) {
      if (value.is_null()) continue;
      known.emplace_back(key, value.is_number() ? JsonDocument::number(value) : value);
    }
    return known;
  }

 private:
  using Value = JsonDocument::Value;

  // As in RFC 4180. An apostrophe keeps a spreadsheet from taking text for a formula.
  static std::string quoted(const std::string& text) {
    std::string field = text.find_first_of("=+-@\t\r\n ") == 0 ? "\"'" : "\"";
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    return field + '"';
  }

  std::string csv_line(const auto& field_of) const {
    std::vector<std::string> fields(columns_.size());
    std::ranges::transform(columns_, fields.begin(), field_of);
    return fmt::format("{}\n", fmt::join(fields, ","));
  }

  std::vector<std::pair<std::string, Value>> columns_;
};

// A cell, with all that it is a part of.
struct PlacedCell {
  const Study& study;
  const Sweep& sweep;
  const Comparison& comparison;
  const Cell& cell;
};

void for_each_cell(const Experiment& experiment,
                   const std::function<void(const PlacedCell&)>& visit) {
  Sweep suite;
  suite.title = "geometric mean";
  for (const Study& study : experiment.studies) {
    const auto visit_cells = [&](const Sweep& sweep, const Comparison& comparison) {
      for (const Cell& cell : comparison.cells) visit({study, sweep, comparison, cell});
    };
    for (const Sweep& sweep : study.sweeps) {
      for (const Comparison& comparison : sweep.comparisons) visit_cells(sweep, comparison);
    }
    for (const SuiteMean& mean : study.means) visit_cells(suite, mean.comparison);
  }
}

// The columns that say which cell a row belongs to.
Record start_record(const PlacedCell& placed) {
  Record record;
  record.add("workload", placed.sweep.title);
  record.add("collector", placed.cell.contender);
  record.add_unless_zero("threads", placed.cell.threads);
  record.add_unless_zero("heap_bytes", placed.comparison.heap_bytes);
  record.add_unless_zero("heap_multiple", placed.comparison.heap_multiple);
  record.add("machine", describe(placed.study.machine));
  return record;
}

const Estimate* estimate_in(const std::map<Metric, Estimate>& estimates, Metric metric) {
  return estimates.contains(metric) ? &estimates.at(metric) : nullptr;
}

const SpeedUp* speed_up_of(const PlacedCell& placed) {
  const auto found = std::ranges::find_if(placed.sweep.speed_ups, [&](const SpeedUp& point) {
    return point.contender == placed.cell.contender && point.threads == placed.cell.threads &&
           point.heap_label == placed.comparison.heap_label;
  });
  return found == placed.sweep.speed_ups.end() ? nullptr : &*found;
}

// Columns are only ever added at the end, since a script may count them.
Record cell_record(const PlacedCell& placed, const std::set<std::string>& gauges) {
  const auto& [study, sweep, comparison, cell] = placed;
  Record record = start_record(placed);
  const auto add_metrics = [&](std::span<const MetricInfo> metrics) {
    for (const MetricInfo& each : metrics) {
      record.add(std::string(each.key), estimate_in(placed.cell.metrics, each.metric));
    }
  };
  constexpr auto common_metrics = static_cast<std::size_t>(Metric::mixed_count);
  record.add_unless_zero("runs", cell.runs.size());
  record.add("failures", static_cast<double>(cell.failures));
  record.add("failure", cell.failure);
  add_metrics(all_metrics().first(common_metrics));
  record.add("ratios_over",
             cell.ratios.empty() ? "" : comparison.cells[comparison.reference.value_or(0)].label);
  record.add("total_pause_ratio", estimate_in(cell.ratios, Metric::total_pause));
  record.add("max_pause_ratio", estimate_in(cell.ratios, Metric::max_pause));
  record.add("wall_ratio", estimate_in(cell.ratios, Metric::wall_time));
  record.add("cpu_ratio", estimate_in(cell.ratios, Metric::cpu_time));
  const SpeedUp* point = speed_up_of(placed);
  record.add("speed_up", point ? &point->speed_up : nullptr);
  add_metrics(all_metrics().subspan(common_metrics));
  for (const std::string& name : gauges) {
    record.add("gauge_" + name, cell.gauges.contains(name) ? &cell.gauges.at(name).mean : nullptr);
  }
  return record;
}

void for_each_cell_record(const Experiment& experiment,
                          const std::function<void(const Record&)>& visit) {
  std::set<std::string> gauges;
  for_each_cell(experiment, [&](const PlacedCell& placed) {
    for (const auto& [name, gauge] : placed.cell.gauges) gauges.insert(name);
  });
  for_each_cell(experiment, [&](const PlacedCell& placed) { visit(cell_record(placed, gauges)); });
}

}  // namespace

void write_csv(std::ostream& out, const Experiment& experiment) {
  bool has_header = false;
  for_each_cell_record(experiment, [&](const Record& record) {
    if (!std::exchange(has_header, true)) out << record.csv_header();
    out << record.csv_row();
  });
}

void write_cells_json(std::ostream& out, const Experiment& experiment) {
  JsonDocument document(out, {{"format", result_format}}, "cells");
  for_each_cell_record(experiment, [&](const Record& record) { document.add(record.json()); });
  document.finish();
}

}  // namespace gclab
