// The lines around collections, which read alike in both log styles: the JVM's description of
// itself, safepoints, stalls and heap summaries.
#pragma once

#include <string_view>

#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/run_builder.hpp"

namespace gclab::gc_log {

class CommonLines {
 public:
  explicit CommonLines(RunBuilder& builder) : builder_(builder) {}

  // `message` is a line without its stamps or decorators. False if it is none of these lines.
  bool read(std::string_view message, const Stamp& stamp);
  // Whether it is one of the JVM's lines that tell nothing of use.
  static bool is_routine(std::string_view message);

 private:
  bool read_safepoint(Cursor in);
  bool read_shortage(Cursor in, const Stamp& stamp);
  bool read_heap_summary(Cursor in);
  bool read_start(Cursor in, const Stamp& stamp);
  bool read_setting(Cursor in);
  void read_flags(std::string_view flags);

  RunBuilder& builder_;
  bool in_exit_summary_ = false;
};

}  // namespace gclab::gc_log
