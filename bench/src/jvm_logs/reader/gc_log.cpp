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

// "6M-\u003e1M" or "(9K)-\u003e", as opposed to an arrow in a program's own JSON.
bool has_escaped_change(std::string_view line) {
  if (line.find('\\') == line.npos) return false;
  const std::size_t at = line.find("-\\u003e");
  if (at == line.npos || at < 2) return false;
  const std::string_view unit = line.substr(at - 2, 2);
  return is_digit(unit[0]) ? contains("BKMG", unit.substr(1))
                           : unit[1] == ')' && contains("BKMG%", unit.substr(0, 1));
}

// Hands each line to the style that knows it. A file may hold both, and a program's output too.
class Reader {
 public:
  explicit Reader(const std::string& name) : builder_(name) {}

  LogFile read(const Member& member) && {
    std::size_t charged = 0;
    const auto read_and_charge = [&](std::string_view line) {
      read_line(line);
      const EventCounts counts = count_events(builder_.run());
      const std::size_t events = counts.pauses + counts.concurrent + counts.stalls + counts.cycles;
      if (events > charged) member.charge_events(events - std::exchange(charged, events));
    };
    if (!for_each_line(member.blocks, read_and_charge)) {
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
    if (has_escaped_change(line)) return builder_.escaped_collection();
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

LogFile read_log_file(const Member& member) { return Reader{member.name}.read(member); }

}  // namespace gc_log

GcLog read_gc_log(std::istream& in, const std::string& name) {
  std::vector<gc_log::LogFile> files;
  gc_log::unpack(gc_log::blocks_of(in, name), name, [&](const gc_log::Member& member) {
    files.push_back(gc_log::read_log_file(member));
  });
  std::vector<GcLog> logs = gc_log::join_log_files(std::move(files));
  if (logs.size() != 1) {
    throw BadInput(fmt::format("{} holds the logs of {} JVMs, and not of one", name, logs.size()));
  }
  return std::move(logs.front());
}

}  // namespace gclab
