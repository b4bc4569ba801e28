// The record of one run: of gclab's heap, of a peer, or of a JVM whose log was read. Every table,
// statistic and chart is made from it. What its source does not tell stays empty.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gclab/heap/events.hpp>

namespace gclab {

struct Machine {
  std::string cpu;
  unsigned cores = 0;
  std::size_t memory_bytes = 0;
  std::string system;
  std::map<std::string, std::string> other;  // whatever else a stored result says of it

  auto operator<=>(const Machine&) const = default;  // NOLINT(modernize-use-nullptr)
};

Machine this_machine();
std::string describe(const Machine& machine);  // in one line; empty if nothing is known

// `unsupported`: the contender cannot run this workload at all.
enum class RunStatus : std::uint8_t {
  done,
  out_of_memory,
  damaged,
  crashed,
  timed_out,
  unsupported
};

// How long requests took, each counted from when it was due.
struct RequestLatency {
  std::uint64_t requests = 0;
  double p50_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double p999_ms = 0;
  double p9999_ms = 0;
  double max_ms = 0;
};

// What `workers` gain over one, by a model or a simulation. It is never a measurement.
struct PredictedSpeedUp {
  unsigned workers = 0;
  double speed_up = 0;
};

// The run once more, with so many workers under a virtual clock. None of its times is measured.
struct SimulatedRun {
  unsigned workers = 0;
  std::size_t pauses = 0;
  double total_pause_ms = 0;
  double with_ceiling_ms = 0;  // the same, if no pause moved its bytes faster than the bandwidth
  double busy_ms = 0;          // of all workers together
  std::vector<Phase> phases;   // totals, by name
  Pause longest;               // with its workers' lanes; its instants count from its start
};

// How `simulated_speed_up` came about.
struct SimulationRecord {
  bool costs_are_measured = false;  // they are not on a machine of one core
  double cache_line_ms = 0;
  double spinning_call_ms = 0;  // what calling a helper costs the caller
  double spinning_arrival_ms = 0;
  double sleeping_call_ms = 0;
  double sleeping_arrival_ms = 0;
  double helper_slowdown = 1;
  double bandwidth_gb_per_s = 0;
  std::vector<SimulatedRun> runs;  // by growing number of workers, from one
  std::vector<PredictedSpeedUp> speed_up_with_ceiling;
};

// A run's place in an experiment.
struct Trial {
  std::string contender;             // the collector, or "serial#2" where one is entered twice
  std::vector<std::string> setting;  // the parameters and flags that were asked for
  unsigned threads = 0;              // 0 where the experiment did not set them
  std::size_t heap_bytes = 0;        // likewise
  double heap_multiple = 0;          // of the minimum heap, where the size was given so
  bool any_heap = false;             // the contender has no heap size, so it stands for them all
  unsigned position = 0;             // of its cell in the matrix, which orders the tables
  unsigned repetition = 0;           // from 1
  std::string fingerprint;           // of the program and the scenario that were run
  double precision = 0;  // the margin at which repetitions stop, or 0 if their number is fixed
};

// What one cycle of a collector that frees memory beside the program left in the heap.
struct CycleEnd {
  double time_ms = 0;
  std::size_t live_bytes = 0;  // at most
  std::size_t capacity = 0;
};

// What only a JVM's log tells, or fails to tell.
struct LogFacts {
  std::vector<std::string> caveats;  // sentences on what was not understood
  bool pauses_logged = true;         // false for ZGC without the tag gc+phases
  double safepoint_wait_ms = 0;      // for threads to stop, at all safepoints; no pause includes it
  double longest_safepoint_wait_ms = 0;
  double other_stops_ms = 0;        // the rest of the time stopped outside the pauses
  std::string exhausted;            // the message of an OutOfMemoryError: "Java heap space"
  std::optional<double> uptime_ms;  // the JVM's, at the run's instant 0
  std::optional<double> date_ms;    // likewise, since 1970
  std::vector<CycleEnd> cycles;     // of ZGC and Shenandoah
};

struct Digest;
class Diagnosis;

struct Run {
  // What was run, and how to repeat it.
  std::string collector;
  std::string workload;     // a workload's name, or the path of a scenario or a log
  std::string source_hash;  // of the text of a scenario, as it was run
  std::map<std::string, std::int64_t> parameters;
  std::vector<std::string> flags;
  unsigned gc_threads = 0;
  std::size_t max_heap_bytes = 0;  // 0 if unknown
  std::string version;
  std::string build;
  std::string runtime;  // a Java peer's JVM, with the flags that it alone was given
  std::string command;
  Machine machine;
  std::optional<Trial> trial;

  // What came of it.
  RunStatus status = RunStatus::done;
  std::string error;           // why the status is not `done`
  bool out_of_memory = false;  // an allocation failed, caught or not
  std::optional<std::uint64_t> checksum;
  std::optional<double> wall_ms;  // the workload alone; the pauses' instants count from its start
  std::optional<double> cpu_ms;   // of all threads, over the same time
  std::optional<std::size_t> allocated_bytes;
  std::optional<std::size_t> peak_resident_bytes;
  std::optional<std::size_t> side_table_bytes;  // the collector's tables and work stacks
  std::optional<RequestLatency> latency;
  std::vector<PredictedSpeedUp> predicted_speed_up;  // the most that the live graph's shape allows
  std::vector<PredictedSpeedUp> simulated_speed_up;  // of total pause, under a virtual clock
  std::optional<SimulationRecord> simulation;
  std::vector<std::string> not_simulated;  // why speed-ups that were asked for are missing
  bool has_instants = true;  // false for a log without time stamps, whose start_ms mean nothing
  Occupancy initial;
  Occupancy final;
  std::vector<Pause> pauses;
  std::vector<ConcurrentPhase> concurrent;
  std::vector<Stall> stalls;
  std::optional<LogFacts> log;

  // These stand in for pauses that were dropped to save memory.
  std::shared_ptr<const Digest> digest;
  std::shared_ptr<const Diagnosis> diagnosis;
};

// Whether the run is known only from a JVM's log.
inline bool is_from_log(const Run& run) {
  return run.version.empty() && !run.checksum && !run.trial && run.machine.cpu.empty();
}

}  // namespace gclab
