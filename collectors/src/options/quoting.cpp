#include "options/quoting.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace gclab::flags {
namespace {

bool starts_with_one_of(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

char take_character(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

void skip_to(std::string_view& text, std::size_t position) {
  text.remove_prefix(std::min(position, text.size()));
}

bool at_line_end(std::string_view text) { return text.empty() || starts_with_one_of(text, "\r\n"); }

// The length of a backslash that ends its line, with that end; or 0.
std::size_t continuation_length(std::string_view text) {
  if (!text.starts_with('\\')) return 0;
  if (text.starts_with("\\\r\n")) return 3;
  return at_line_end(text.substr(1)) ? std::min<std::size_t>(text.size(), 2) : 0;
}

// Both take what stands in quotes off the front of `text`.

std::string take_argfile_quoted(std::string_view& text) {
  const char quote = take_character(text);
  std::string inside;
  while (!at_line_end(text)) {
    if (continuation_length(text) > 0) {
      skip_to(text, text.find_first_not_of(blanks, 1));
      continue;
    }
    char c = take_character(text);
    if (c == quote) break;
    if (c == '\\') {
      c = take_character(text);
      const std::size_t escape = std::string_view("nrtf").find(c);
      if (escape != std::string_view::npos) c = "\n\r\t\f"[escape];
    }
    inside += c;
  }
  return inside;
}

std::optional<std::string> take_shell_quoted(std::string_view& text, bool spans_lines) {
  std::string_view rest = text;
  const char quote = take_character(rest);
  std::string inside;
  while (!rest.empty() && (spans_lines || !at_line_end(rest))) {
    if (quote == '"' && continuation_length(rest) > 0) {
      rest.remove_prefix(continuation_length(rest));
      continue;
    }
    const char c = take_character(rest);
    if (c == quote) {
      text = rest;
      return inside;
    }
    const bool protects = quote == '"' && c == '\\' && starts_with_one_of(rest, "\"\\$");
    inside += protects ? take_character(rest) : c;
  }
  return std::nullopt;
}

bool opens_value(std::string_view word) {
  if (!word.ends_with('=')) return false;
  word.remove_suffix(word.ends_with("+=") ? 2 : 1);
  return is_variable_name(word);
}

// As in `OPTS="-Xmx1g"; export OPTS`. Elsewhere a semicolon may be part of a class path.
bool ends_command(std::string_view word, std::string_view text) {
  if (!text.starts_with("; ")) return false;
  return is_variable_name(word.substr(0, word.find_first_of("+=")));
}

std::string take_word(std::string_view& text, Quoting quoting) {
  std::string word;
  bool has_quotes = false;
  while (!text.empty() && !starts_with_one_of(text, blanks) && continuation_length(text) == 0 &&
         !ends_command(word, text)) {
    if (starts_with_one_of(text, "\"'")) {
      const bool is_value = !std::exchange(has_quotes, true) && opens_value(word);
      const auto inside = quoting == Quoting::argfile && !is_value
                              ? take_argfile_quoted(text)
                              : take_shell_quoted(text, is_value);
      word += inside ? *inside : std::string(1, take_character(text));
      continue;
    }
    const char c = take_character(text);
    const bool protects =
        quoting == Quoting::shell && c == '\\' && starts_with_one_of(text, "\"' ");
    word += protects ? take_character(text) : c;
  }
  return word;
}

}  // namespace

std::vector<Words> split_lines(std::string_view text, Quoting quoting) {
  std::vector<Words> lines(1);
  while (!text.empty()) {
    if (at_line_end(text) && !lines.back().empty()) lines.emplace_back();
    if (continuation_length(text) > 0 || starts_with_one_of(text, blanks)) {
      text.remove_prefix(std::max<std::size_t>(continuation_length(text), 1));
    } else if (text.front() == '#') {
      skip_to(text, text.find_first_of("\r\n"));
    } else if (std::string word = take_word(text, quoting); !word.empty()) {
      lines.back().push_back(std::move(word));
      if (!text.starts_with(';')) continue;
      text.remove_prefix(1);
      lines.emplace_back();
    }
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

Words split_words(std::string_view text) {
  Words words;
  for (Words& line : split_lines(text, Quoting::shell)) {
    std::ranges::move(line, std::back_inserter(words));
  }
  return words;
}

std::string in_quotes(std::string_view word) {
  std::string quoted = "\"";
  for (const char c : word) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && !starts_with_one_of(name, "0123456789") &&
         name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

}  // namespace gclab::flags
