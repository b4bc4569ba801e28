// What HotSpot's logs call a collector's parts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/events.hpp>

namespace gclab {

struct LogDialect {
  // A collector that HotSpot lacks is `plain`: its spaces go by their own names.
  enum class Style : std::uint8_t { serial, parallel, plain };

  Style style = Style::plain;
  std::string collector;  // "Serial"
  std::string young;      // "DefNew"
  std::string old;        // "Tenured"
  bool shows_threshold = true;

  // Young and old under these names, or each space of a plain collector.
  Occupancy generations(const Occupancy& spaces) const;

  // HotSpot's name for the phase of a full collection that does the same work, or nothing if it
  // logs none.
  std::string phase_name(const std::string& phase) const;

  // The rows of the age table. Parallel prints none.
  std::vector<std::string> age_rows(const Tenuring& tenuring) const;
};

LogDialect log_dialect_of(const Options& options);

// All of `spaces` as one.
SpaceUsage whole_heap(const Occupancy& spaces);

}  // namespace gclab
