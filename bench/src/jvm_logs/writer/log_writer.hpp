// GC logs in HotSpot's formats, written as the events come. docs/logs.md shows them.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/events.hpp>

namespace gclab {

// Takes whole lines, and throws if it cannot write them.
using TextSink = std::function<void(const std::string&)>;

// The calendar time of the heap's instants.
struct LogClock {
  std::chrono::system_clock::time_point heap_created;

  std::chrono::nanoseconds since_epoch(double uptime_ms) const;
  std::string local_time(double uptime_ms) const;  // "2024-05-01T14:03:07.250+0200"
  std::string utc_time(double uptime_ms) const;
};

class LogWriter : public Listener {
 public:
  virtual void finish(const std::vector<std::string>& heap_summary, double uptime_ms) = 0;
};

// JDK 8's log, as `options.classic_log` asks for it.
std::unique_ptr<LogWriter> make_classic_log(const Options& options, LogClock clock, TextSink sink);

// One output of unified logging. Writes its opening lines at once.
std::unique_ptr<LogWriter> make_unified_log(const Options& options, const UnifiedLog& log,
                                            LogClock clock, TextSink sink);

}  // namespace gclab
