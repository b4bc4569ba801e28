// What one run's pauses add up to. docs/measurement.md has the definitions.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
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

// What the run's source does not tell is empty.
struct RunSummary {
  Distribution stops;
  Distribution young;  // of collections, not stops
  Distribution full;
  std::optional<double> throughput;       // the share of the run outside stops, from 0 to 1
  std::optional<double> gc_cpu_ms;        // of all threads during stops
  std::optional<double> allocation_rate;  // bytes per second of the run
  std::optional<double> promotion_rate;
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

}  // namespace gclab
