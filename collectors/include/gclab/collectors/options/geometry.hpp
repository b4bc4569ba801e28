// How the options divide a heap into eden, two survivor spaces and old.
#pragma once

#include <cstdint>

#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/geometry.hpp>

namespace gclab {

// HotSpot's two families round differently, and size the survivor spaces by different flags.
enum class Family : std::uint8_t { serial, parallel };

Geometry geometry_of(const Options& options, Family family);
FreeRatios free_ratios(const Options& options, Family family);

}  // namespace gclab
