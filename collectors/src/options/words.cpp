// From arguments, option strings and @files to single flags.
#include "options/words.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/support/text_file.hpp>

#include "options/table.hpp"

namespace gclab {
namespace flags {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view blanks = " \t\r\n\f";
constexpr std::size_t max_flag_file_bytes = MB;

// Takes a quoted string off the front of `text`. A quote that its line does not close is an
// ordinary character.
std::optional<std::string_view> take_quoted(std::string_view& text) {
  const char stops[] = {text.front(), '\n', '\0'};
  const std::size_t end = text.find_first_of(stops, 1);
  if (end == std::string_view::npos || text[end] == '\n') return std::nullopt;
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  return inside;
}

bool at_word_end(std::string_view text) {
  return text.empty() || blanks.find(text.front()) != std::string_view::npos ||
         text.starts_with("\\\n") || text.starts_with("\\\r");
}

std::string take_word(std::string_view& text) {
  std::string word;
  while (!at_word_end(text)) {
    const bool quote = text.front() == '"' || text.front() == '\'';
    if (const auto quoted = quote ? take_quoted(text) : std::nullopt) {
      word += *quoted;
    } else {
      word += text.front();
      text.remove_prefix(1);
    }
  }
  return word;
}

bool starts_flag(const std::string& word) { return is_jvm_flag(word) || word.starts_with("--"); }

// Spaces in an argument either divide an option string or belong to one value, whose quotes the
// shell has removed: -Xloggc:my logs/gc.log.
Words split_argument(const std::string& argument) {
  Words words = split_words(argument);
  if (words.empty() || !starts_flag(argument)) return words;
  const bool one_word = argument.find_first_of(blanks) == std::string::npos;
  const bool has_value = argument.starts_with('@') || argument.starts_with("-Xlog") ||
                         words.front().find('=') != std::string::npos;
  const bool one_flag = words.size() > 1 && has_value && argument.find('\n') == std::string::npos &&
                        std::none_of(words.begin() + 1, words.end(), starts_flag);
  return one_word || one_flag ? Words{argument} : words;
}

// Joins "--barrier" "card-table" and "-cp" "app.jar" into one flag each.
Words join_values(const Words& words) {
  Words joined;
  for (std::size_t i = 0; i < words.size(); ++i) {
    joined.push_back(words[i]);
    if (takes_next_word(words[i]) && i + 1 < words.size()) joined.back() += "=" + words[++i];
  }
  return joined;
}

}  // namespace

Spelling take_apart(std::string_view word) {
  Spelling parts;
  parts.xx = word.starts_with("-XX:");
  if (parts.xx) word.remove_prefix(4);
  if (parts.xx && (word.starts_with('+') || word.starts_with('-'))) {
    parts.sign = word.substr(0, 1);
    word.remove_prefix(1);
  }
  const std::size_t equals = word.find('=');
  parts.name = word.substr(0, equals);
  if (equals != std::string_view::npos) parts.value = word.substr(equals + 1);
  return parts;
}

Words split_words(std::string_view text) {
  Words words;
  while (!text.empty()) {
    if (at_word_end(text)) {
      text.remove_prefix(1);
    } else if (text.front() == '#') {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    } else if (std::string word = take_word(text); !word.empty()) {
      words.push_back(std::move(word));
    }
  }
  return words;
}

Words single_flags(const Words& arguments, Files files, Words& errors, Words* files_read) {
  Words words;
  for (const std::string& argument : arguments) {
    for (std::string& word : split_argument(argument)) {
      if (files == Files::forbidden || !word.starts_with('@')) {
        words.push_back(std::move(word));
        continue;
      }
      if (files_read != nullptr) files_read->push_back(word.substr(1));
      try {
        const std::string text =
            read_text_file(word.substr(1), "file of flags", max_flag_file_bytes);
        for (std::string& flag : split_words(text)) words.push_back(std::move(flag));
      } catch (const BadInput& error) {
        errors.emplace_back(error.what());
      }
    }
  }
  return join_values(words);
}

const ForeignGroup* find_launcher_flag(std::string_view word) {
  const auto begins = [word](std::string_view prefix) { return word.starts_with(prefix); };
  for (const ForeignGroup& group : foreign_groups()) {
    if (holds(group.words, word) || std::ranges::any_of(group.prefixes, begins) ||
        holds(group.with_next, word.substr(0, word.find('=')))) {
      return &group;
    }
  }
  return nullptr;
}

void throw_errors(const Words& errors) {
  if (errors.empty()) return;
  const auto shown = std::span(errors).first(std::min(errors.size(), max_errors_shown));
  std::string message = fmt::to_string(fmt::join(shown, "\n"));
  if (errors.size() > max_errors_shown)
    message += fmt::format("\nand {} more errors", errors.size() - max_errors_shown);
  throw BadInput(message);
}

}  // namespace flags

std::vector<std::string> expand_flags(const std::vector<std::string>& arguments,
                                      std::vector<std::string>* files_read) {
  std::vector<std::string> errors;
  std::vector<std::string> words =
      flags::single_flags(arguments, flags::Files::allowed, errors, files_read);
  flags::throw_errors(errors);
  return words;
}

bool is_jvm_flag(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of(flags::blanks), word.size()));
  word = word.substr(0, word.find_first_of(flags::blanks));
  return word.starts_with("-X") || word.starts_with("-x") || word.starts_with("-verbose") ||
         word.starts_with('@') || flags::find_launcher_flag(word) != nullptr;
}

bool takes_next_word(std::string_view word) {
  if (const flags::Flag* own = word.starts_with("--") ? flags::find_flag(word) : nullptr) {
    return own->form != flags::Form::bare;
  }
  const flags::ForeignGroup* group = flags::find_launcher_flag(word);
  return group != nullptr && flags::holds(group->with_next, word);
}

}  // namespace gclab
