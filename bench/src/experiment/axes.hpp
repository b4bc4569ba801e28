// The dimensions of an experiment, as they are given on the command line.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <gclab/heap/units.hpp>

#include "analysis/configuration.hpp"
#include "run/target.hpp"

namespace gclab {

inline constexpr std::size_t heap_grain_bytes = 2 * MB;  // heaps are rounded up to this

struct Variation {
  std::string name;  // of a workload's parameter or of a flag
  std::vector<std::string> values;

  bool is_parameter() const;
  std::string as_flag(const std::string& value) const;  // unless it is a parameter

  // Sets the parameter or appends the flag. Throws BadInput.
  void apply(const std::string& value, Target& target) const;
};

// Where a run stood in the experiment that it was printed from.
struct JobNumber {
  unsigned position = 0;
  unsigned repetition = 0;
};

// Each throws BadInput. A value given twice counts once, but a collector named twice is entered
// twice: "serial,serial" is "serial" and "serial#2".
std::vector<std::string> parse_contenders(const std::string& list);
std::vector<unsigned> parse_threads(const std::string& list);
std::vector<HeapSize> parse_heaps(const std::string& list);  // "256m" has bytes, "2x" a multiple
std::size_t parse_heap_bytes(const std::string& text);
double parse_timeout(const std::string& seconds);
Variation parse_variation(const std::string& text);   // "SurvivorRatio=2,8"
JobNumber parse_job_number(const std::string& text);  // "3.1"

// "serial" for "serial#2".
std::string collector_of(const std::string& contender);

}  // namespace gclab
