#include <gclab/bench/gc_log.hpp>

#include <fmt/format.h>

#include <utility>

#include "jvm_logs/reader/bracket_style.hpp"
#include "jvm_logs/reader/lines.hpp"
#include "jvm_logs/reader/log_file.hpp"
#include "jvm_logs/reader/unified_style.hpp"

namespace gclab {
namespace gc_log {
namespace {

bool begins_with_stamp(std::string_view line) {
  Cursor in{line};
  const bool unified = in.skip("[");
  if (in.date_as_ms()) return true;
  const bool seconds = in.integer() && (in.skip(".") || in.skip(",")) && in.integer();
  return seconds && in.skip(unified ? "s]" : ": ");
}

// Hands each line to the style that knows it. A file may hold both, and a program's output too.
class Reader {
 public:
  explicit Reader(const std::string& name) : builder_(name) {}

  LogFile read(const Blocks& text) && {
    if (!for_each_line(text, [this](std::string_view line) { read_line(line); })) {
      builder_.count_line();
      builder_.refuse_long_line();
    }
    brackets_.finish();
    unified_.finish();
    return std::move(builder_).finish();
  }

 private:
  void read_line(std::string_view line) {
    builder_.count_line();
    if (line.empty() || unified_.read(line) || brackets_.read(line)) return;
    builder_.skip_lines();
    Cursor in{line};
    // With its message, since a class histogram lists the bare name.
    if (in.skip_past("java.lang.OutOfMemoryError:")) {
      builder_.ran_out_of(trim(in.rest()));
    } else if (looks_like_collection(line)) {
      builder_.unreadable_collections(1);
    } else if (begins_with_stamp(line)) {
      builder_.unreadable_stamped_line();
    }
  }

  RunBuilder builder_;
  CommonLines common_lines_{builder_};
  UnifiedStyle unified_{builder_, common_lines_};
  BracketStyle brackets_{builder_, common_lines_, unified_};
};

}  // namespace

LogFile read_log_file(const Blocks& text, const std::string& name) {
  return Reader{name}.read(text);
}

}  // namespace gc_log

GcLog read_gc_log(std::istream& in, const std::string& name) {
  std::vector<gc_log::LogFile> files;
  gc_log::unpack(gc_log::blocks_of(in, name), name, [&](const gc_log::Member& member) {
    files.push_back(gc_log::read_log_file(member.blocks, member.name));
  });
  std::vector<GcLog> logs = gc_log::join_log_files(std::move(files));
  if (logs.size() != 1) {
    throw BadInput(fmt::format("{} holds the logs of {} JVMs, and not of one", name, logs.size()));
  }
  return std::move(logs.front());
}

}  // namespace gclab
