// Reads the numbers, sizes and dates of a log line from left to right.
// Whatever fails to match consumes nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gclab::gc_log {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

constexpr std::size_t minus_or_zero(std::size_t a, std::size_t b) { return a - std::min(a, b); }

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Each line meets dozens of short prefixes. Inlined, with the first character tried by itself,
// this reads logs up to twice as fast as starts_with(), which GCC leaves as calls of memcmp.
[[gnu::always_inline]] constexpr bool begins(std::string_view text, std::string_view prefix) {
  return prefix.empty() ||
         (text.size() >= prefix.size() && text.front() == prefix.front() &&
          std::char_traits<char>::compare(text.data(), prefix.data(), prefix.size()) == 0);
}

template <class Prefixes>
bool starts_with_any(std::string_view text, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view p) { return begins(text, p); });
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

// "6815K->256K(9216K)" or "6815K(9216K)->256K(9216K)", in bytes.
struct Change {
  std::size_t before = 0;
  std::size_t after = 0;
  std::size_t capacity_before = 0;
  std::size_t capacity_after = 0;
};

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }
  char peek() const { return done() ? '\0' : rest_.front(); }
  void advance(std::size_t count = 1) { rest_.remove_prefix(count); }

  [[gnu::always_inline]] bool skip(std::string_view text) {
    if (!begins(rest_, text)) return false;
    advance(text.size());
    return true;
  }
  bool skip_arrow() { return skip("->") || skip("-&gt;"); }  // the second as on a web page
  void skip_spaces() {
    while (peek() == ' ') advance();
  }
  bool skip_past(std::string_view text) {
    const std::size_t at = rest_.find(text);
    if (at == std::string_view::npos) return false;
    advance(at + text.size());
    return true;
  }

  std::optional<std::uint64_t> integer() {
    constexpr std::size_t most_digits = 19;  // which cannot overflow
    std::uint64_t value = 0;
    std::size_t length = 0;
    for (; length < rest_.size() && is_digit(rest_[length]); ++length) {
      value = value * 10 + static_cast<unsigned>(rest_[length] - '0');
    }
    if (length == 0 || length > most_digits) return std::nullopt;
    advance(length);
    return value;
  }
  std::optional<std::uint64_t> address();           // "0x00000000ff600000"
  std::optional<double> decimal(double scale = 1);  // a comma is a decimal mark like a point
  std::optional<double> seconds_as_ms() { return decimal(1000); }
  std::optional<double> date_as_ms();  // "2014-09-11T07:37:08.511-0100", since 1970
  std::optional<std::size_t> size();   // "64M", "7136.4K"
  std::optional<Change> change();
  std::optional<Change> level();                    // "6815K(9216K)", as a change that is none
  std::string_view words();                         // letters, hyphens and the spaces between them
  std::optional<std::string_view> parenthesised();  // "(System.gc())", without the outer pair

 private:
  std::optional<std::size_t> capacity();

  // Runs `parse`, and takes back what it consumed if it gives nothing.
  template <class Parse>
  auto attempt(Parse parse) {
    const std::string_view start = rest_;
    auto result = parse();
    if (!result) rest_ = start;
    return result;
  }

  std::string_view rest_;
};

}  // namespace gclab::gc_log
