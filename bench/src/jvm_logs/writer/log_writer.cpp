#include "jvm_logs/writer/log_writer.hpp"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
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

std::string decoration(LogDecorator decorator, const LogClock& clock, double uptime_ms,
                       LogLevel level, std::string_view tags) {
  constexpr std::array levels{"trace", "debug", "info", "warning", "error"};
  utsname system{};
  switch (decorator) {
    case LogDecorator::time:
      return clock.iso_time(uptime_ms);
    case LogDecorator::utctime:
      return clock.iso_time(uptime_ms, /*utc=*/true);
    case LogDecorator::uptime:
      return fmt::format("{:.3f}s", uptime_ms / 1000);
    case LogDecorator::timemillis:
      return fmt::format("{}ms", clock.since_epoch(uptime_ms).count() / 1'000'000);
    case LogDecorator::uptimemillis:
      return fmt::format("{:.0f}ms", uptime_ms);
    case LogDecorator::timenanos:
      return fmt::format("{}ns", clock.since_epoch(uptime_ms).count());
    case LogDecorator::uptimenanos:
      return fmt::format("{:.0f}ns", uptime_ms * 1e6);
    case LogDecorator::hostname:
      uname(&system);
      return system.nodename;
    case LogDecorator::pid:
      return std::to_string(getpid());
    case LogDecorator::tid:
      return std::to_string(syscall(SYS_gettid));
    case LogDecorator::level:
      return levels.at(static_cast<std::size_t>(level));
    case LogDecorator::tags:
      break;
  }
  return std::string(tags);
}

LogWriter::LogWriter(const Options& options, TextSink sink)
    : dialect_(options.log_dialect),
      shows_threshold_(!has_style(LogDialect::Style::parallel) || options.adaptive_size_policy),
      sink_(std::move(sink)) {}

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

}  // namespace gclab
