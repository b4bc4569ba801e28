// GC logs in HotSpot's formats, written as the events come. docs/logs.md shows them.
#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/events.hpp>
#include <gclab/heap/heap.hpp>

namespace gclab {

// Takes whole lines, and throws if it cannot write them.
using TextSink = std::function<void(const std::string&)>;

// The calendar time of the heap's instants.
struct LogClock {
  std::chrono::system_clock::time_point heap_created;

  std::chrono::nanoseconds since_epoch(double uptime_ms) const;
  std::string iso_time(double uptime_ms, bool utc = false) const;  // 2024-05-01T14:03:07.250+0200
};

class LogWriter : public Listener {
 public:
  virtual void finish(const std::vector<std::string>& heap_summary, double uptime_ms) = 0;

 protected:
  LogWriter(const Options& options, TextSink sink);

  bool has_style(LogDialect::Style style) const { return dialect_.style == style; }
  std::vector<std::string> age_rows(const Tenuring& tenuring) const;

  const LogDialect dialect_;
  const bool shows_threshold_;  // Parallel has none while its adaptive size policy is off
  const TextSink sink_;
};

// JDK 8's log, as `options.classic_log` asks for it.
std::unique_ptr<LogWriter> make_classic_log(const Options& options, LogClock clock, TextSink sink);

// One output of unified logging. Writes its opening lines at once.
std::unique_ptr<LogWriter> make_unified_log(const Options& options, const UnifiedLog& log,
                                            LogClock clock, TextSink sink);

// The lines with which a detailed log ends. No mutator may be running.
std::vector<std::string> heap_summary(const Heap& heap, const LogDialect& dialect);

// Writes and flushes, so that a log can be followed, and is whole up to a crash.
TextSink sink_to(std::ostream& out, std::string name);

// With %p replaced by the process id and %t by the local time, as a JVM does.
std::string expand_file_name(std::string pattern);

// The files that the logs may write or overwrite, each once.
std::vector<std::string> log_files(const Options& options);

using LogWriters = std::vector<std::unique_ptr<LogWriter>>;

// All the logs that the flags ask for. What a JVM would print on standard output goes to `console`.
LogWriters open_logs(const Options& options, const Heap& heap, const TextSink& console);

}  // namespace gclab
