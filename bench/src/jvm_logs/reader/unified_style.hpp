// The unified log style of JDK 9 and later: any decorators, then a message.
//
//   [0.065s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->6M(19M) 5.894ms
//
// A collection's details come before this line, and its CPU times after it. Since decorators may
// be absent, a message is known by its text and not by its tags. Anything may stand before them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "jvm_logs/reader/collection.hpp"
#include "jvm_logs/reader/common_lines.hpp"
#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/cycle_lines.hpp"
#include "jvm_logs/reader/event_line.hpp"
#include "jvm_logs/reader/run_builder.hpp"

namespace gclab::gc_log {

class UnifiedStyle {
 public:
  UnifiedStyle(RunBuilder& builder, CommonLines& common_lines)
      : builder_(builder), common_lines_(common_lines) {}

  bool read(std::string_view line);  // false if the line is not in this style
  // Shenandoah's backport to JDK 8 puts the same messages in brackets, without numbers.
  void read_bracketed(std::string_view message);
  void finish();

 private:
  using Id = std::optional<std::uint64_t>;
  struct Decorators;

  bool read_from_start(std::string_view line);
  bool read_unnumbered(Cursor in, Decorators& decorators);
  void read_message(std::uint64_t id, Cursor in, const Decorators& decorators);
  void read_pause(Id id, std::string_view message);
  void name_pause(const EventLine& line, const PauseWord* word);
  bool repeats_last_pause(Id id, double duration_ms);
  void absorb_nested_pause(Id id);
  bool read_spaces(Cursor in);
  void read_phase(std::string_view message, bool tagged_as_phase);
  void start(Id id, PauseKind kind, bool intact);
  void abandon();

  RunBuilder& builder_;
  CommonLines& common_lines_;
  CycleLines cycle_lines_{builder_};
  Collection collection_;
  Id started_;  // the collection that has begun and not ended
  Id ended_;    // the one that ended last
  Id first_id_;
  bool several_ids_ = false;
  bool last_line_unfinished_ = false;  // it was of a pause, and had no duration
  bool start_intact_ = false;
};

}  // namespace gclab::gc_log
