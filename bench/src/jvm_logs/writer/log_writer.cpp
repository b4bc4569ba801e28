#include "jvm_logs/writer/log_writer.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace gclab {

std::chrono::nanoseconds LogClock::since_epoch(double uptime_ms) const {
  const std::chrono::duration<double, std::milli> uptime(uptime_ms);
  return heap_created.time_since_epoch() + duration_cast<std::chrono::nanoseconds>(uptime);
}

std::string LogClock::iso_time(double uptime_ms, bool utc) const {
  const auto ms = duration_cast<std::chrono::milliseconds>(since_epoch(uptime_ms)).count();
  const std::time_t seconds = ms / 1000;
  std::tm calendar{};
  (utc ? gmtime_r : localtime_r)(&seconds, &calendar);
  return fmt::format("{0:%FT%T}.{1:03}{0:%z}", calendar, ms % 1000);
}

LogWriter::LogWriter(const Options& options, TextSink sink)
    : dialect_(options.log_dialect),
      shows_threshold_(!has_style(LogDialect::Style::parallel) || options.adaptive_size_policy),
      sink_(std::move(sink)) {}

void LogWriter::begin_phase(const ConcurrentPhase& phase) {
  running_phases_.push_back(phase.name);
  write_start(phase);
}

void LogWriter::on_concurrent_phase(const ConcurrentPhase& phase) {
  if (std::erase(running_phases_, phase.name) == 0) write_start(phase);
  write_end(phase);
}

std::vector<std::string> LogWriter::age_rows(const Tenuring& tenuring) const {
  std::vector<std::string> rows;
  if (has_style(LogDialect::Style::parallel)) return rows;
  std::size_t total = 0;
  for (std::size_t age = 1; age < tenuring.bytes_by_age.size(); ++age) {
    const std::size_t bytes = tenuring.bytes_by_age[age];
    total += bytes;
    if (bytes == 0) continue;
    rows.push_back(fmt::format("- age {:3}: {:10} bytes, {:10} total", age, bytes, total));
  }
  return rows;
}

Occupancy generations(const LogDialect& dialect, const Occupancy& spaces) {
  if (dialect.young.name.empty()) return spaces;
  Occupancy both{{dialect.young.name}, {dialect.old.name}};
  for (const SpaceUsage& space : spaces) {
    SpaceUsage& generation = both[space.name == "eden" || space.name == "survivor" ? 0 : 1];
    generation.used += space.used;
    generation.capacity += space.capacity;
  }
  return both;
}

std::string name_in(const LogNames& names, const std::string& name, const std::string& otherwise) {
  const auto found = names.find(name);
  return found == names.end() ? otherwise : found->second;
}

}  // namespace gclab
