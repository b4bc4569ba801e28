// What is wrong with a run, each with its evidence. A healthy run has no findings.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

struct Finding {
  enum class Kind : std::uint8_t {
    leak,
    thrashing,
    premature_promotion,
    explicit_collections,
    metadata_collections,
    slow_safepoints,
    unbalanced_workers,
    too_many_threads,
  };
  Kind kind = Kind::leak;
  std::string title;     // "Probable leak"
  std::string evidence;  // a sentence with the numbers
  std::string remedy;
};

std::vector<Finding> diagnose(const Run& run);

// A paragraph for each finding, for a terminal. Prints nothing if there are none.
void print_findings(std::ostream& out, std::span<const Finding> findings);

}  // namespace gclab
