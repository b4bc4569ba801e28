// The brackets that open each line of a unified log.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/options/logging.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {

class Decorations {
 public:
  Decorations(const std::vector<LogDecorator>& decorators, LogClock clock);

  // "[0.065s][info][gc,heap     ] ": each bracket is as wide as it has ever been.
  std::string next(double uptime_ms, LogLevel level, std::string_view tags);

 private:
  struct Column {
    LogDecorator decorator;
    std::size_t width = 0;
  };

  std::string text_of(LogDecorator decorator, double uptime_ms, LogLevel level,
                      std::string_view tags) const;

  std::vector<Column> columns_;
  LogClock clock_;
};

}  // namespace gclab
