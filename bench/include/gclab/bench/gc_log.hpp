// Reads a HotSpot log, of JDK 6 to 25, into the same Run that gclab records of itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

struct GcLog {
  // `collector` is "java-serial", "java-parallel", or "java" if the log does not say which.
  // A log that says it is gclab's own gives "serial" or "parallel".
  // The spaces are as fine as the log's: eden, survivor and old; young and old; or heap.
  // Without time stamps there is no `wall_ms`, and each pause starts where the last one ended.
  Run run;
  std::size_t lines = 0;
  std::size_t skipped_lines = 0;   // not the JVM's logging, or part of a collection cut short
  std::vector<std::string> notes;  // sentences for the user, the count of skipped lines first
};

enum class LogCollectors : std::uint8_t {
  serial_and_parallel,
  g1_too,  // G1's unified `Pause` lines, with Remark and Cleanup counted as young
};

// `name` becomes the run's workload. Throws BadInput for another collector's log, for text that
// is no GC log or has more unreadable collections than readable ones, and for a line of over 1 MB.
GcLog read_gc_log(std::istream& in, const std::string& name,
                  LogCollectors accepted = LogCollectors::serial_and_parallel);

}  // namespace gclab
