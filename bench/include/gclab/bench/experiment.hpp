// Runs sorted into cells and compared. Tables, CSV and charts show this and compute nothing more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/estimate.hpp>
#include <gclab/bench/run.hpp>
#include <gclab/bench/run_statistics.hpp>

namespace gclab {

enum class Metric : std::uint8_t {
  young_count,
  full_count,
  total_pause,
  p50_pause,
  p99_pause,
  max_pause,
  throughput,
  wall_time,
  cpu_time,
  peak_resident,
  allocation_rate,
  promotion_rate,
  wall_overhead,  // lower bounds, as multiples of the sweep's least time outside collection
  cpu_overhead,
  young_p50,
  young_p99,
  young_max,
  full_p50,
  full_p99,
  full_max,
  mmu_1ms,
  mmu_10ms,
  mmu_100ms,
  mmu_1s,
  request_p50,
  request_p90,
  request_p99,
  request_p999,
  request_p9999,
  request_max,
  mixed_count,  // from here on, what only some collectors have
  cycle_count,
  concurrent_cpu,
  stall_time,
  safepoint_wait,  // outside the pauses, as in a JVM
  wasted,
  mixed_p50,
  mixed_p99,
  mixed_max,
  cycle_p50,
  cycle_p99,
  cycle_max,
  objects_traced,  // from here on, why the pauses took as long as they did
  time_per_object,
  steals,
  worker_idle_share,
};

enum class Unit : std::uint8_t {
  count,
  milliseconds,
  share,
  bytes,
  bytes_per_second,
  multiple,
  nanoseconds
};

struct MetricInfo {
  Metric metric;
  std::string_view key;    // in CSV and JSON: "total_pause_ms"
  std::string_view label;  // "Total pause"
  Unit unit;
};

std::span<const MetricInfo> all_metrics();
const MetricInfo& info(Metric metric);
std::string format_value(double value, Unit unit);  // "318 ms", "52.7%", "1.25x"
std::string format_value(const Gauge& gauge);

// The mean of a gauge over a run's pauses, and of that over the runs.
struct MeanGauge {
  Unit unit = Unit::count;
  Estimate mean;
};

// The repetitions of one configuration.
struct Cell {
  std::string contender;  // the collector, and what sets it apart here: JVM, flags or build
  unsigned threads = 0;   // GC threads; 0 if unknown or if the contender has no such setting
  std::string label;      // unique in its comparison: `contender`, with threads where they vary
  bool collects = true;   // false for malloc and free, which cannot win on pauses by having none
  std::vector<std::size_t> runs;  // indexes into the runs that were analysed, failed ones too
  std::size_t typical_run = 0;    // likewise: the one with the median total pause
  std::size_t failures = 0;
  std::string failure;  // "out of memory", "crashed in 1 of 5 runs: ..."; empty if none failed
  std::map<Metric, Estimate> metrics;  // over the finished runs; only what they tell
  std::map<Metric, Estimate> ratios;   // to its comparison's first cell without a failure
  std::map<std::string, MeanGauge> gauges;
  WorkerTotals workers;  // the mean of a run
};

struct Verdict {
  Metric metric = Metric::total_pause;
  std::optional<std::size_t> winner;  // an index into the cells; empty if too close to call
  std::string outcome;                // "parallel wins", "too close to call"
  std::string text;                   // the outcome with its margin, without the metric's name
};

// The cells that did the same work in the same heap on the same machine.
struct Comparison {
  std::size_t heap_bytes = 0;  // 0 where the experiment did not set it
  double heap_multiple = 0;    // of the minimum heap, or 0
  std::string heap_label;      // "256.0 MB", "2x (80.0 MB)" or empty
  std::vector<Cell> cells;     // a contender without a heap size stands in every comparison
  std::optional<std::size_t> reference;   // the cell that the ratios divide by
  std::vector<Verdict> verdicts;          // on the headline metrics
  std::vector<Verdict> further_verdicts;  // on the others in which one value is better than another
  std::vector<std::string> reasons = {};  // sentences: total pause as objects times their cost
};

// Whether any cell tells the metric and, if only some collectors have it, has any of it.
bool is_shown(const Comparison& comparison, Metric metric);

// Whether each cell's total pause and run time have margins of at most `precision` (0.05 is 5%).
// More runs would not help a cell that has failed.
bool is_precise(const Comparison& comparison, double precision);

// Where the threads' time in pauses went that a perfect speed-up would have saved. Each is a share
// of all their time, and with the efficiency they add up to 1. A negative one is a gain.
struct Losses {
  double serial_phases = 0;
  double idle_workers = 0;
  double stealing = 0;
  double slower_work = 0;   // for each object
  double more_objects = 0;  // a policy may decide otherwise with more threads
};

// Total pause at a contender's fewest threads over total pause at `threads`.
struct SpeedUp {
  std::string contender;
  std::string heap_label;
  unsigned base_threads = 0;
  unsigned threads = 0;
  Estimate speed_up;
  double efficiency = 0;        // speed-up over the growth in threads
  bool oversubscribed = false;  // more threads than cores
  std::optional<double> limit;  // what the model of the heap's shape predicts between these threads
  std::optional<double> simulated;  // likewise, by the simulator
  std::optional<Losses> losses;
};

// What the simulator made of one cell: means over its runs, by growing number of workers.
struct Simulation {
  std::string contender;
  std::string heap_label;
  std::vector<PredictedSpeedUp> speed_ups;  // of total pause, over one worker
  double bandwidth_gb_per_s = 0;
  std::vector<PredictedSpeedUp> with_ceiling;  // likewise, if memory moves no more than that
};

// One workload with one set of parameters.
struct Sweep {
  std::string workload;
  std::string title;                    // "cache entries=2000"
  std::vector<Comparison> comparisons;  // by growing heap
  std::vector<std::string> crossovers;  // sentences on where the winner changes
  std::vector<SpeedUp> speed_ups;
  std::vector<PredictedSpeedUp> predicted_speed_up;
  std::vector<Simulation> simulations;
};

// Geometric means over the workloads that every one of its contenders finished.
struct SuiteMean {
  std::vector<std::string> workloads;
  Comparison comparison;  // its cells have no runs
};

// What was measured on one machine. GC logs, whose machine is unknown, have one of their own.
struct Study {
  Machine machine;
  std::vector<Sweep> sweeps;
  std::vector<SuiteMean> means;         // one for each heap size, if there are several workloads
  std::vector<std::string> crossovers;  // of the means
};

struct Experiment {
  std::vector<Study> studies;
  std::vector<std::string> checksum_conflicts;  // sentences; any makes the comparison void
  std::size_t copies = 0;  // runs that are in no cell, since each is a copy of one that is
};

Experiment analyse(std::span<const Run> runs);

}  // namespace gclab
