// The stored form of each record, listed once for the writer and the reader. Keys may be added;
// changing or removing one needs a new `result_format`.
//
//   io.required(key, field)  written even if zero or empty, and an error to leave out
//   io.always(key, field)    written even if zero or empty
//   io.known(key, field)     likewise for a run that gclab made; for a log, only if set
//   io.if_set(key, field)    left out if zero or empty
//   io.instant(key, field)   left out if the run has no instants
//   io.by_name(key, entries, member)         one figure of each space or role, as an object
//   io.by_name_if_set(key, entries, member)  likewise, but left out if all are zero
//   io.remaining(entries, listed_keys)       the members that have no field of their own
#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include <gclab/bench/run.hpp>
#include <gclab/bench/run_statistics.hpp>

namespace gclab::schema {

template <class... Names>
constexpr auto in_order(Names... names) {
  return std::array<std::string_view, sizeof...(names)>{names...};
}

constexpr auto names_of(PauseKind) { return in_order("young", "full", "mixed", "cycle"); }
constexpr auto names_of(Gauge::Unit) { return in_order("bytes", "ms", "share", "count"); }
constexpr auto names_of(WorkerSpan::State) { return in_order("busy", "stealing"); }
constexpr auto names_of(YoungAttempt::Outcome) {
  return in_order("done", "failed", "skipped", "not_tried");
}
constexpr auto names_of(RunStatus) {
  return in_order("done", "out_of_memory", "damaged", "crashed", "timed_out", "unsupported");
}

inline const std::string& name_in(const SpaceUsage& space) { return space.name; }
inline const std::string& name_in(const RegionCount& count) { return count.role; }

// The writer's records are const and the reader's are not.
template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void fields(auto& io, Is<Machine> auto& machine) {
  io.if_set("cpu", machine.cpu);
  io.if_set("cores", machine.cores);
  io.if_set("memory_bytes", machine.memory_bytes);
  io.if_set("system", machine.system);
  io.remaining(machine.other, in_order("cpu", "cores", "memory_bytes", "system"));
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
  io.if_set("precision", trial.precision);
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

void fields(auto& io, Is<ConcurrentPhase> auto& phase) {
  io.always("name", phase.name);
  io.instant("start_ms", phase.start_ms);
  io.required("duration_ms", phase.duration_ms);
  io.known("cpu_ms", phase.cpu_ms);
}

void fields(auto& io, Is<Stall> auto& stall) {
  io.instant("start_ms", stall.start_ms);
  io.required("duration_ms", stall.duration_ms);
  io.if_set("for_relocation", stall.for_relocation);
}

void fields(auto& io, Is<Gauge> auto& gauge) {
  io.required("name", gauge.name);
  io.always("value", gauge.value);
  io.always("unit", gauge.unit);
}

void fields(auto& io, Is<RegionMap> auto& map) {
  io.required("region_bytes", map.region_bytes);
  io.required("roles", map.roles);
  io.always("liveness", map.liveness);
}

void fields(auto& io, Is<CycleEnd> auto& cycle) {
  io.instant("time_ms", cycle.time_ms);
  io.always("live_bytes", cycle.live_bytes);
  io.if_set("capacity", cycle.capacity);
}

void fields(auto& io, Is<LogFacts> auto& log) {
  io.if_set("caveats", log.caveats);
  io.always("pauses_logged", log.pauses_logged);
  io.if_set("safepoint_wait_ms", log.safepoint_wait_ms);
  io.if_set("longest_safepoint_wait_ms", log.longest_safepoint_wait_ms);
  io.if_set("other_stops_ms", log.other_stops_ms);
  io.if_set("exhausted", log.exhausted);
  io.if_set("uptime_ms", log.uptime_ms);
  io.if_set("date_ms", log.date_ms);
  io.if_set("cycles", log.cycles);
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
  io.by_name("after", attempt.after, &SpaceUsage::used);
  io.by_name_if_set("capacity_after", attempt.after, &SpaceUsage::capacity);
}

void fields(auto& io, Is<Pause> auto& pause) {
  io.required("kind", pause.kind);
  io.if_set("name", pause.name);
  io.known("cause", pause.cause);
  io.if_set("reason", pause.reason);
  io.always("stop", pause.stop);
  io.instant("start_ms", pause.start_ms);
  io.required("duration_ms", pause.duration_ms);
  io.always("promotion_failed", pause.promotion_failed);
  io.by_name("before", pause.before, &SpaceUsage::used);
  io.by_name("after", pause.after, &SpaceUsage::used);
  io.by_name_if_set("capacity_before", pause.before, &SpaceUsage::capacity);
  io.by_name_if_set("capacity_after", pause.after, &SpaceUsage::capacity);
  io.by_name_if_set("wasted_before", pause.before, &SpaceUsage::wasted);
  io.by_name_if_set("wasted_after", pause.after, &SpaceUsage::wasted);
  io.by_name("regions_before", pause.regions_before, &RegionCount::regions);
  io.by_name("regions_after", pause.regions_after, &RegionCount::regions);
  io.if_set("region_map", pause.region_map);
  io.if_set("gauges", pause.gauges);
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

void fields(auto& io, Is<SimulatedRun> auto& run) {
  io.always("workers", run.workers);
  io.always("pauses", run.pauses);
  io.always("total_pause_ms", run.total_pause_ms);
  io.always("with_ceiling_ms", run.with_ceiling_ms);
  io.always("busy_ms", run.busy_ms);
  io.always("phases", run.phases);
  io.always("longest", run.longest);
}

void fields(auto& io, Is<SimulationRecord> auto& simulation) {
  io.always("costs_are_measured", simulation.costs_are_measured);
  io.always("cache_line_ms", simulation.cache_line_ms);
  io.always("spinning_call_ms", simulation.spinning_call_ms);
  io.always("spinning_arrival_ms", simulation.spinning_arrival_ms);
  io.always("sleeping_call_ms", simulation.sleeping_call_ms);
  io.always("sleeping_arrival_ms", simulation.sleeping_arrival_ms);
  io.always("helper_slowdown", simulation.helper_slowdown);
  io.always("bandwidth_gb_per_s", simulation.bandwidth_gb_per_s);
  io.always("speed_up_with_ceiling", simulation.speed_up_with_ceiling);
  io.always("runs", simulation.runs);
}

// Derived, and never read back.
void fields(auto& io, const RunSummary& summary) {
  io.always("pauses", summary.pauses);
  if (!summary.pauses_logged) io.always("pauses_logged", false);
  io.always("young", summary.young.count);
  io.always("full", summary.full.count);
  io.if_set("mixed", summary.mixed.count);
  io.if_set("cycle", summary.cycle.count);
  io.always("total_ms", summary.stops.total_ms);
  io.always("max_ms", summary.stops.max_ms);
  io.always("p50_ms", summary.stops.p50_ms);
  io.always("p99_ms", summary.stops.p99_ms);
  io.if_set("throughput", summary.throughput);
}

// All but "format", "summary", "findings" and "pauses", which the writer and the reader treat
// apart.
void fields(auto& io, Is<Run> auto& run) {
  io.known("collector", run.collector);
  io.known("workload", run.workload);
  io.if_set("source_hash", run.source_hash);
  io.known("parameters", run.parameters);
  io.known("flags", run.flags);
  io.if_set("gc_threads", run.gc_threads);
  io.if_set("max_heap_bytes", run.max_heap_bytes);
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
  io.if_set("simulated_speed_up", run.simulated_speed_up);
  io.if_set("simulation", run.simulation);
  io.if_set("not_simulated", run.not_simulated);
  io.by_name_if_set("initial_capacity", run.initial, &SpaceUsage::capacity);
  io.by_name("initial_used", run.initial, &SpaceUsage::used);
  io.by_name("final_used", run.final, &SpaceUsage::used);
  io.by_name_if_set("final_capacity", run.final, &SpaceUsage::capacity);
  io.by_name_if_set("final_wasted", run.final, &SpaceUsage::wasted);
  io.if_set("log", run.log);
  io.always("concurrent", run.concurrent);
  io.always("stalls", run.stalls);
}

}  // namespace gclab::schema
