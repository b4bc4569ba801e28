// From arguments, option strings and @files to single flags.
#include "options/words.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/support/text_file.hpp>

#include "options/start_script.hpp"
#include "options/table.hpp"

namespace gclab {
namespace flags {
namespace {

constexpr std::size_t max_flag_file_bytes = MB;
constexpr std::string_view options_file_flag = "-XX:VMOptionsFile=";
constexpr std::string_view settings_file_flag = "-XX:Flags=";

// Spaces in an argument either divide an option string or belong to one value, whose quotes the
// shell has removed: -Xloggc:my logs/gc.log.
bool is_one_flag(const std::string& argument) {
  if (!argument.starts_with('@') && !argument.starts_with('-')) return false;
  if (argument.find_first_of(blanks) == std::string::npos) return true;
  const Words words = split_words(argument);
  if (words.size() < 2 || !starts_flag(argument)) return false;
  const bool has_value = argument.starts_with('@') || argument.starts_with("-Xlog") ||
                         words.front().find('=') != std::string::npos;
  return has_value && argument.find('\n') == std::string::npos &&
         std::none_of(words.begin() + 1, words.end(), starts_flag);
}

// The arguments may also be the words of a java command line, as the shell has split it.
Words split_arguments(const Words& arguments) {
  Words words;
  std::optional<std::size_t> after_launcher;
  for (const std::string& argument : arguments) {
    const bool is_value = !words.empty() && takes_next_word(words.back());
    if (is_value || is_one_flag(argument)) {
      words.push_back(argument);
    } else if (!after_launcher && is_java_launcher(argument) &&
               argument.find(" -") == argument.npos) {
      after_launcher = words.size();
    } else {
      std::ranges::move(read_start_script(argument, Quoting::shell).words,
                        std::back_inserter(words));
    }
  }
  if (!after_launcher) return words;
  Words flags = launcher_flags(std::span(words).subspan(*after_launcher));
  words.resize(*after_launcher);
  std::ranges::move(flags, std::back_inserter(words));
  return words;
}

// Replaces each flag that names a file by the flags in it. As in Java, only the command line may
// name an @file, and a VMOptionsFile may not name another.
class FileExpander {
 public:
  FileExpander(Words& errors, Words* files_read) : errors_(errors), files_read_(files_read) {}

  Words expand(Words words) {
    words = replace(std::move(words), "@", Quoting::argfile);
    words = replace(std::move(words), options_file_flag, Quoting::shell);
    // A file of settings comes before all other flags, and its lines lack the -XX:.
    Words all;
    const auto others = std::stable_partition(
        words.begin(), words.end(),
        [](const std::string& word) { return word.starts_with(settings_file_flag); });
    for (const std::string& setting :
         replace({words.begin(), others}, settings_file_flag, Quoting::shell)) {
      all.push_back("-XX:" + setting);
    }
    std::move(others, words.end(), std::back_inserter(all));
    for (const std::string& word : all) {
      if (word.starts_with('@') || word.starts_with(options_file_flag) ||
          word.starts_with(settings_file_flag)) {
        errors_.push_back(word + ": such a file can be named only on the command line");
      }
    }
    return all;
  }

 private:
  Words replace(Words words, std::string_view prefix, Quoting quoting) {
    Words replaced;
    for (std::string& word : words) {
      if (!word.starts_with(prefix)) {
        replaced.push_back(std::move(word));
        continue;
      }
      const std::string path = word.substr(prefix.size());
      if (files_read_ != nullptr) files_read_->push_back(path);
      try {
        if (bytes_read_ > max_bytes_in_all) break;
        const std::string text = read_text_file(path, "file of flags", max_flag_file_bytes);
        if ((bytes_read_ += text.size()) > max_bytes_in_all) {
          throw BadInput("the files of flags are over the limit of " +
                         format_size(max_bytes_in_all));
        }
        std::ranges::move(read_start_script(text, quoting).words, std::back_inserter(replaced));
      } catch (const BadInput& error) {
        errors_.emplace_back(error.what());
      }
    }
    return replaced;
  }

  static constexpr std::size_t max_bytes_in_all = 4 * max_flag_file_bytes;

  Words& errors_;
  Words* files_read_;
  std::size_t bytes_read_ = 0;
};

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

Words single_flags(const Words& arguments, Files files, Words& errors, Words* files_read) {
  Words words = split_arguments(arguments);
  if (files == Files::allowed) words = FileExpander(errors, files_read).expand(std::move(words));
  return join_values(words);
}

Words as_arguments(Words flags) {
  for (std::string& flag : flags) {
    std::ranges::replace_if(
        flag, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (!flag.starts_with('-') || is_one_flag(flag)) continue;
    // The name stays bare, for callers that tell flags apart by it.
    const std::size_t special = flag.find_first_of("= \t\f\"'\\");
    const std::size_t value = special + (flag[special] == '=' ? 1 : 0);
    flag = flag.substr(0, value) + in_quotes(flag.substr(value));
  }
  return flags;
}

bool is_plain_jvm_flag(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of(blanks), word.size()));
  word = word.substr(0, word.find_first_of(blanks));
  return word.starts_with("-X") || word.starts_with("-x") || word.starts_with("-verbose") ||
         word.starts_with('@') || find_launcher_flag(word) != nullptr;
}

bool starts_flag(std::string_view word) {
  return is_plain_jvm_flag(word) || word.starts_with("--");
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
  return flags::as_arguments(std::move(words));
}

bool is_jvm_flag(std::string_view word) {
  using namespace flags;
  if (word.starts_with('-')) return is_plain_jvm_flag(word);
  const PastedFlags pasted = read_start_script(word, Quoting::shell);
  return pasted.recognised || (!pasted.words.empty() && is_plain_jvm_flag(pasted.words.front()));
}

bool takes_next_word(std::string_view word) {
  if (const flags::Flag* own = word.starts_with("--") ? flags::find_flag(word) : nullptr) {
    return own->form != flags::Form::bare;
  }
  const flags::ForeignGroup* group = flags::find_launcher_flag(word);
  return group != nullptr && flags::holds(group->with_next, word);
}

}  // namespace gclab
