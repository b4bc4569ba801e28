#pragma once

#include <gmock/gmock.h>

#include <sstream>
#include <string>

#include <gclab/bench/files.hpp>
#include <gclab/bench/gc_log.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {

inline constexpr const char* recorded_logs = GCLAB_SOURCE_DIR "/tests/data/gc-logs/";

inline std::string recorded_log(const std::string& name) { return read_file(recorded_logs + name); }

inline GcLog read_log(const std::string& text) {
  std::istringstream in(text);
  return read_gc_log(in, "gc.log");
}

inline void expect_log_refused(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { read_log(text); },
              testing::ThrowsMessage<BadInput>(testing::HasSubstr(message)))
      << text.substr(0, 100);
}

}  // namespace gclab
