// One run, in a process of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

#include "cli/target.hpp"
#include "lab/catalogue.hpp"
#include "peers/java.hpp"

namespace gclab {

struct Job {
  Target target;  // its flags are those that every contender gets
  TargetFacts facts;
  std::string collector;
  std::shared_ptr<Jvm> jvm;            // for a Java peer
  std::string cannot_run;              // why it is not even started, or nothing
  std::size_t minimum_heap_bytes = 0;  // where the heap is a multiple of it
  Trial trial;

  // The target's, then those that set the trial's threads and heap.
  std::vector<std::string> flags() const;

  // What follows the program's name in the command that repeats this run.
  std::vector<std::string> arguments() const;
};

// A run that fails is a result too, with its status. Throws BadInput if the run refused its input.
Run perform(const Job& job, std::optional<double> timeout_seconds);

// The full path of this program.
std::string program_path();

// Twelve hexadecimal digits that tell one text from another.
std::string fingerprint_of(std::string_view text);

}  // namespace gclab
