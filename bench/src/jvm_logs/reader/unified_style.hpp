// The unified log style of JDK 9 and later: any decorators, then a message.
//
//   [0.065s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->6M(19M) 5.894ms
//
// A collection's details come before this line, and its CPU times after it. Since decorators may
// be absent, a message is known by its text and not by its tags.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "jvm_logs/reader/collection.hpp"
#include "jvm_logs/reader/common_lines.hpp"
#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/run_builder.hpp"

namespace gclab::gc_log {

class UnifiedStyle {
 public:
  UnifiedStyle(RunBuilder& builder, CommonLines& common_lines)
      : builder_(builder), common_lines_(common_lines) {}

  bool read(std::string_view line);  // false if the line is not in this style
  void finish();

 private:
  bool read_from_start(std::string_view line);
  void read_message(std::uint64_t id, Cursor in, bool tagged_as_phase);
  void read_pause(std::uint64_t id, Cursor in);
  bool read_spaces(Cursor in);
  void read_phase(std::string_view message, bool tagged_as_phase);
  void start(std::uint64_t id, PauseKind kind);
  void absorb_nested_full();
  void abandon();

  RunBuilder& builder_;
  CommonLines& common_lines_;
  std::optional<double> now_ms_;
  Collection collection_;
  std::optional<std::uint64_t> started_;  // the collection that has begun and not ended
  std::size_t lines_ = 0;                 // since it began
  std::optional<std::uint64_t> ended_;    // the one that ended last
  std::optional<std::uint64_t> first_id_;
  bool several_ids_ = false;
};

}  // namespace gclab::gc_log
