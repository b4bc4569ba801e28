// The few quantities of a run that findings, advice and the summary of a log rest on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <gclab/bench/run.hpp>

#include "analysis/findings/history.hpp"

namespace gclab::findings {

// Whose flags and troubles apply. `generational` is Serial, Parallel, or an unnamed JVM.
enum class Family : std::uint8_t { generational, cms, g1, zgc, shenandoah, other };

enum class Exhausted : std::uint8_t { nothing, heap, direct_buffers, metadata, other };

// What a collection of the whole heap left in it.
struct LiveSample {
  double time_ms = 0;
  double progress = 0;  // of the program: its own time, or without instants what it allocated
  double bytes = 0;
  double capacity = 0;
  std::optional<std::size_t> pause;
};

// Sizes are bytes, and 0 where the record does not tell.
struct Profile {
  Profile(const Run& of_run, const History& of_history);

  const Run& run;
  const History& history;
  Family family;
  Exhausted exhausted;
  double elapsed_ms = 0;
  double allocated = 0;
  double allocation_rate = 0;  // in a second of the program's own time
  double peak_capacity = 0;
  double young_capacity = 0;  // at the last young collection that tells
  double eden = 0;            // the mean allocation between young collections

  std::vector<LiveSample> collected;  // by full collections and concurrent cycles
  double live = 0;                    // the most of those, or else an upper bound
  bool live_is_measured = false;      // by collections that last into the run's second half

  // Whether the bytes in use include the free parts of blocks. They then grow as the heap
  // fragments, though the live data does not.
  bool counts_holes() const;
  // Whether a full collection measured the peak. A cycle also leaves what died while it ran.
  bool live_is_exact() const;
  // The most that the heap may have, as far as the record tells.
  double heap_limit() const;
  // What every pause left, garbage in old included.
  std::vector<LiveSample> after_every_pause() const;

 private:
  void measure_rates();
  void sample_collections();
  void measure_live_data();
};

}  // namespace gclab::findings
