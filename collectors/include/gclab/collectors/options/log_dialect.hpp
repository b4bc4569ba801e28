// How GC logs speak of a collector. The figures come from the heap's events; only words are here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include <gclab/heap/events.hpp>

namespace gclab {

// From a name in the events to the name in a log.
using LogNames = std::map<std::string, std::string>;

std::string name_in(const LogNames& names, const std::string& name, const std::string& otherwise);

// The default suits any collector: spaces, pauses and phases go by their own names.
struct LogDialect {
  enum class Style : std::uint8_t {
    plain,
    serial,    // young and old, in nested brackets, as Serial and CMS have them
    parallel,  // young and old, side by side
    regions,   // counts of regions, as G1 has them
  };

  // Young is the spaces "eden" and "survivor", and old is the rest.
  struct Generation {
    std::string name = {};     // "DefNew"
    std::string at_exit = {};  // "def new generation"
  };

  // A concurrent cycle starts with its first phase or pause.
  struct Cycle {
    std::string last_phase = {};    // without one, a cycle lasts until its first step comes again
    std::string title = {};         // of lines that enclose the whole cycle, if there are any
    std::string undone_title = {};  // likewise, if the cycle has only its last phase
  };

  Style style = Style::plain;
  std::string title = {};  // "Serial"; the entry's name if empty
  Generation young = {};
  Generation old = {};  // the whole heap, if it is made of regions
  Cycle cycle = {};
  std::size_t region_bytes = 0;  // for the entry's `complete` to set

  LogNames full_phases = {};    // those that are logged; if empty, all are
  LogNames young_phases = {};   // those that are logged
  LogNames unified_names = {};  // of pauses, where they differ
  // In JDK 8's log: of concurrent phases, of a cycle's pauses, and of those pauses' logged phases.
  LogNames classic_names = {};
  std::string promotion_failed = " (promotion failed) ";  // in young's nested bracket

  // The safepoint's operation: by the pause's name, or else by its cause, or else the usual one.
  LogNames operations = {{"System.gc()", "GenCollectFull"}};
  std::string usual_operation = "GenCollectForAllocation";

  // Young and old under their names, or the spaces themselves if there are no generations.
  Occupancy generations(const Occupancy& spaces) const;
};

// HotSpot's. docs/logs.md gives the names that they expect in the events.
LogDialect serial_dialect();
LogDialect parallel_dialect();
LogDialect parallel_serial_old_dialect();
LogDialect cms_dialect();
LogDialect g1_dialect();

}  // namespace gclab
