#include "jvm_logs/writer/decorations.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace gclab {
namespace {

constexpr std::array log_level_names{"trace", "debug", "info", "warning", "error"};

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace

Decorations::Decorations(const std::vector<LogDecorator>& decorators, LogClock clock)
    : clock_(clock) {
  for (const LogDecorator decorator : decorators) columns_.push_back({decorator});
}

std::string Decorations::next(double uptime_ms, LogLevel level, std::string_view tags) {
  std::string brackets;
  for (Column& column : columns_) {
    const std::string text = text_of(column.decorator, uptime_ms, level, tags);
    column.width = std::max(column.width, text.size());
    brackets += fmt::format("[{:<{}}]", text, column.width);
  }
  return brackets.empty() ? brackets : brackets + ' ';
}

std::string Decorations::text_of(LogDecorator decorator, double uptime_ms, LogLevel level,
                                 std::string_view tags) const {
  switch (decorator) {
    case LogDecorator::time:
      return clock_.iso_time(uptime_ms);
    case LogDecorator::utctime:
      return clock_.iso_time(uptime_ms, /*utc=*/true);
    case LogDecorator::uptime:
      return fmt::format("{:.3f}s", uptime_ms / 1000);
    case LogDecorator::timemillis:
      return fmt::format("{}ms", clock_.since_epoch(uptime_ms).count() / 1'000'000);
    case LogDecorator::uptimemillis:
      return fmt::format("{:.0f}ms", uptime_ms);
    case LogDecorator::timenanos:
      return fmt::format("{}ns", clock_.since_epoch(uptime_ms).count());
    case LogDecorator::uptimenanos:
      return fmt::format("{:.0f}ns", uptime_ms * 1e6);
    case LogDecorator::hostname:
      return host_name();
    case LogDecorator::pid:
      return std::to_string(getpid());
    case LogDecorator::tid:
      return std::to_string(gettid());
    case LogDecorator::level:
      return log_level_names.at(static_cast<std::size_t>(level));
    case LogDecorator::tags:
      break;
  }
  return std::string(tags);
}

}  // namespace gclab
