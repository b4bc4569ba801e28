// How total pause falls with more threads, as tables for a terminal.
#include <algorithm>
#include <bit>
#include <cmath>
#include <ostream>
#include <set>

#include <fmt/format.h>

#include "analysis/metrics.hpp"
#include "output/tables/tables.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

std::string with_heap(const auto& point) {
  return point.contender + (point.heap_label.empty() ? "" : ", heap " + point.heap_label);
}

std::string threads_text(const SpeedUp& point) {
  return fmt::format("{} to {}", point.base_threads, point.threads);
}
std::string times_text(std::optional<double> times) {
  return times ? format_number(*times) + 'x' : "";
}
std::string percent_text(double share) { return fmt::format("{}%", std::lround(100 * share)); }

void print_speed_ups(std::ostream& out, const Sweep& sweep) {
  if (sweep.speed_ups.empty()) return;
  TextTable table;
  const auto add_row = [&](std::vector<std::string> row, std::string remark) {
    if (sweep.simulations.empty()) row.erase(row.end() - 2);
    table.add_row(std::move(row), std::move(remark));
  };
  add_row({"Speed-up of total pause", "Threads", "Speed-up", "Efficiency", "Simulated",
           sweep.predicted_speed_up.empty() ? "" : "Limit"},
          "");
  for (const SpeedUp& point : sweep.speed_ups) {
    add_row({with_heap(point), threads_text(point), format_ratio(point.speed_up),
             percent_text(point.efficiency), times_text(point.simulated), times_text(point.limit)},
            point.oversubscribed ? "more threads than cores" : "");
  }
  table.print(out);
  out << '\n';
}

void print_losses(std::ostream& out, const Sweep& sweep) {
  if (std::ranges::none_of(sweep.speed_ups,
                           [](const SpeedUp& point) { return point.losses.has_value(); }))
    return;
  TextTable table;
  table.add_row({"Efficiency lost to", "Threads", "Serial phases", "Idle workers", "Stealing",
                 "Slower work", "More objects"});
  for (const SpeedUp& point : sweep.speed_ups) {
    if (!point.losses) continue;
    const auto& [serial, idle, stealing, slower, more] = *point.losses;
    table.add_row({with_heap(point), threads_text(point), percent_text(serial), percent_text(idle),
                   percent_text(stealing), percent_text(slower), percent_text(more)});
  }
  table.print(out);
  out << '\n';
}

// The numbers of workers that were simulated or, if none were, the model's powers of two.
std::set<unsigned> workers_shown(const Sweep& sweep) {
  std::set<unsigned> workers;
  for (const Simulation& simulation : sweep.simulations) {
    for (const PredictedSpeedUp& point : simulation.speed_ups) workers.insert(point.workers);
  }
  for (const PredictedSpeedUp& point : sweep.predicted_speed_up) {
    if (sweep.simulations.empty() && std::has_single_bit(point.workers))
      workers.insert(point.workers);
  }
  return workers;
}

std::vector<PredictedSpeedUp> measured_like(const Simulation& simulation, const Sweep& sweep) {
  std::vector<PredictedSpeedUp> points;
  for (const SpeedUp& point : sweep.speed_ups) {
    if (with_heap(point) == with_heap(simulation) && point.base_threads == 1 &&
        !point.oversubscribed) {
      points.push_back({point.threads, point.speed_up.value});
    }
  }
  return points;
}

void print_unmeasured(std::ostream& out, const Sweep& sweep) {
  const std::set<unsigned> workers = workers_shown(sweep);
  if (workers.empty()) return;
  TextTable table;
  std::vector<std::string> header{sweep.simulations.empty() ? "Ideal tracing workers" : "Workers"};
  for (const unsigned count : workers) header.push_back(std::to_string(count));
  table.add_row(header);
  const auto add_row = [&](const std::string& label, std::span<const PredictedSpeedUp> points) {
    std::vector<std::string> row{label};
    for (const unsigned count : workers) {
      const auto point = std::ranges::find(points, count, &PredictedSpeedUp::workers);
      row.push_back(point == points.end() ? "-" : times_text(point->speed_up));
    }
    if (!points.empty()) table.add_row(row);
  };
  for (const Simulation& simulation : sweep.simulations) {
    add_row("Measured speed-up of " + with_heap(simulation), measured_like(simulation, sweep));
    add_row("Simulated speed-up of " + with_heap(simulation), simulation.speed_ups);
    add_row(fmt::format("  if memory moves {:g} GB/s at most", simulation.bandwidth_gb_per_s),
            simulation.with_ceiling);
  }
  add_row("Predicted speed-up limit", sweep.predicted_speed_up);
  table.print(out);
  if (!sweep.simulations.empty())
    out << "Simulated workers ran one at a time under a virtual clock; that is not a "
           "measurement.\n";
  if (!sweep.predicted_speed_up.empty())
    out << "The limit is a model of the live heap's shape, not a measurement.\n";
  out << '\n';
}

}  // namespace

void print_scaling(std::ostream& out, const Sweep& sweep) {
  print_speed_ups(out, sweep);
  print_losses(out, sweep);
  print_unmeasured(out, sweep);
}

}  // namespace gclab
