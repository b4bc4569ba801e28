#include <gclab/bench/trace.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include <gclab/bench/run_statistics.hpp>

#include "output/report/json.hpp"

namespace gclab {
namespace {

using report::Json;

// Tracks are shown in the order of these numbers.
constexpr std::size_t collections_track = 1;
constexpr std::size_t phases_track = 2;
constexpr std::size_t first_worker_track = 1000;
constexpr std::size_t first_mutator_track = 2000;

constexpr double microseconds_per_ms = 1000;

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
    out_ << "\n]}\n";
  }

 private:
  void write_pause(const Pause& pause) {
    slice(collections_track, pause.kind == PauseKind::young ? "Pause Young" : "Pause Full",
          pause.start_ms, pause.duration_ms,
          Json::object({{"cause", pause.cause},
                        {"reason", Json(pause.reason).or_null_if_empty()},
                        {"mutator", pause.mutator},
                        {"safepoint_ms", pause.safepoint_ms},
                        {"promoted_bytes", pause.promoted_bytes},
                        {"promotion_failed", pause.promotion_failed}}));
    for (const Phase& phase : pause.phases) {
      slice(phases_track, phase.name, phase.start_ms, phase.duration_ms);
    }
    for (std::size_t i = 0; i < pause.workers.size(); ++i) {
      for (const WorkerSpan& span : pause.workers[i].spans) {
        slice(first_worker_track + i, span.state == WorkerSpan::State::busy ? "busy" : "stealing",
              span.start_ms, span.duration_ms);
      }
    }
    write_occupancy(pause.start_ms, pause.before);
    write_occupancy(pause.start_ms + pause.duration_ms, pause.after);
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
        if (end_ms > resumed_ms) slice(track, "running", resumed_ms, end_ms - resumed_ms);
      };
      for (const StopInterval& stop : stops) {
        run_until(stop.start_ms);
        slice(track, "stopped", stop.start_ms, stop.duration_ms);
        resumed_ms = stop.start_ms + stop.duration_ms;
      }
      run_until(run_.wall_ms.value_or(0));
    }
  }

  void write_occupancy(double time_ms, const Occupancy& spaces) {
    for (const SpaceUsage& space : spaces) {
      emit(Json::object({{"ph", "C"},
                         {"name", space.name},
                         {"pid", 1},
                         {"ts", time_ms * microseconds_per_ms},
                         {"args", Json::object({{"bytes", space.used}})}}));
    }
  }

  void slice(std::size_t track, std::string_view name, double start_ms, double duration_ms,
             const Json& arguments = {}) {
    emit(Json::object({{"ph", "X"},
                       {"name", name},
                       {"pid", 1},
                       {"tid", track},
                       {"ts", start_ms * microseconds_per_ms},
                       {"dur", duration_ms * microseconds_per_ms},
                       {"args", arguments}}));
  }

  void name_track(std::size_t track, const std::string& name) {
    describe_track("thread_name", track, "name", name);
    describe_track("thread_sort_index", track, "sort_index", track);
  }

  void describe_track(const char* what, std::size_t track, const char* key, const Json& value) {
    emit(Json::object({{"ph", "M"},
                       {"name", what},
                       {"pid", 1},
                       {"tid", track},
                       {"args", Json::object({{key, value}})}}));
  }

  void emit(const Json& event) { out_ << std::exchange(separator_, ",\n") << event.text(); }

  std::ostream& out_;
  const Run& run_;
  const char* separator_ = "\n";
};

}  // namespace

void write_trace(std::ostream& out, const Run& run) { TraceWriter(out, run).write(); }

}  // namespace gclab
