// One run, in a process of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

#include "experiment/catalogue.hpp"
#include "run/peers/java.hpp"
#include "run/target.hpp"

namespace gclab {

struct Job {
  Target target;  // its flags are those that every contender gets
  TargetFacts facts;
  std::string collector;
  std::shared_ptr<Jvm> jvm;            // for a Java peer
  std::string cannot_run;              // why it is not even started, or nothing
  std::size_t minimum_heap_bytes = 0;  // where the heap is a multiple of it
  bool predicts_speed_up = false;      // in its first repetition
  Trial trial;

  // The target's, then those that set the trial's threads and heap.
  std::vector<std::string> flags() const;

  // What follows the program's name in the command that repeats this run.
  std::vector<std::string> arguments() const;
};

// A run that fails is a result too, with its status. One that refuses its input throws BadInput,
// unless other runs have proven the input: then the fault is this cell's, and it has crashed.
Run perform(const Job& job, std::optional<double> timeout_seconds, bool input_is_proven = false);

// The full path of this program.
std::string program_path();

// Twelve hexadecimal digits that tell one text from another.
std::string fingerprint_of(std::string_view text);

}  // namespace gclab
