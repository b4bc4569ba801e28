#include "output/report/page_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include <gclab/bench/experiment.hpp>
#include <gclab/heap/errors.hpp>

#include "analysis/metrics.hpp"
#include "output/report/answers.hpp"

namespace gclab::report {
namespace {

// These keep the page under 10 MB.
constexpr std::size_t most_runs_in_detail = 300;
constexpr std::size_t all_pauses_bytes = 5'000'000;

const char* unit_name(Unit unit) {
  constexpr const char* names[] = {"count", "ms", "share", "bytes", "rate", "multiple", "ns"};
  return names[static_cast<std::size_t>(unit)];
}

Json metric_data(const MetricInfo& about) {
  return {{"key", about.key},
          {"label", about.label},
          {"unit", unit_name(about.unit)},
          {"optional", about.metric >= Metric::mixed_count}};
}

Json estimate_data(const Estimate& estimate) {
  if (!estimate.interval) return Json::array({rounded(estimate.value)});
  return {rounded(estimate.value), rounded(estimate.interval->low),
          rounded(estimate.interval->high)};
}

Json prediction_data(const PredictedSpeedUp& point) { return {point.workers, point.speed_up}; }

Json simulation_data(const Simulation& simulation) {
  return {{"contender", simulation.contender},
          {"heap", simulation.heap_label},
          {"points", array_of(simulation.speed_ups, prediction_data)}};
}

Json losses_data(const Losses& lost) {
  return {{"Serial phases", lost.serial_phases},
          {"Idle workers", lost.idle_workers},
          {"Stealing", lost.stealing},
          {"Slower work", lost.slower_work},
          {"More objects", lost.more_objects}};
}

Json speed_up_data(const SpeedUp& point) {
  return {{"contender", point.contender},
          {"heap", point.heap_label},
          {"baseThreads", point.base_threads},
          {"threads", point.threads},
          {"speedUp", estimate_data(point.speed_up)},
          {"simulated", or_null(point.simulated)},
          {"efficiency", point.efficiency},
          {"losses", point.losses ? losses_data(*point.losses) : Json::object()},
          {"oversubscribed", point.oversubscribed}};
}

// A failed run has no place in a comparison, but alone its pauses are what one wants to see.
std::map<Metric, Estimate> figures_until_failure(const Run& run) {
  std::map<Metric, Estimate> figures;
  for (const auto& [metric, value] : figures_of(run)) figures[metric].value = value;
  return figures;
}

class PageBuilder {
 public:
  explicit PageBuilder(std::span<const Run> runs) : runs_(runs), experiment_(analyse(runs)) {}

  Json build(std::span<const std::string> notes) {
    add_side_by_side();
    const auto has_machine = [](const Study& study) { return study.machine != Machine{}; };
    const bool several_machines = std::ranges::count_if(experiment_.studies, has_machine) > 1;
    for (const Study& study : experiment_.studies) {
      const std::string where = several_machines ? describe(study.machine) : "";
      for (const SuiteMean& mean : study.means) add_mean(mean, where);
      for (const Sweep& sweep : study.sweeps) add_sweep(sweep, where);
    }
    Json all_notes = array_of(notes, std::identity{});
    if (rows_without_detail_ > 0) {
      all_notes.push_back(fmt::format(
          "The charts of single runs cover the first {} configurations. Report fewer runs to see "
          "the others.",
          most_runs_in_detail));
    }
    return {{"warnings", warnings_on(experiment_, runs_)},
            {"failures", failures_in(experiment_, runs_)},
            {"notes", all_notes},
            {"metrics", array_of(all_metrics(), metric_data)},
            {"views", views_},
            {"sweeps", sweeps_},
            {"runs", details()}};
  }

 private:
  // Runs that no experiment planned were brought together to be seen together.
  void add_side_by_side() {
    if (std::ranges::all_of(runs_, [](const Run& run) { return run.trial.has_value(); })) return;
    Json rows = Json::array();
    std::vector<std::pair<const Cell*, std::string>> cells;
    std::size_t comparisons = 0;
    for (const Study& study : experiment_.studies) {
      for (const Sweep& sweep : study.sweeps) {
        for (const Comparison& comparison : sweep.comparisons) {
          ++comparisons;
          for (const Cell& cell : comparison.cells) {
            cells.emplace_back(&cell, full_name(sweep, comparison, cell));
          }
        }
      }
    }
    if (comparisons < 2) return;
    std::vector<std::string> answers;
    for (const auto& [cell, name] : cells) {
      rows.push_back(row(*cell, name));
      if (cells.size() <= 4) answers.push_back(answer_for(runs_[cell->typical_run], name));
    }
    if (answers.empty()) answers.push_back(count_of_runs(cells.size()));
    views_.push_back({{"title", "Side by side"},
                      {"work", "Side by side"},
                      {"answers", answers},
                      {"rows", rows}});
  }

  static std::string count_of_runs(std::size_t rows) {
    return fmt::format("These {} may have done different work, so none is called the winner.",
                       rows);
  }

  void add_mean(const SuiteMean& mean, const std::string& where) {
    Json view = comparison_view(mean.comparison, "Geometric mean", where);
    view["answers"] = answers_for(mean.comparison);
    view["meanOf"] = mean.workloads;
    view["rows"] =
        array_of(mean.comparison.cells, [&](const Cell& cell) { return row(cell, cell.label); });
    views_.push_back(view);
  }

  void add_sweep(const Sweep& sweep, const std::string& where) {
    Json views = Json::array();
    for (const Comparison& comparison : sweep.comparisons) {
      Json view = comparison_view(comparison, sweep.title, where);
      Json rows = Json::array();
      std::vector<std::string> answers = answers_for(comparison);
      const bool judged = !answers.empty();
      for (const Cell& cell : comparison.cells) {
        const std::string name = full_name(sweep, comparison, cell);
        const Run& run = runs_[cell.typical_run];
        const bool titles_page = runs_.size() == 1 && is_from_log(run);
        rows.push_back(row(cell, titles_page ? run.collector : cell.label));
        names_.try_emplace(
            cell.typical_run,
            Json{{"name", name}, {"brief", brief_name(comparison, cell)}, {"work", view["work"]}});
        if (!judged && comparison.cells.size() <= 4) {
          answers.push_back(answer_for(run, runs_.size() == 1 ? "The program" : name));
        }
      }
      if (answers.empty()) answers.push_back(count_of_runs(comparison.cells.size()));
      view["answers"] = answers;
      view["rows"] = rows;
      views.push_back(views_.size());
      views_.push_back(view);
    }
    sweeps_.push_back({{"title", where.empty() ? sweep.title : sweep.title + " on " + where},
                       {"views", views},
                       {"crossovers", sweep.crossovers},
                       {"speedUps", array_of(sweep.speed_ups, speed_up_data)},
                       {"simulations", array_of(sweep.simulations, simulation_data)},
                       {"predicted", array_of(sweep.predicted_speed_up, prediction_data)}});
  }

  static Json comparison_view(const Comparison& comparison, const std::string& work,
                              const std::string& where) {
    const std::string heap = comparison.heap_label.empty() ? "" : ", heap " + comparison.heap_label;
    const std::string machine = where.empty() ? "" : ", on " + where;
    const auto verdict = [](const Verdict& each) -> Json {
      return {
          {"metric", info(each.metric).key}, {"winner", or_null(each.winner)}, {"text", each.text}};
    };
    Json verdicts = array_of(comparison.verdicts, verdict);
    for (const Verdict& each : comparison.further_verdicts) verdicts.push_back(verdict(each));
    return {{"title", work + heap + machine},
            {"work", work + machine},
            {"heap", comparison.heap_label},
            {"heapBytes", comparison.heap_bytes},
            {"heapMultiple", comparison.heap_multiple},
            {"reasons", comparison.reasons},
            {"verdicts", verdicts}};
  }

  std::string full_name(const Sweep& sweep, const Comparison& comparison, const Cell& cell) const {
    if (is_from_log(runs_[cell.typical_run])) return cell.label;
    const std::string name = sweep.title + " under " + cell.label;
    return comparison.heap_label.empty() ? name : name + " in " + comparison.heap_label;
  }

  // What sets a run apart from the others of its workload.
  static std::string brief_name(const Comparison& comparison, const Cell& cell) {
    const bool has_heap = cell.collects && !comparison.heap_label.empty();
    return has_heap ? cell.label + ", " + comparison.heap_label : cell.label;
  }

  Json row(const Cell& cell, const std::string& label) {
    const bool failed_alone = runs_.size() == 1 && cell.failures == 1;
    const auto figures = failed_alone ? figures_until_failure(runs_.front()) : cell.metrics;
    const auto figure = [&](const MetricInfo& about) {
      const auto found = figures.find(about.metric);
      return found == figures.end() ? Json(0) : estimate_data(found->second);
    };
    const auto gauge = [](const auto& each) -> Json {
      const auto& [unit, mean] = each.second;
      return {each.first, {{"unit", unit_name(unit)}, {"mean", estimate_data(mean)}}};
    };
    return {{"label", label},
            {"contender", label.starts_with(cell.contender) ? cell.contender : label},
            {"threads", cell.threads},
            {"gauges", array_of(cell.gauges, gauge)},
            {"repetitions", cell.runs.size()},
            {"failure", cell.failure},
            {"figures", array_of(all_metrics(), figure)},
            {"run", cell.runs.empty() ? Json() : detail_of(cell.typical_run)}};
  }

  // The run's place among those shown in detail, or null if there is no room.
  Json detail_of(std::size_t run) {
    const auto known = std::ranges::find(detailed_, run);
    if (known != detailed_.end()) return known - detailed_.begin();
    if (detailed_.size() == most_runs_in_detail) {
      ++rows_without_detail_;
      return {};
    }
    detailed_.push_back(run);
    return detailed_.size() - 1;
  }

  // Short runs go first, and leave the rest of their share of the budget to the long ones.
  Json details() const {
    std::vector<std::size_t> order(detailed_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [this](auto i) { return runs_[detailed_[i]].pauses.size(); });
    Json::array_t data(order.size());
    std::size_t budget = all_pauses_bytes;
    std::size_t left = order.size();
    for (const std::size_t i : order) {
      data[i] = run_data(runs_[detailed_[i]], budget / left--);
      data[i].update(names_.at(detailed_[i]));
      budget -= std::min(budget / (left + 1), text_of(data[i]).size());
    }
    return data;
  }

  std::span<const Run> runs_;
  Experiment experiment_;
  Json views_ = Json::array();
  Json sweeps_ = Json::array();
  std::vector<std::size_t> detailed_;
  std::map<std::size_t, Json> names_;  // of each cell's typical run
  std::size_t rows_without_detail_ = 0;
};

}  // namespace

Json page_data(std::span<const Run> runs, std::span<const std::string> notes) {
  if (runs.empty()) throw BadInput("there are no runs to report");
  return PageBuilder(runs).build(notes);
}

}  // namespace gclab::report
