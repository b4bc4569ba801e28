#include <gclab/bench/trace.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>
#include <utility>

#include <gclab/bench/run_statistics.hpp>

#include "output/report/run_data.hpp"

namespace gclab {
namespace {

using report::Json;

// Tracks are shown in the order of these numbers.
constexpr std::size_t collections_track = 1;
constexpr std::size_t phases_track = 2;
constexpr std::size_t first_concurrent_track = 100;
constexpr std::size_t first_worker_track = 1000;
constexpr std::size_t first_mutator_track = 2000;
constexpr std::size_t first_stall_track = 3000;

double microseconds(double ms) { return report::rounded(ms * 1000); }

std::size_t mutators_of(const Run& run) {
  constexpr std::int64_t most = 256;
  const auto asked = run.parameters.find("mutators");
  std::int64_t count = asked == run.parameters.end() ? 1 : asked->second;
  for (const Pause& pause : run.pauses) count = std::max(count, std::int64_t{pause.mutator} + 1);
  return static_cast<std::size_t>(std::clamp<std::int64_t>(count, 1, most));
}

class TraceWriter {
 public:
  TraceWriter(std::ostream& out, const Run& run) : out_(out), run_(run) {}

  void write() {
    out_ << R"({"displayTimeUnit":"ms","traceEvents":[)";
    describe_track("process_name", 0, "name", run_.workload + " under " + run_.collector);
    name_track(collections_track, "Collections");
    name_track(phases_track, "Phases");
    std::size_t workers = 0;
    for (const Pause& pause : run_.pauses) workers = std::max(workers, pause.workers.size());
    for (std::size_t i = 0; i < workers; ++i) {
      name_track(first_worker_track + i, fmt::format("GC worker {}", i));
    }
    write_occupancy(0, run_.initial);
    for (const Pause& pause : run_.pauses) write_pause(pause);
    if (run_.wall_ms) write_occupancy(*run_.wall_ms, run_.final);
    if (run_.has_instants) write_mutators();
    write_overlapping(first_concurrent_track, "Concurrent phases", run_.concurrent,
                      [&](std::size_t track, const ConcurrentPhase& phase) {
                        slice(track, phase.name, phase, {{"cpu_ms", phase.cpu_ms}});
                      });
    write_overlapping(first_stall_track, "Stalls", run_.stalls,
                      [&](std::size_t track, const Stall& stall) { slice(track, "stall", stall); });
    out_ << "\n]}\n";
  }

 private:
  void write_pause(const Pause& pause) {
    Json facts{{"kind", name_of(pause.kind)},
               {"cause", pause.cause},
               {"reason", pause.reason},
               {"mutator", pause.mutator},
               {"safepoint_ms", pause.safepoint_ms},
               {"promoted_bytes", pause.promoted_bytes},
               {"promotion_failed", pause.promotion_failed}};
    if (!pause.region_map.roles.empty()) {
      facts["region_roles"] = pause.region_map.roles;
      facts["region_liveness"] = pause.region_map.liveness;
    }
    slice(collections_track, report::pause_name(pause), pause, facts);
    for (const Phase& phase : pause.phases) slice(phases_track, phase.name, phase);
    for (std::size_t i = 0; i < pause.workers.size(); ++i) {
      for (const WorkerSpan& span : pause.workers[i].spans) {
        const bool busy = span.state == WorkerSpan::State::busy;
        slice(first_worker_track + i, busy ? "busy" : "stealing", span);
      }
    }
    const double end_ms = pause.start_ms + pause.duration_ms;
    write_occupancy(pause.start_ms, pause.before, pause.regions_before);
    write_occupancy(end_ms, pause.after, pause.regions_after);
    for (const Gauge& gauge : pause.gauges) count(gauge.name, end_ms, {{"value", gauge.value}});
  }

  // Slices of one track may not overlap, so each event takes the first track that is free.
  template <class Event>
  void write_overlapping(std::size_t first_track, const std::string& name,
                         std::vector<Event> events, auto write) {
    std::ranges::stable_sort(events, {}, &Event::start_ms);
    std::vector<double> ends_ms;
    for (const Event& event : events) {
      std::size_t lane = 0;
      while (lane < ends_ms.size() && report::rounded(ends_ms[lane] - event.start_ms) > 0) ++lane;
      if (lane == ends_ms.size()) name_track(first_track + lane, name);
      ends_ms.resize(std::max(ends_ms.size(), lane + 1));
      ends_ms[lane] = event.start_ms + event.duration_ms;
      write(first_track + lane, event);
    }
  }

  // A stop holds every mutator, from the request until they may all run again.
  void write_mutators() {
    const std::vector<StopInterval> stops = stops_of(run_);
    const std::size_t mutators = mutators_of(run_);
    for (std::size_t i = 0; i < mutators; ++i) {
      const std::size_t track = first_mutator_track + i;
      name_track(track, fmt::format("Mutator {}", i));
      double resumed_ms = 0;
      const auto run_until = [&](double end_ms) {
        if (end_ms > resumed_ms)
          slice(track, "running", StopInterval{resumed_ms, end_ms - resumed_ms});
      };
      for (const StopInterval& stop : stops) {
        run_until(stop.start_ms);
        slice(track, "stopped", stop);
        resumed_ms = stop.start_ms + stop.duration_ms;
      }
      run_until(run_.wall_ms.value_or(0));
    }
  }

  void write_occupancy(double time_ms, const Occupancy& spaces,
                       std::span<const RegionCount> counts = {}) {
    for (const SpaceUsage& space : spaces) {
      count(space.name, time_ms, {{"bytes", space.used}});
      if (space.wasted > 0) wasteful_.insert(space.name);
      if (wasteful_.contains(space.name))
        count(space.name + " wasted", time_ms, {{"bytes", space.wasted}});
    }
    for (const auto& [role, regions] : counts)
      count(role + " regions", time_ms, {{"count", regions}});
  }

  void count(const std::string& name, double time_ms, const Json& values) {
    emit(
        {{"ph", "C"}, {"name", name}, {"pid", 1}, {"ts", microseconds(time_ms)}, {"args", values}});
  }

  void slice(std::size_t track, std::string_view name, const auto& span,
             const Json& arguments = Json::object()) {
    emit({{"ph", "X"},
          {"name", name},
          {"pid", 1},
          {"tid", track},
          {"ts", microseconds(span.start_ms)},
          {"dur", microseconds(span.duration_ms)},
          {"args", arguments}});
  }

  void name_track(std::size_t track, const std::string& name) {
    describe_track("thread_name", track, "name", name);
    describe_track("thread_sort_index", track, "sort_index", track);
  }

  void describe_track(const char* what, std::size_t track, const char* key, const Json& value) {
    emit({{"ph", "M"}, {"name", what}, {"pid", 1}, {"tid", track}, {"args", {{key, value}}}});
  }

  void emit(const Json& event) {
    out_ << std::exchange(separator_, ",\n") << report::text_of(event);
  }

  std::ostream& out_;
  const Run& run_;
  std::set<std::string> wasteful_;  // the spaces that have a counter of wasted bytes
  const char* separator_ = "\n";
};

}  // namespace

void write_trace(std::ostream& out, const Run& run) { TraceWriter(out, run).write(); }

}  // namespace gclab
