// What one run's pauses add up to. docs/measurement.md has the definitions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

// A time during which no mutator ran: one collection, or several back to back.
struct StopInterval {
  double start_ms = 0;
  double duration_ms = 0;
};

std::vector<StopInterval> stops_of(const Run& run);

// By nearest rank, so always a value that occurred. 0 if there are no values.
double percentile(std::span<const double> sorted, double percent);

struct Distribution {
  std::size_t count = 0;
  double total_ms = 0;
  double p50_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double max_ms = 0;
};

// What the GC workers did in some pauses. Times are sums over the workers, but for `serial_ms`.
struct WorkerTotals {
  double objects = 0;  // copied or marked
  double steals = 0;
  double busy_ms = 0;
  double idle_ms = 0;  // all the rest, stealing too
  double stealing_ms = 0;
  double serial_ms = 0;    // of the pauses, outside the phases in which a second worker took part
  double unphased_ms = 0;  // the part of that which is in no phase, and so in no worker's busy time

  void add(const Pause& pause);
};

// What the run's source does not tell is empty.
struct RunSummary {
  std::size_t pauses = 0;     // of every kind
  bool pauses_logged = true;  // or else there were pauses, and nothing is known of them
  Distribution stops;
  Distribution young;  // of pauses, not stops
  Distribution full;
  Distribution mixed;
  Distribution cycle;
  std::map<std::string, std::size_t> cycle_by_name;  // how many pauses of that kind
  Distribution stalls;
  std::optional<double> throughput;         // the share of the run outside stops, from 0 to 1
  std::optional<double> gc_cpu_ms;          // of all threads during stops
  std::optional<double> concurrent_cpu_ms;  // of the phases that ran beside the program
  std::optional<double> allocation_rate;    // bytes per second of the run
  std::optional<double> promotion_rate;
  WorkerTotals workers;
  double wasted_bytes = 0;    // the mean of what the pauses left
  std::vector<Gauge> gauges;  // each one's mean over the pauses that have it
};

RunSummary summarise(const Run& run);

// The time that the run covers: its wall_ms, or for a log up to the end of its last pause.
std::optional<double> elapsed_ms(const Run& run);

// The least share of any window of this length, within [0, elapsed_ms], that is outside the stops.
// A window longer than the run is the whole run. Takes time linear in the stops.
double minimum_mutator_utilisation(std::span<const StopInterval> stops, double elapsed_ms,
                                   double window_ms);

// All that a comparison needs of a run's pauses.
struct Digest {
  RunSummary summary;
  std::optional<std::array<double, 4>> utilisation;  // the minimum over 1, 10, 100 and 1000 ms
};

Digest digest_of(const Run& run);

// Makes a digest from one pause at a time, and keeps three numbers of each.
class Summariser {
 public:
  void add(const Pause& pause);

  // `run` tells all but the pauses.
  Digest digest(const Run& run) &&;

 private:
  void add_allocation(const Pause& pause);
  std::optional<double> bytes_allocated(const Run& run) const;
  void add_rates(RunSummary& summary, const Run& run, double elapsed_ms) const;

  std::vector<StopInterval> stops_;
  std::uint64_t last_stop_ = 0;
  std::map<PauseKind, std::vector<double>> durations_ms_;
  std::map<std::string, std::size_t> cycle_by_name_;
  double end_ms_ = 0;  // of the last pause
  double cpu_ms_ = 0;
  WorkerTotals workers_;
  double wasted_bytes_ = 0;
  std::optional<double> promoted_bytes_;
  std::map<std::string, std::pair<Gauge, double>> gauges_;  // each one's sum and count

  Occupancy left_;  // by the last pause that tells, which ended at left_at_ms_
  double left_at_ms_ = 0;
  double gained_bytes_ = 0;  // between pauses
  double gaining_ms_ = 0;    // the time in which it gained them
  double shrinking_ms_ = 0;  // the time between pauses in which no space can tell of a gain
};

}  // namespace gclab
