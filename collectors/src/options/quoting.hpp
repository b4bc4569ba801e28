// From text to words, and back.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gclab::flags {

using Words = std::vector<std::string>;

inline constexpr std::string_view blanks = " \t\r\n\f";

// In both, quotes group, # before a word starts a comment, and a backslash continues a line.
enum class Quoting : std::uint8_t {
  shell,    // a backslash protects a quote or a space; a quote that is not closed is a character
  argfile,  // Java's: within quotes, \t and the like are escapes; the line's end closes a quote
};

// The words of each line that has any. The value in NAME="..." always has the shell's quoting, and
// may span lines.
std::vector<Words> split_lines(std::string_view text, Quoting quoting);

Words split_words(std::string_view text);

// So that split_words() gives the word back. It holds no line break.
std::string in_quotes(std::string_view word);

// JAVA_OPTS, but not a workload's parameter, which is in lower case.
bool is_variable_name(std::string_view name);

}  // namespace gclab::flags
