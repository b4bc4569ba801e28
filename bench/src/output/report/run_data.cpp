#include "output/report/run_data.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_statistics.hpp>

namespace gclab::report {
namespace {

// Leaves out the members that are null, false or empty.
Json without_blanks(Json object) {
  for (auto member = object.begin(); member != object.end();) {
    const bool blank = member->empty() || *member == false ||
                       (member->is_string() && member->get_ref<const std::string&>().empty());
    member = blank ? object.erase(member) : std::next(member);
  }
  return object;
}

Json by_name(const auto& range, auto name, auto value) {
  Json object;
  for (const auto& element : range) object[element.*name] = element.*value;
  return object;
}

Json used_by_space(const Occupancy& spaces) {
  return by_name(spaces, &SpaceUsage::name, &SpaceUsage::used);
}

Json wasted_by_space(const Occupancy& spaces) {
  if (std::ranges::none_of(spaces, std::identity{}, &SpaceUsage::wasted)) return {};
  return by_name(spaces, &SpaceUsage::name, &SpaceUsage::wasted);
}

Json regions_by_role(const std::vector<RegionCount>& counts) {
  return by_name(counts, &RegionCount::role, &RegionCount::regions);
}

Json region_map_data(const RegionMap& map) {
  if (map.roles.empty()) return {};
  return {{"regionBytes", map.region_bytes}, {"roles", map.roles}, {"liveness", map.liveness}};
}

Json gauge_data(const Gauge& gauge) {
  constexpr const char* unit_names[] = {"bytes", "ms", "share", "count"};
  return {{"name", gauge.name},
          {"unit", unit_names[static_cast<std::size_t>(gauge.unit)]},
          {"value", rounded(gauge.value)}};
}

Json span_data(std::string_view name, const auto& span, double origin_ms = 0) {
  return {name, rounded(span.start_ms - origin_ms), rounded(span.duration_ms)};
}

Json worker_data(const WorkerRecord& worker, double pause_start_ms) {
  const auto span = [&](const WorkerSpan& each) {
    const bool busy = each.state == WorkerSpan::State::busy;
    return span_data(busy ? "busy" : "stealing", each, pause_start_ms);
  };
  return {{"objects", worker.objects},
          {"steals", worker.steals},
          {"busy", rounded(worker.busy_ms)},
          {"idle", rounded(worker.idle_ms)},
          {"spans", array_of(worker.spans, span)}};
}

// The pauses that ran back to back with this one, itself included.
std::span<const Pause> stop_around(std::span<const Pause> pauses, std::size_t index) {
  std::size_t first = index;
  std::size_t end = index + 1;
  while (first > 0 && pauses[first - 1].stop == pauses[index].stop) --first;
  while (end < pauses.size() && pauses[end].stop == pauses[index].stop) ++end;
  return pauses.subspan(first, end - first);
}

double total_ms(std::span<const Pause> pauses) {
  double total = 0;
  for (const Pause& pause : pauses) total += pause.duration_ms;
  return total;
}

Json shared_stop_data(std::span<const Pause> stop) {
  if (stop.size() == 1) return {};
  return {{"count", stop.size()},
          {"start", rounded(stop.front().start_ms)},
          {"duration", rounded(total_ms(stop))}};
}

// The longest pause of the longest stop, which need not be the longest pause of all.
std::optional<std::size_t> longest_pause(std::span<const Pause> pauses) {
  std::span<const Pause> longest;
  for (std::size_t i = 0; i < pauses.size();) {
    const std::span<const Pause> stop = stop_around(pauses, i);
    if (longest.empty() || total_ms(stop) > total_ms(longest)) longest = stop;
    i += stop.size();
  }
  if (longest.empty()) return {};
  return &*std::ranges::max_element(longest, {}, &Pause::duration_ms) - pauses.data();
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
Json lanes_data(const Pause& pause) {
  const auto phase = [&](const Phase& each) { return span_data(each.name, each, pause.start_ms); };
  const auto worker = [&](const WorkerRecord& each) { return worker_data(each, pause.start_ms); };
  return without_blanks({{"kind", name_of(pause.kind)},
                         {"name", pause_name(pause)},
                         {"duration", rounded(pause.duration_ms)},
                         {"phases", array_of(phases_with_safepoint(pause), phase)},
                         {"workers", array_of(pause.workers, worker)}});
}

Json pause_data(const Run& run, std::size_t index) {
  const Pause& pause = run.pauses[index];
  Json data =
      without_blanks({{"number", index},
                      {"cause", pause.cause},
                      {"reason", pause.reason},
                      {"start", rounded(pause.start_ms)},
                      {"stop", shared_stop_data(stop_around(run.pauses, index))},
                      {"safepoint", rounded(pause.safepoint_ms)},
                      {"lastToStop", pause.last_to_stop},
                      {"promoted", pause.promoted_bytes},
                      {"promotionFailed", pause.promotion_failed},
                      {"before", used_by_space(pause.before)},
                      {"after", used_by_space(pause.after)},
                      {"wasted", wasted_by_space(pause.after)},
                      {"capacity", total_capacity(pause.after)},
                      {"regionsBefore", regions_by_role(pause.regions_before)},
                      {"regionsAfter", regions_by_role(pause.regions_after)},
                      {"regionMap", region_map_data(pause.region_map)},
                      {"gauges", array_of(pause.gauges, gauge_data)},
                      {"ages", pause.tenuring ? Json(pause.tenuring->bytes_by_age) : Json()},
                      {"threshold", pause.tenuring ? Json(pause.tenuring->threshold) : Json()}});
  data.update(lanes_data(pause));
  return data;
}

// The longest pause with each number of workers but one, from the most down, while they fit.
Json simulated_lanes(const Run& run, std::size_t budget_bytes) {
  Json lanes = Json::array();
  if (!run.simulation) return lanes;
  const std::vector<SimulatedRun>& runs = run.simulation->runs;
  for (auto each = runs.rbegin(); each != runs.rend() && each->workers > 1; ++each) {
    if (!lanes.empty() && lanes.dump().size() > budget_bytes) break;
    lanes.insert(lanes.begin(), lanes_data(each->longest));
  }
  return lanes;
}

// The indexes of about `count` events: the longest of all, and the longest of each kind in each
// stretch of the run, so that the charts keep both their peaks and their shape.
std::set<std::size_t> choose(const auto& events, std::size_t count, auto kind_of) {
  std::vector<std::size_t> all(events.size());
  std::iota(all.begin(), all.end(), 0);
  if (all.size() <= count) return {all.begin(), all.end()};

  const auto duration = [&](std::size_t i) { return events[i].duration_ms; };
  std::map<std::remove_cvref_t<decltype(std::invoke(kind_of, events[0]))>, decltype(all)> by_kind;
  for (const std::size_t i : all) by_kind[std::invoke(kind_of, events[i])].push_back(i);
  const auto last = all.begin() + static_cast<std::ptrdiff_t>(count / 4);
  std::ranges::nth_element(all, last, std::greater{}, duration);
  std::set<std::size_t> chosen(all.begin(), last + 1);
  const std::size_t stretches = count * 3 / 4 / by_kind.size();
  for (const auto& [kind, indexes] : by_kind) {
    for (std::size_t i = 1, from = 0; i <= stretches; ++i) {
      const std::span stretch = std::span(indexes).first(i * indexes.size() / stretches);
      if (stretch.size() > from)
        chosen.insert(std::ranges::max(stretch.subspan(from), {}, duration));
      from = stretch.size();
    }
  }
  return chosen;
}

// A sample tells how many bytes an event takes. Those that are `kept` are there in any case.
Json events_within(const auto& events, std::size_t budget_bytes, auto kind_of, auto data_of,
                   std::set<std::size_t> kept = {}) {
  constexpr std::size_t sample_size = 64;
  const Json sample = array_of(choose(events, sample_size, kind_of), data_of);
  kept.merge(choose(events, budget_bytes * sample.size() / text_of(sample).size(), kind_of));
  return array_of(kept, data_of);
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
    curve.push_back({100 * (1 - static_cast<double>(left) / count), sorted[sorted.size() - left]});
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
  Json curve = {{longest / 2, 0}};
  for (int step = 0; step <= steps; ++step) {
    const double window = longest * std::pow(std::max(1.0, elapsed / longest), 1.0 * step / steps);
    curve.push_back(
        {rounded(window), rounded(minimum_mutator_utilisation(stops, elapsed, window))});
  }
  return curve;
}

// Triples of a kind of pause, a phase or null for the time outside phases, and their total time.
Json phase_totals(const Run& run) {
  constexpr std::size_t most_phases = 24;
  std::map<PauseKind, nlohmann::ordered_map<std::string, double>> phases_ms;
  std::map<PauseKind, double> rest_ms;
  for (const Pause& pause : run.pauses) {
    auto& totals = phases_ms[pause.kind];
    rest_ms[pause.kind] += pause.duration_ms;
    for (const Phase& phase : phases_with_safepoint(pause)) {
      if (totals.size() == most_phases && totals.count(phase.name) == 0) continue;
      totals[phase.name] += phase.duration_ms;
      rest_ms[pause.kind] -= phase.duration_ms;
    }
  }
  Json rows = Json::array();
  for (const auto& [kind, totals] : phases_ms) {
    for (const auto& [name, ms] : totals) rows.push_back({name_of(kind), name, ms});
    if (rest_ms[kind] > 1e-6) rows.push_back({name_of(kind), nullptr, rest_ms[kind]});
  }
  return rows;
}

// Each name of a concurrent phase, and "stall", with its count, its time and its CPU time.
Json concurrent_totals(const Run& run) {
  struct Total {
    std::size_t count = 0;
    double duration_ms = 0;
    double cpu_ms = 0;
  };
  std::map<std::string, Total> totals;
  const auto add = [&](const std::string& name, double duration_ms, double cpu_ms) {
    Total& total = totals[name];
    total = {total.count + 1, total.duration_ms + duration_ms, total.cpu_ms + cpu_ms};
  };
  for (const ConcurrentPhase& phase : run.concurrent)
    add(phase.name, phase.duration_ms, phase.cpu_ms);
  for (const Stall& stall : run.stalls) add("stall", stall.duration_ms, 0);
  return array_of(totals, [](const auto& entry) {
    return Json{entry.first, entry.second.count, entry.second.duration_ms, entry.second.cpu_ms};
  });
}

// The pause that shows a finding best.
std::optional<std::size_t> longest_evidence(const Run& run, const Finding& finding) {
  if (finding.pauses.empty()) return {};
  return std::ranges::max(finding.pauses, {}, [&](auto i) { return run.pauses.at(i).duration_ms; });
}

// A run without instants is drawn against the numbers of its pauses.
Json finding_data(const Run& run, const Finding& finding) {
  return {
      {"id", finding.id},
      {"title", finding.title},
      {"evidence", finding.evidence},
      {"remedy", finding.remedy},
      {"flags", finding.flags},
      {"pause", or_null(longest_evidence(run, finding))},
      {"places", run.has_instants ? array_of(finding.instants_ms, rounded) : Json(finding.pauses)}};
}

}  // namespace

double rounded(double value) { return std::round(value * 1e6) / 1e6; }

std::string pause_name(const Pause& pause) {
  return pause.name.empty() ? default_pause_name(pause.kind) : pause.name;
}

Json run_data(const Run& run, std::size_t budget_bytes) {
  const std::vector<StopInterval> stops = stops_of(run);
  const std::vector<Finding> findings = diagnose(run);
  const std::optional<std::size_t> longest = longest_pause(run.pauses);
  std::set<std::size_t> linked;
  if (longest) linked.insert(*longest);
  for (const Finding& finding : findings) {
    if (const auto evidence = longest_evidence(run, finding)) linked.insert(*evidence);
  }
  const auto finding = [&](const Finding& each) { return finding_data(run, each); };
  const auto pause = [&](std::size_t i) { return pause_data(run, i); };
  const auto phase = [&](std::size_t i) {
    return span_data(run.concurrent[i].name, run.concurrent[i]);
  };
  const auto stall = [&](std::size_t i) { return span_data("stall", run.stalls[i]); };
  const auto one_kind = [](const Stall&) { return 0; };
  return {{"collector", run.collector},
          {"threads", run.gc_threads},
          {"flags", run.flags},
          {"command", run.command},
          {"version", run.version},
          {"build", run.build},
          {"runtime", run.runtime},
          {"machine", describe(run.machine)},
          {"elapsed", or_null(elapsed_ms(run))},
          {"initial", run.allocated_bytes ? used_by_space(run.initial) : Json()},
          {"final", used_by_space(run.final)},
          {"findings", array_of(findings, finding)},
          {"longest", or_null(longest)},
          {"concurrentTotals", concurrent_totals(run)},
          {"percentiles", percentile_curve(stops)},
          {"utilisation", utilisation_curve(run, stops)},
          {"phases", phase_totals(run)},
          {"simulatedPauses", simulated_lanes(run, budget_bytes / 8)},
          {"eventCount", run.pauses.size() + run.concurrent.size() + run.stalls.size()},
          {"pauses", events_within(run.pauses, budget_bytes * 3 / 4, &Pause::kind, pause, linked)},
          {"concurrent",
           events_within(run.concurrent, budget_bytes / 8, &ConcurrentPhase::name, phase)},
          {"stalls", events_within(run.stalls, budget_bytes / 8, one_kind, stall)}};
}

}  // namespace gclab::report
