// Reads a HotSpot log, of JDK 6 to 25, into the same Run that gclab records of itself.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

struct GcLog {
  // `collector` is "java-serial", "java-g1" and so on, or "java" if the log does not say which.
  // A log that says it is gclab's own gives "serial", "parallel" and so on.
  // The spaces are as fine as the log's: eden, survivor and old; young and old; or heap.
  // Without time stamps there is no `wall_ms`, and each pause starts where the last one ended.
  // `log->caveats` says what was not understood.
  Run run;
  std::size_t lines = 0;
  std::size_t skipped_lines = 0;   // not the JVM's logging, or part of a collection cut short
  std::vector<std::string> notes;  // sentences for the user, the count of skipped lines first
};

// Reads one JVM's log, packed or not. `name` becomes the run's workload. Throws BadInput, naming
// the cause, for text that is no GC log, has more unreadable collections than readable ones, is
// folded or out of order, mixes two JVMs, or has a line of over 1 MB.
GcLog read_gc_log(std::istream& in, const std::string& name);

}  // namespace gclab
