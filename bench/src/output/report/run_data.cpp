#include "output/report/run_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <vector>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_statistics.hpp>

namespace gclab::report {
namespace {

Json unless_zero(auto value) { return value == decltype(value){} ? Json() : Json(value); }
Json unless_empty(std::string_view text) { return Json(text).or_null_if_empty(); }

const char* kind_name(PauseKind kind) { return kind == PauseKind::young ? "young" : "full"; }

Json used_by_space(const Occupancy& spaces) {
  Json used = Json::object();
  for (const SpaceUsage& space : spaces) used.set(space.name, space.used);
  return std::move(used).or_null_if_empty();
}

Json worker_data(const WorkerRecord& worker, double pause_start_ms) {
  const auto span_data = [pause_start_ms](const WorkerSpan& span) {
    return Json::array({span.state == WorkerSpan::State::busy ? "busy" : "stealing",
                        span.start_ms - pause_start_ms, span.duration_ms});
  };
  return Json::object({{"objects", worker.objects},
                       {"steals", worker.steals},
                       {"busy", worker.busy_ms},
                       {"spans", Json::array_of(worker.spans, span_data)}});
}

// The duration of the stop, if the pause shares it with others.
Json shared_stop_ms(const std::vector<Pause>& pauses, std::size_t index) {
  constexpr std::size_t reach = 8;  // more than any stop holds
  double total_ms = 0;
  std::size_t count = 0;
  for (std::size_t i = index - std::min(index, reach); i < std::min(pauses.size(), index + reach);
       ++i) {
    if (pauses[i].stop != pauses[index].stop) continue;
    total_ms += pauses[i].duration_ms;
    ++count;
  }
  return count > 1 ? Json(total_ms) : Json();
}

// gclab's own pauses, which alone tell of workers, open with the wait for mutators to stop.
std::vector<Phase> phases_with_safepoint(const Pause& pause) {
  std::vector<Phase> phases = pause.phases;
  if (!pause.workers.empty() && pause.safepoint_ms > 0) {
    phases.insert(phases.begin(), {"safepoint", pause.start_ms, pause.safepoint_ms});
  }
  return phases;
}

// Phases and spans count from the pause's start.
Json pause_data(const Run& run, std::size_t index) {
  const Pause& pause = run.pauses[index];
  const auto phase = [&](const Phase& each) {
    return Json::array({each.name, each.start_ms - pause.start_ms, each.duration_ms});
  };
  const auto worker = [&](const WorkerRecord& each) { return worker_data(each, pause.start_ms); };
  const std::vector<Phase> phases = phases_with_safepoint(pause);
  Json data = Json::object({{"number", index},
                            {"kind", kind_name(pause.kind)},
                            {"cause", unless_empty(pause.cause)},
                            {"reason", unless_empty(pause.reason)},
                            {"start", pause.start_ms},
                            {"duration", pause.duration_ms},
                            {"sharedStop", shared_stop_ms(run.pauses, index)},
                            {"safepoint", unless_zero(pause.safepoint_ms)},
                            {"lastToStop", unless_empty(pause.last_to_stop)},
                            {"promoted", unless_zero(pause.promoted_bytes)},
                            {"promotionFailed", unless_zero(pause.promotion_failed)},
                            {"before", used_by_space(pause.before)},
                            {"after", used_by_space(pause.after)},
                            {"capacity", unless_zero(total_capacity(pause.after))},
                            {"phases", Json::array_of(phases, phase).or_null_if_empty()},
                            {"workers", Json::array_of(pause.workers, worker).or_null_if_empty()}});
  if (pause.tenuring) {
    data.set("ages", Json::array_of(pause.tenuring->bytes_by_age).or_null_if_empty());
    data.set("threshold", pause.tenuring->threshold);
  }
  return data;
}

// At most `count` pauses, in order: the longest of all, and the longest of each kind in each
// stretch of the run, so that the charts keep both their peaks and their shape.
std::vector<std::size_t> choose_pauses(const std::vector<Pause>& pauses, std::size_t count) {
  std::vector<std::size_t> chosen(pauses.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (pauses.size() <= count) return chosen;

  std::vector<double> durations;  // side by side, unlike the pauses
  durations.reserve(pauses.size());
  for (const Pause& pause : pauses) durations.push_back(pause.duration_ms);
  const std::size_t stretches = count * 3 / 8;
  const std::size_t longest = count - 2 * stretches;
  std::nth_element(chosen.begin(), chosen.begin() + static_cast<std::ptrdiff_t>(longest),
                   chosen.end(), [&](auto a, auto b) { return durations[a] > durations[b]; });
  chosen.resize(longest);

  constexpr std::size_t none = SIZE_MAX;
  std::vector<std::size_t> best(2 * stretches, none);
  for (std::size_t i = 0; stretches > 0 && i < pauses.size(); ++i) {
    const std::size_t stretch = i * stretches / pauses.size();
    std::size_t& slot = best[2 * stretch + (pauses[i].kind == PauseKind::full ? 1 : 0)];
    if (slot == none || durations[i] > durations[slot]) slot = i;
  }
  std::ranges::remove_copy(best, std::back_inserter(chosen), none);
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

Json pauses_within(const Run& run, std::size_t budget_bytes) {
  constexpr std::size_t least_bytes_each = 150;
  std::size_t count = std::max<std::size_t>(1, budget_bytes / least_bytes_each);
  for (;;) {
    const std::vector<std::size_t> chosen = choose_pauses(run.pauses, count);
    Json data = Json::array();
    std::size_t written = 0;
    while (written < chosen.size() && data.text().size() <= budget_bytes) {
      data.push_back(pause_data(run, chosen[written++]));
    }
    if (written == chosen.size()) return data;
    count = std::max<std::size_t>(1, std::min(count, written) * 9 / 10);
  }
}

// Pairs of a percentile and a duration, closer together towards the tail.
Json percentile_curve(const std::vector<StopInterval>& stops) {
  std::vector<double> sorted;
  sorted.reserve(stops.size());
  for (const StopInterval& stop : stops) sorted.push_back(stop.duration_ms);
  std::ranges::sort(sorted);
  Json curve = Json::array();
  const auto count = static_cast<double>(sorted.size());
  for (std::size_t left = sorted.size(); left > 0; left = left * 9 / 10) {
    curve.push_back(
        Json::array({100 * (1 - static_cast<double>(left) / count), sorted[sorted.size() - left]}));
  }
  return curve;
}

// Pairs of a window's length and the minimum mutator utilisation, up to the whole run.
Json utilisation_curve(const Run& run, const std::vector<StopInterval>& stops) {
  constexpr int steps = 48;
  const double elapsed = elapsed_ms(run).value_or(0);
  if (stops.empty() || elapsed <= 0 || !run.has_instants) return {};
  const double longest =
      std::ranges::max_element(stops, {}, &StopInterval::duration_ms)->duration_ms;
  if (longest <= 0) return {};
  // Up to the longest stop, some window holds nothing else.
  Json curve = Json::array({Json::array({longest / 2, 0})});
  for (int step = 0; step <= steps; ++step) {
    const double window = longest * std::pow(std::max(1.0, elapsed / longest), 1.0 * step / steps);
    curve.push_back(Json::array({window, minimum_mutator_utilisation(stops, elapsed, window)}));
  }
  return curve;
}

Json phase_totals(const Run& run) {
  constexpr std::size_t most_phases = 24;
  Json totals = Json::array();
  for (const PauseKind kind : {PauseKind::young, PauseKind::full}) {
    std::vector<Phase> phases;
    double rest_ms = 0;
    for (const Pause& pause : run.pauses) {
      if (pause.kind != kind) continue;
      rest_ms += pause.duration_ms;
      for (const Phase& phase : phases_with_safepoint(pause)) {
        auto total = std::ranges::find(phases, phase.name, &Phase::name);
        if (total == phases.end() && phases.size() == most_phases) continue;
        if (total == phases.end()) total = phases.insert(total, {phase.name, 0, 0});
        total->duration_ms += phase.duration_ms;
        rest_ms -= phase.duration_ms;
      }
    }
    for (const Phase& phase : phases) {
      totals.push_back(Json::array({kind_name(kind), phase.name, phase.duration_ms}));
    }
    if (rest_ms > 1e-6) totals.push_back(Json::array({kind_name(kind), Json(), rest_ms}));
  }
  return totals;
}

// The finest that the run tells: a log may give only the whole heap for some of its pauses.
Json space_names(const Run& run) {
  const Occupancy* finest = run.pauses.empty() ? &run.final : &run.pauses.front().after;
  for (const Pause& pause : run.pauses) {
    if (pause.after.size() > finest->size()) finest = &pause.after;
  }
  return Json::array_of(*finest, [](const SpaceUsage& space) { return Json(space.name); });
}

Json finding_data(const Finding& finding) {
  return Json::object(
      {{"title", finding.title}, {"evidence", finding.evidence}, {"remedy", finding.remedy}});
}

}  // namespace

Json run_data(const Run& run, std::size_t pause_budget_bytes) {
  const std::vector<StopInterval> stops = stops_of(run);
  return Json::object({{"collector", unless_empty(run.collector)},
                       {"threads", unless_zero(run.gc_threads)},
                       {"flags", Json::array_of(run.flags).or_null_if_empty()},
                       {"command", unless_empty(run.command)},
                       {"version", unless_empty(run.version)},
                       {"build", unless_empty(run.build)},
                       {"runtime", unless_empty(run.runtime)},
                       {"machine", unless_empty(describe(run.machine))},
                       {"elapsed", elapsed_ms(run)},
                       {"spaces", space_names(run)},
                       {"initial", run.allocated_bytes ? used_by_space(run.initial) : Json()},
                       {"final", used_by_space(run.final)},
                       {"findings", Json::array_of(diagnose(run), finding_data)},
                       {"percentiles", percentile_curve(stops)},
                       {"utilisation", utilisation_curve(run, stops)},
                       {"phases", phase_totals(run)},
                       {"pauseCount", run.pauses.size()},
                       {"pauses", pauses_within(run, pause_budget_bytes)}});
}

}  // namespace gclab::report
