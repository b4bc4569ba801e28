// The log style of JDK 6 to 8, in which a collection is a bracket with others inside it:
//
//   0.05: [GC (Allocation Failure) [DefNew: 68K->2K(92K), 0.005 secs] 68K->64K(194K), 0.006 secs]
//
// Other flags, concurrent threads and the program itself may write anything into the middle of it,
// over many lines and with unbalanced brackets. So the end is not found by nesting alone: it is
// also the first duration after the change of the whole heap, which is the change that no
// generation claims. G1's details follow the end, a bracket to a line.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "jvm_logs/reader/collection.hpp"
#include "jvm_logs/reader/common_lines.hpp"
#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/run_builder.hpp"
#include "jvm_logs/reader/unified_style.hpp"

namespace gclab::gc_log {

class BracketStyle {
 public:
  BracketStyle(RunBuilder& builder, CommonLines& common_lines, UnifiedStyle& unified)
      : builder_(builder), common_lines_(common_lines), unified_(unified) {}

  bool read(std::string_view line);  // false if nothing in the line is the JVM's
  void finish();

 private:
  // The collection whose bracket is open.
  struct Open {
    Collection collection;
    Stamp stamp;
    std::size_t lines = 0;
    std::size_t depth = 0;                        // of the brackets inside it
    std::string inner_name;                       // of the outermost of those
    std::optional<Change>* generation = nullptr;  // which claims the next change
    std::optional<SpaceWord::Space> inner_space;  // if the outermost is a generation
    double young_ms = 0;
    bool in_scavenge = false;  // a whole collection inside a remark
    bool folded = false;       // a line of it began with a duration
  };

  bool read_message(std::string_view line);
  void read_token(Cursor& in);
  void read_parenthesis(Cursor& in);
  void read_bracket(Cursor& in);
  bool read_concurrent(Cursor& in);
  bool read_g1_detail(Cursor& in);
  bool begin(Cursor& in);
  bool enter_generation(Cursor& in);
  void read_change(Cursor& in);
  void read_duration(Cursor& in);
  void end(double duration_ms);
  void abandon();
  Stamp stamp_before(const Cursor& in) const;

  RunBuilder& builder_;
  CommonLines& common_lines_;
  UnifiedStyle& unified_;
  std::string_view last_word_;  // of the line before, if it opens a collection
  std::string_view line_;
  bool recognised_ = false;  // something in it
  bool after_g1_pause_ = false;
  std::optional<Open> open_;
};

}  // namespace gclab::gc_log
