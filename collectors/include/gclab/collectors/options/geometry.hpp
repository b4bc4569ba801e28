// How the options divide a heap into eden, two survivor spaces and old.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>

namespace gclab {

// HotSpot's two families round differently, and size the survivor spaces by different flags.
enum class Family : std::uint8_t { serial, parallel };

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

  YoungSplit split(std::size_t young_bytes) const;
};

Geometry geometry_of(const Options& options, Family family);

// The percentages of old that should be free after a full collection.
struct FreeRatios {
  unsigned min = 0;
  unsigned max = 100;
};

FreeRatios free_ratios(const Options& options, Family family);

}  // namespace gclab
