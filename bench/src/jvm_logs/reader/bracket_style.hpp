// The log style of JDK 6 to 8, in which a collection is a bracket with others inside it:
//
//   0.05: [GC (Allocation Failure) [DefNew: 68K->2K(92K), 0.005 secs] 68K->64K(194K), 0.006 secs]
//
// Other flags and the program itself may write anything into the middle of it, over many lines and
// with unbalanced brackets. So the end is not found by nesting alone: it is also the first
// duration after the change of the whole heap, which is the change that no generation claims.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "jvm_logs/reader/collection.hpp"
#include "jvm_logs/reader/common_lines.hpp"
#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/run_builder.hpp"

namespace gclab::gc_log {

class BracketStyle {
 public:
  BracketStyle(RunBuilder& builder, CommonLines& common_lines)
      : builder_(builder), common_lines_(common_lines) {}

  bool read(std::string_view line);  // false if nothing in the line is the JVM's
  void finish() { abandon(); }

 private:
  bool read_between_collections(std::string_view line);
  void read_token(Cursor& in, std::string_view line);
  void read_bracket(Cursor& in, std::string_view line);
  bool begin(Cursor& in, std::string_view before);
  bool enter_generation(Cursor& in);
  void read_change(Cursor& in);
  void read_duration(Cursor& in);
  void read_cpu_times(Cursor& in);
  void abandon();

  RunBuilder& builder_;
  CommonLines& common_lines_;
  bool recognised_ = false;  // something in the current line

  // The collection whose bracket is open.
  bool open_ = false;
  Collection collection_;
  std::optional<double> start_ms_;
  std::size_t lines_ = 0;
  std::size_t depth_ = 0;                        // of the brackets inside it
  std::string inner_name_;                       // of the outermost of those
  std::optional<Change>* generation_ = nullptr;  // which claims the next change
  double young_ms_ = 0;
};

}  // namespace gclab::gc_log
