#include <array>
#include <ctime>

#include <fmt/format.h>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {
namespace {

std::string iso_time(std::chrono::nanoseconds since_epoch,
                     std::tm* (*to_calendar)(const std::time_t*, std::tm*)) {
  const auto ms = std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
  const std::time_t seconds = ms / 1000;
  std::tm calendar{};
  to_calendar(&seconds, &calendar);
  std::array<char, 32> time{};
  std::array<char, 8> zone{};
  std::strftime(time.data(), time.size(), "%FT%T", &calendar);
  std::strftime(zone.data(), zone.size(), "%z", &calendar);
  return fmt::format("{}.{:03}{}", time.data(), ms % 1000, zone.data());
}

}  // namespace

std::chrono::nanoseconds LogClock::since_epoch(double uptime_ms) const {
  const std::chrono::duration<double, std::milli> uptime(uptime_ms);
  return heap_created.time_since_epoch() +
         std::chrono::duration_cast<std::chrono::nanoseconds>(uptime);
}

std::string LogClock::local_time(double uptime_ms) const {
  return iso_time(since_epoch(uptime_ms), localtime_r);
}

std::string LogClock::utc_time(double uptime_ms) const {
  return iso_time(since_epoch(uptime_ms), gmtime_r);
}

}  // namespace gclab
