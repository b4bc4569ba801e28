#include "jvm_logs/reader/lines.hpp"

#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <string>

#include <gclab/heap/units.hpp>

#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {
namespace {

constexpr std::size_t longest_line = 1 * MB;

// The text in a record of Docker, Fluentd, Logstash, journald, Google Cloud, Loki, Splunk or
// OpenTelemetry. It may follow a prefix, but one that follows the JVM's words is the program's.
std::optional<std::string_view> text_in_json(simdjson::dom::parser& parser, std::string_view line) {
  if (!line.ends_with('}')) return std::nullopt;
  const std::size_t start = line.starts_with('{') ? 0 : line.find("{\"");
  if (start == line.npos || contains(line.substr(0, start), "GC")) return std::nullopt;
  line.remove_prefix(start);
  simdjson::dom::element record;
  if (parser.parse(line.data(), line.size()).get(record) != simdjson::SUCCESS) return std::nullopt;
  for (const char* field : {"/log", "/message", "/msg", "/MESSAGE", "/textPayload", "/line",
                            "/body", "/_source/message", "/result/_raw"}) {
    std::string_view text;
    if (record.at_pointer(field).get(text) == simdjson::SUCCESS) return text;
  }
  return std::nullopt;
}

class LineSplitter {
 public:
  explicit LineSplitter(const std::function<void(std::string_view)>& read) : read_(read) {}

  bool add(std::string_view block) {
    if (contains(block, {"\0", 1})) block = without_zeros(block);
    for (std::size_t end = 0; !block.empty(); block.remove_prefix(end + 1)) {
      end = block.find('\n');
      std::string_view line = block.substr(0, end);
      if (end == std::string_view::npos || !partial_.empty()) line = partial_.append(line);
      if (line.size() - (line.ends_with('\r') ? 1 : 0) > longest_line) return false;
      if (end == std::string_view::npos) break;
      unwrap(line);
      partial_.clear();
    }
    return true;
  }

  void finish() {
    if (!partial_.empty()) unwrap(partial_);
  }

 private:
  // A JVM logs in ASCII, of which UTF-16 is the same with zeros between. A longer run of them is a
  // hole where the file was truncated, which ends a line.
  std::string_view without_zeros(std::string_view block) {
    constexpr std::size_t shortest_hole = 8;
    cleaned_.clear();
    for (const char c : block) {
      zeros_ = c == '\0' ? zeros_ + 1 : 0;
      if (zeros_ == 0) cleaned_ += c;
      if (zeros_ == shortest_hole) cleaned_ += '\n';
    }
    return cleaned_;
  }

  void unwrap(std::string_view line) {
    for (const std::string_view byte_order_mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
      if (begins(line, byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    }
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::optional<std::string_view> text = text_in_json(json_, line);
    if (!text) return split_at_returns(line);
    do {
      split_at_returns(take_until('\n', *text));
    } while (!text->empty());
  }

  // A lone carriage return, as from a progress bar, ends a line too.
  void split_at_returns(std::string_view text) {
    do {
      read_(trim(without_colours(take_until('\r', text))));
    } while (!text.empty());
  }

  std::string_view without_colours(std::string_view line) {
    constexpr char escape = '\x1B';
    if (line.find(escape) == std::string_view::npos) return line;
    plain_ = take_until(escape, line);
    while (!line.empty()) {  // each sequence ends at its first letter
      const std::string_view piece = take_until(escape, line);
      const auto* letter = std::ranges::find_if(piece, is_letter);
      if (letter != piece.end()) plain_.append(letter + 1, piece.end());
    }
    return plain_;
  }

  static std::string_view take_until(char separator, std::string_view& text) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
  }

  const std::function<void(std::string_view)>& read_;
  simdjson::dom::parser json_;
  std::string partial_;  // the line that the last block ended in
  std::string cleaned_;
  std::string plain_;
  std::size_t zeros_ = 0;  // in a row, just now
};

}  // namespace

bool for_each_line(const Blocks& blocks, const std::function<void(std::string_view)>& read) {
  LineSplitter lines(read);
  for (std::string_view block; !(block = blocks()).empty();) {
    if (!lines.add(block)) return false;
  }
  lines.finish();
  return true;
}

bool is_json_lines(std::string_view text) {
  simdjson::dom::parser parser;
  return text_in_json(parser, text.substr(0, text.find_first_of("\r\n"))).has_value();
}

}  // namespace gclab::gc_log
