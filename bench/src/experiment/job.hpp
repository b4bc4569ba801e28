// One run, in a process of its own, and the smallest heap in which it finishes.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/registry.hpp>
#include <gclab/bench/run.hpp>
#include <gclab/heap/units.hpp>

#include "run/peers/java.hpp"
#include "run/request.hpp"

namespace gclab {

inline constexpr std::size_t heap_grain_bytes = 2 * MB;  // heaps are rounded up to this

struct Job {
  const Registry* registry = nullptr;
  std::optional<double> timeout;  // seconds
  Target target;                  // its flags are those that every contender gets
  Arguments parameters;           // every one, with the defaults filled in
  std::optional<std::size_t> default_heap_bytes;
  std::string collector;
  std::shared_ptr<Jvm> jvm;            // for a Java peer
  std::string cannot_run;              // why it is not even started, or nothing
  std::size_t minimum_heap_bytes = 0;  // where the heap is a multiple of it
  bool predicts_speed_up = false;      // in its first repetition
  SimulationRequest simulation;
  bool needs_pauses = true;
  Trial trial;

  // The target's, then those that set the trial's threads and heap.
  std::vector<std::string> flags() const;

  // "cache-parallel-t2-256m", for its files.
  std::string name() const;
};

// A run that fails is a result too, with its status. One that refuses its input throws BadInput,
// unless other runs have proven the input: then the fault is this cell's, and it has crashed.
Run perform(const Job& job, bool input_is_proven = false);

// Whether the run failed for the system's limits, which the next attempt may not have.
bool was_refused(const Run& run);

// `gclab compare`, narrowed to this one run, on one line and good from any folder, for GNU
// parallel or a Slurm job array. Like any `compare` it records a failure as a result, and skips a
// run that is already there.
std::string job_command(const Job& job, const std::string& out_folder);

// The least multiple of 2 MB that `fits`, found by doubling from `guess` and then bisecting; or
// nothing if `limit` does not fit. It fits, and 2 MB less does not.
std::optional<std::size_t> bisect_heap(std::size_t guess, std::size_t limit,
                                       const std::function<bool(std::size_t)>& fits);

// Runs the job in heaps of fixed size. One that times out does not fit. Shows each try on a
// terminal. Throws OutOfMemory if the machine has no heap that is large enough.
std::size_t find_minimum_heap(Job job);

}  // namespace gclab
