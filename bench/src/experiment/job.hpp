// One run, in a process of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/registry.hpp>
#include <gclab/bench/run.hpp>

#include "run/peers/java.hpp"
#include "run/target.hpp"

namespace gclab {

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

}  // namespace gclab
