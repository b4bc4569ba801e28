#include <gclab/bench/gc_log.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <utility>

#include <gclab/heap/units.hpp>

#include "jvm_logs/reader/bracket_style.hpp"
#include "jvm_logs/reader/unified_style.hpp"

namespace gclab {
namespace gc_log {
namespace {

constexpr std::size_t longest_line = 1 * MB;

// Hands each line to the style that knows it. A file may hold both, and a program's output too.
class Reader {
 public:
  Reader(const std::string& name, LogCollectors accepted) : builder_(name, accepted) {}

  GcLog read(std::istream& in) && {
    constexpr std::size_t block = 64 * KB;
    std::string text;  // the end of the last block that is no whole line yet, then the next block
    while (in) {
      const std::size_t kept = text.size();
      text.resize(kept + block);
      in.read(text.data() + kept, block);
      text.resize(kept + static_cast<std::size_t>(in.gcount()));
      text.erase(0, read_whole_lines(text));
      check_length(text);
    }
    if (in.bad()) builder_.refuse("could not be read to its end");
    if (!text.empty()) read_line(text);
    brackets_.finish();
    unified_.finish();
    return std::move(builder_).finish();
  }

 private:
  // Returns the length of what it read.
  std::size_t read_whole_lines(std::string_view text) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != text.npos; start = end + 1) {
      read_line(text.substr(start, end - start));
    }
    return start;
  }

  void check_length(std::string_view line) const {
    if (line.size() - (line.ends_with('\r') ? 1 : 0) <= longest_line) return;
    builder_.refuse(
        fmt::format("has a line longer than the limit of 1 MB (line {})", builder_.lines() + 1));
  }

  void read_line(std::string_view line) {
    check_length(line);
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    do {  // a lone carriage return, as from a progress bar, ends a line too
      const std::size_t end = std::min(line.find('\r'), line.size());
      builder_.count_line();
      read_text(trim(line.substr(0, end)));
      line.remove_prefix(std::min(end + 1, line.size()));
    } while (!line.empty());
  }

  void read_text(std::string_view text) {
    if (text.empty() || unified_.read(text) || brackets_.read(text)) return;
    builder_.skip_lines();
    if (contains(text, "Pause Young") || contains(text, "Pause Full") ||
        (contains(text, "K->") && contains(text, "secs"))) {
      builder_.unreadable_collection(0);
    }
    // With its message, since a class histogram lists the bare name.
    if (contains(text, "java.lang.OutOfMemoryError:")) builder_.run().out_of_memory = true;
  }

  RunBuilder builder_;
  CommonLines common_lines_{builder_};
  UnifiedStyle unified_{builder_, common_lines_};
  BracketStyle brackets_{builder_, common_lines_};
};

}  // namespace
}  // namespace gc_log

GcLog read_gc_log(std::istream& in, const std::string& name, LogCollectors accepted) {
  return gc_log::Reader{name, accepted}.read(in);
}

}  // namespace gclab
