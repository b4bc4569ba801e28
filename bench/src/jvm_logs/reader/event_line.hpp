// The lines that end a pause, a concurrent phase or a cycle in unified logging. They share a form:
//
//   Pause Young (Normal) (G1 Evacuation Pause) 9M->8M(76M) 23.350ms
//   Concurrent cleanup (Young) 58M->58M(112M) 0.016ms
//   Major Collection (Warmup) 8M(12%)->32M(50%) 0.077s
//
// The line at the start of each is the same without the numbers.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {

struct EventLine {
  explicit EventLine(std::string_view message);

  std::span<const std::string_view> remarks() const { return {remarks_.data(), remark_count_}; }
  bool is_start() const { return !heap && !duration_ms && !is_digit(Cursor{rest}.peek()); }

  std::string_view name;
  std::optional<Change> heap;
  std::optional<double> duration_ms;
  std::string_view rest;

 private:
  std::array<std::string_view, 4> remarks_;  // in parentheses
  std::size_t remark_count_ = 0;
};

}  // namespace gclab::gc_log
