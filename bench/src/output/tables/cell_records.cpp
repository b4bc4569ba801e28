// An experiment's cells, runs and pauses as flat records, for spreadsheets and scripts.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ostream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/run_json.hpp>

#include "analysis/metrics.hpp"
#include "output/json_document.hpp"
#include "output/tables/tables.hpp"
#include "record/schema.hpp"

namespace gclab {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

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
  const bool has_losses = point != nullptr && point->losses;
  const Losses lost = point ? point->losses.value_or(Losses{}) : Losses{};
  record.add("lost_to_serial_phases", lost.serial_phases, has_losses);
  record.add("lost_to_idle_workers", lost.idle_workers, has_losses);
  record.add("lost_to_stealing", lost.stealing, has_losses);
  record.add("lost_to_slower_work", lost.slower_work, has_losses);
  record.add("lost_to_more_objects", lost.more_objects, has_losses);
  record.add("simulated_speed_up", point ? point->simulated.value_or(unknown) : unknown);
  for (const std::string& name : gauges) {
    record.add("gauge_" + name, cell.gauges.contains(name) ? &cell.gauges.at(name).mean : nullptr);
  }
  return record;
}

std::set<std::string> gauges_in(const Experiment& experiment) {
  std::set<std::string> names;
  for_each_cell(experiment, [&](const PlacedCell& placed) {
    for (const auto& [name, gauge] : placed.cell.gauges) names.insert(name);
  });
  return names;
}

// Gives each run once, with the columns that say which it is. A cell without a heap size stands in
// several comparisons.
void for_each_run(const Experiment& experiment, std::span<const Run> runs,
                  const std::function<void(const Record&, std::size_t)>& visit) {
  std::vector<bool> visited(runs.size());
  for_each_cell(experiment, [&](const PlacedCell& placed) {
    for (std::size_t number = 1; const std::size_t index : placed.cell.runs) {
      if (visited[index]) continue;
      visited[index] = true;
      const Comparison no_heap_size;
      Record record =
          start_record({placed.study, placed.sweep,
                        placed.cell.collects ? placed.comparison : no_heap_size, placed.cell});
      record.add("run", static_cast<double>(number++));
      visit(record, index);
    }
  });
}

void add_gauges(Record& record, const std::set<std::string>& names, std::span<const Gauge> gauges) {
  for (const std::string& name : names) {
    const auto gauge = std::ranges::find(gauges, name, &Gauge::name);
    record.add("gauge_" + name, gauge == gauges.end() ? unknown : gauge->value);
  }
}

void add_run(Record& record, const Run& run) {
  record.add("status",
             std::string(schema::names_of(run.status).at(static_cast<std::size_t>(run.status))));
  const std::map<Metric, double> figures = figures_of(run);
  for (const MetricInfo& each : all_metrics()) {
    if (each.unit == Unit::multiple) continue;  // an overhead belongs to a cell
    record.add(std::string(each.key),
               figures.contains(each.metric) ? figures.at(each.metric) : unknown);
  }
}

void add_pause(Record& record, const Pause& pause, bool has_instants) {
  record.add("stop", static_cast<double>(pause.stop));
  record.add("kind", std::string(name_of(pause.kind)));
  record.add("name", pause.name);
  record.add("cause", pause.cause);
  record.add("start_ms", pause.start_ms, has_instants);
  record.add("duration_ms", pause.duration_ms);
  record.add_unless_zero("safepoint_ms", pause.safepoint_ms);
  record.add_unless_zero("cpu_ms", pause.user_ms + pause.system_ms);
  record.add("promoted_bytes", static_cast<double>(pause.promoted_bytes));
  record.add("before_bytes", static_cast<double>(total_used(pause.before)), !pause.before.empty());
  record.add("after_bytes", static_cast<double>(total_used(pause.after)), !pause.after.empty());
  record.add_unless_zero("capacity_bytes", total_capacity(pause.after));
  WorkerTotals workers;
  workers.add(pause);
  record.add("objects_traced", workers.objects, !pause.workers.empty());
  record.add("ns_per_object", pause.duration_ms * 1e6 / workers.objects);
  record.add("steals", workers.steals, !pause.workers.empty());
  record.add("worker_idle_share", workers.idle_ms / (workers.busy_ms + workers.idle_ms));
}

void add_spaces(Record& record, const std::set<std::string>& names, const Pause& pause) {
  const auto used = [](const SpaceUsage* space) {
    return space ? static_cast<double>(space->used) : unknown;
  };
  for (const std::string& name : names) {
    record.add("before_" + name + "_bytes", used(find_space(pause.before, name)));
    record.add("after_" + name + "_bytes", used(find_space(pause.after, name)));
  }
}

// Writes the header before the first row.
auto csv_to(std::ostream& out) {
  return [&out, has_header = false](const Record& record) mutable {
    if (!std::exchange(has_header, true)) out << record.csv_header();
    out << record.csv_row();
  };
}

}  // namespace

void write_csv(std::ostream& out, const Experiment& experiment) {
  const std::set<std::string> gauges = gauges_in(experiment);
  auto write = csv_to(out);
  for_each_cell(experiment, [&](const PlacedCell& placed) { write(cell_record(placed, gauges)); });
}

void write_cells_json(std::ostream& out, const Experiment& experiment) {
  const std::set<std::string> gauges = gauges_in(experiment);
  JsonDocument document(out, {{"format", result_format}}, "cells");
  for_each_cell(experiment, [&](const PlacedCell& placed) {
    document.add(cell_record(placed, gauges).json());
  });
  document.finish();
}

void write_runs_csv(std::ostream& out, const Experiment& experiment, std::span<const Run> runs) {
  const std::set<std::string> gauges = gauges_in(experiment);
  auto write = csv_to(out);
  for_each_run(experiment, runs, [&](Record record, std::size_t index) {
    add_run(record, runs[index]);
    add_gauges(record, gauges, summarise(runs[index]).gauges);
    write(record);
  });
}

void write_pauses_csv(std::ostream& out, const Experiment& experiment, std::span<const Run> runs,
                      const std::function<Run(std::size_t)>& whole_run) {
  const std::set<std::string> gauges = gauges_in(experiment);
  std::set<std::string> spaces;
  for (const Run& run : runs) {
    for (const SpaceUsage& space : run.initial) spaces.insert(space.name);
  }
  const auto pause_record = [&](Record record, const Pause& pause, bool has_instants) {
    add_pause(record, pause, has_instants);
    add_spaces(record, spaces, pause);
    add_gauges(record, gauges, pause.gauges);
    return record;
  };
  bool has_header = false;
  for_each_run(experiment, runs, [&](const Record& start, std::size_t index) {
    // From no pause of the run's, since it may have none.
    if (!std::exchange(has_header, true)) out << pause_record(start, {}, false).csv_header();
    if (!out) return;  // as when a pipe has closed: the other runs need not be read
    const Run run = whole_run(index);
    for (const Pause& pause : run.pauses)
      out << pause_record(start, pause, run.has_instants).csv_row();
  });
}

}  // namespace gclab
