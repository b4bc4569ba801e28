// What one file tells, before its times are put on one clock with those of other files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/gc_log.hpp>
#include <gclab/heap/errors.hpp>

#include "jvm_logs/reader/unpack.hpp"

namespace gclab::gc_log {

// Beyond this, a log's first stamp is not near the start of its JVM.
constexpr double latest_start_ms = 60'000;

// Where a part's events begin or end in the run's lists.
struct EventCounts {
  std::size_t pauses = 0;
  std::size_t concurrent = 0;
  std::size_t stalls = 0;
  std::size_t cycles = 0;
};

EventCounts count_events(const Run& run);

// A stretch of a file in which the clock and the collections' numbers only go forward.
struct Part {
  enum class Clock : std::uint8_t { uptime, nanoseconds, date, none };
  enum class Start : std::uint8_t { unknown, likely, certain };  // that a JVM starts with it

  Clock clock = Clock::none;
  double first_ms = 0;
  double last_ms = 0;
  std::optional<double> date_at_zero_ms;  // of the clock, since 1970
  std::optional<std::uint64_t> first_id;
  std::uint64_t last_id = 0;
  std::size_t completed_ids = 0;  // numbers with which an event ends
  Start start = Start::unknown;
  std::size_t line = 0;  // of its first event
  EventCounts begin;
  EventCounts end;
};

struct LogFile {
  GcLog log;  // each event's time is on the clock of its part
  std::vector<Part> parts;
  std::size_t unreadable = 0;  // collections
  bool has_json_escapes = false;
  bool ends_in_collection = false;
};

// Text that tells of no collection and no heap.
struct NotALog : BadInput {
  using BadInput::BadInput;
};

// A log with the JVM's stamps but no collection. The newest file of a rotated set may be one.
struct NoCollections : BadInput {
  using BadInput::BadInput;
};

inline constexpr const char* json_escapes_cause =
    "Its lines hold JSON's -\\u003e for ->, in records that gclab cannot unwrap. Extract their "
    "text, as with jq -r";

// Throws BadInput as read_gc_log() does.
LogFile read_log_file(const Member& member);

// Makes a log of each JVM's files: those whose names differ only as rotation makes them, and of
// which one goes on where another ends. The logs are in the order of their first files.
std::vector<GcLog> join_log_files(std::vector<LogFile> files);

}  // namespace gclab::gc_log
