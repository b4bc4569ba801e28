// The GC logs that the flags ask for. Writing them is the program's job, not the heap's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/support/rotating_file.hpp>

namespace gclab {

// JDK 8's log. Flags that imply others are already applied: PrintGCDetails and -Xloggc: turn on
// `enabled`, and -Xloggc: turns on `time_stamps`.
struct ClassicLog {
  bool enabled = false;
  bool details = false;
  bool time_stamps = false;
  bool date_stamps = false;
  bool tenuring_distribution = false;
  std::string file;  // empty for standard output; %p and %t are not yet replaced
};

enum class LogLevel : std::uint8_t { trace, debug, info, warning, error, off };

// In the order in which they stand on a line.
enum class LogDecorator : std::uint8_t {
  time,
  utctime,
  uptime,
  timemillis,
  uptimemillis,
  timenanos,
  uptimenanos,
  hostname,
  pid,
  tid,
  level,
  tags,
};

// `gc+age=trace`, or `gc*` with `wildcard`. `all` is a wildcard without tags.
struct LogSelector {
  std::vector<std::string> tags;
  bool wildcard = false;
  LogLevel level = LogLevel::info;

  // `line_tags` is written as in the log: "gc,heap,exit".
  bool matches(std::string_view line_tags) const;
};

// One output of unified logging, with the selectors of every -Xlog flag that names it.
struct UnifiedLog {
  enum class Output : std::uint8_t { standard_output, standard_error, file };
  Output output = Output::standard_output;
  std::string file;                  // %p and %t are not yet replaced
  std::optional<Rotation> rotation;  // if the flag has filecount or filesize
  std::vector<LogSelector> selectors;
  std::vector<LogDecorator> decorators;  // sorted

  // Whether a line belongs in this log. The last selector that matches its tags decides.
  bool wants(std::string_view line_tags, LogLevel level = LogLevel::info) const;
};

}  // namespace gclab
