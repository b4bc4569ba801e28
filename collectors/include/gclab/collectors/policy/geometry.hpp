// The bounds within which the sizing policies divide a heap into eden, two survivor spaces and old.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <gclab/heap/units.hpp>

namespace gclab {

struct GenerationSizes {
  std::size_t min = 0;
  std::size_t initial = 0;
  std::size_t max = 0;
};

struct YoungSplit {
  std::size_t eden = 0;
  std::size_t survivor = 0;  // each of the two

  std::size_t total() const { return eden + 2 * survivor; }
  bool operator==(const YoungSplit&) const = default;
};

struct Geometry {
  std::size_t grain = 0;             // of the young spaces
  std::size_t old_grain = 0;         // of old's growth
  std::size_t min_delta_bytes = 0;   // the least by which old grows
  std::size_t survivor_divisor = 0;  // young / survivor
  GenerationSizes young;
  GenerationSizes old;
  std::vector<std::string> warnings;  // about sizes that could not be taken as given

  YoungSplit split(std::size_t young_bytes) const {
    const std::size_t survivor = std::max(grain, round_down(young_bytes / survivor_divisor, grain));
    return {young_bytes - 2 * survivor, survivor};
  }
};

// The percentages of old that should be free after a full collection.
struct FreeRatios {
  unsigned min = 0;
  unsigned max = 100;
};

}  // namespace gclab
