// The stored form of each record, listed once for the writer and the reader. Keys may be added;
// changing or removing one needs a new `result_format`.
//
//   io.required(key, field)  written even if zero or empty, and an error to leave out
//   io.always(key, field)    written even if zero or empty
//   io.known(key, field)     likewise for a run that gclab made; for a log, only if set
//   io.if_set(key, field)    left out if zero or empty
//   io.instant(key, field)   left out if the run has no instants
//   io.spaces(key, occupancy, member)  one figure for each space, as an object
#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include <gclab/bench/run.hpp>

namespace gclab::schema {

template <class... Names>
constexpr auto in_order(Names... names) {
  return std::array<std::string_view, sizeof...(names)>{names...};
}

constexpr auto names_of(PauseKind) { return in_order("young", "full"); }
constexpr auto names_of(WorkerSpan::State) { return in_order("busy", "stealing"); }
constexpr auto names_of(YoungAttempt::Outcome) {
  return in_order("done", "failed", "skipped", "not_tried");
}
constexpr auto names_of(RunStatus) {
  return in_order("done", "out_of_memory", "damaged", "crashed", "timed_out", "unsupported");
}

// The writer's records are const and the reader's are not.
template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void fields(auto& io, Is<Machine> auto& machine) {
  io.if_set("cpu", machine.cpu);
  io.if_set("cores", machine.cores);
  io.if_set("memory_bytes", machine.memory_bytes);
  io.if_set("system", machine.system);
  io.remaining(machine.other);
}

void fields(auto& io, Is<Trial> auto& trial) {
  io.always("contender", trial.contender);
  io.always("setting", trial.setting);
  io.if_set("threads", trial.threads);
  io.if_set("heap_bytes", trial.heap_bytes);
  io.if_set("heap_multiple", trial.heap_multiple);
  io.if_set("any_heap", trial.any_heap);
  io.always("position", trial.position);
  io.always("repetition", trial.repetition);
  io.always("fingerprint", trial.fingerprint);
}

void fields(auto& io, Is<RequestLatency> auto& latency) {
  io.always("requests", latency.requests);
  io.always("p50_ms", latency.p50_ms);
  io.always("p90_ms", latency.p90_ms);
  io.always("p99_ms", latency.p99_ms);
  io.always("p999_ms", latency.p999_ms);
  io.always("p9999_ms", latency.p9999_ms);
  io.always("max_ms", latency.max_ms);
}

void fields(auto& io, Is<PredictedSpeedUp> auto& point) {
  io.always("workers", point.workers);
  io.always("speed_up", point.speed_up);
}

void fields(auto& io, Is<SpaceUsage> auto& space) {
  io.if_set("name", space.name);
  io.always("used", space.used);
  io.if_set("capacity", space.capacity);
}

void fields(auto& io, Is<Phase> auto& phase) {
  io.always("name", phase.name);
  io.instant("start_ms", phase.start_ms);
  io.always("duration_ms", phase.duration_ms);
}

// A list without keys, because spans are most of a file.
void items(Is<WorkerSpan> auto& span, const auto& visit) {
  visit(span.state);
  visit(span.start_ms);
  visit(span.duration_ms);
}

void fields(auto& io, Is<WorkerRecord> auto& worker) {
  io.always("objects", worker.objects);
  io.always("steals", worker.steals);
  io.always("busy_ms", worker.busy_ms);
  io.always("idle_ms", worker.idle_ms);
  io.if_set("spans", worker.spans);
}

void fields(auto& io, Is<Tenuring> auto& tenuring) {
  io.if_set("bytes_by_age", tenuring.bytes_by_age);
  io.always("desired_survivor_bytes", tenuring.desired_survivor_bytes);
  io.always("threshold", tenuring.threshold);
  io.always("max_threshold", tenuring.max_threshold);
}

void fields(auto& io, Is<YoungAttempt> auto& attempt) {
  io.always("outcome", attempt.outcome);
  io.always("duration_ms", attempt.duration_ms);
  io.spaces("after", attempt.after, &SpaceUsage::used);
  io.spaces("capacity_after", attempt.after, &SpaceUsage::capacity);
}

void fields(auto& io, Is<Pause> auto& pause) {
  io.required("kind", pause.kind);
  io.known("cause", pause.cause);
  io.if_set("reason", pause.reason);
  io.always("stop", pause.stop);
  io.instant("start_ms", pause.start_ms);
  io.required("duration_ms", pause.duration_ms);
  io.always("promotion_failed", pause.promotion_failed);
  io.spaces("before", pause.before, &SpaceUsage::used);
  io.spaces("after", pause.after, &SpaceUsage::used);
  io.spaces("capacity_before", pause.before, &SpaceUsage::capacity);
  io.spaces("capacity_after", pause.after, &SpaceUsage::capacity);
  io.if_set("mutator", pause.mutator);
  io.if_set("safepoint_ms", pause.safepoint_ms);
  io.if_set("last_to_stop", pause.last_to_stop);
  io.if_set("user_ms", pause.user_ms);
  io.if_set("system_ms", pause.system_ms);
  io.if_set("promoted_bytes", pause.promoted_bytes);
  io.if_set("metadata_before", pause.metadata_before);
  io.if_set("metadata_after", pause.metadata_after);
  io.if_set("young_attempt", pause.young_attempt);
  io.if_set("tenuring", pause.tenuring);
  io.known("phases", pause.phases);
  io.known("workers", pause.workers);
}

// All but "format", "summary" and "pauses", which the writer and the reader treat apart.
void fields(auto& io, Is<Run> auto& run) {
  io.known("collector", run.collector);
  io.known("workload", run.workload);
  io.known("parameters", run.parameters);
  io.known("flags", run.flags);
  io.if_set("gc_threads", run.gc_threads);
  io.if_set("version", run.version);
  io.if_set("build", run.build);
  io.if_set("runtime", run.runtime);
  io.if_set("command", run.command);
  io.known("machine", run.machine);
  io.if_set("trial", run.trial);
  io.known("status", run.status);
  io.if_set("error", run.error);
  io.hexadecimal("checksum", run.checksum);
  io.if_set("wall_ms", run.wall_ms);
  io.if_set("cpu_ms", run.cpu_ms);
  io.known("out_of_memory", run.out_of_memory);
  io.if_set("allocated_bytes", run.allocated_bytes);
  io.if_set("peak_resident_bytes", run.peak_resident_bytes);
  io.if_set("side_table_bytes", run.side_table_bytes);
  io.if_set("latency", run.latency);
  io.if_set("predicted_speed_up", run.predicted_speed_up);
  io.spaces("initial_capacity", run.initial, &SpaceUsage::capacity);
  io.spaces("initial_used", run.initial, &SpaceUsage::used);
  io.spaces("final_used", run.final, &SpaceUsage::used);
  io.spaces("final_capacity", run.final, &SpaceUsage::capacity);
}

}  // namespace gclab::schema
