#include "options/start_script.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

#include "options/words.hpp"

namespace gclab {
namespace flags {
namespace {

constexpr unsigned jdk_version = 17;  // for the version ranges of jvm.options
constexpr std::size_t max_expansion_bytes = MB;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_main_class(std::string_view word) {
  return !word.empty() && (std::isalpha(static_cast<unsigned char>(word.front())) != 0 ||
                           word.front() == '/' || word.front() == '.' || word.front() == '_');
}

std::optional<unsigned> take_number(std::string_view& text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

// Takes "8:", "8-13:" or "14-:" off the front of a flag, and tells whether the flag applies.
std::optional<bool> take_version_range(std::string& word) {
  std::string_view rest = word;
  const std::optional<unsigned> first = take_number(rest);
  std::optional<unsigned> last = first;
  if (rest.starts_with('-')) {
    rest.remove_prefix(1);
    last = take_number(rest);
  }
  if (!first || !rest.starts_with(":-")) return std::nullopt;
  word.erase(0, word.size() - rest.size() + 1);
  return *first <= jdk_version && jdk_version <= last.value_or(jdk_version);
}

// A Dockerfile's ["java", "-Xmx1g"], whose quotes are gone by now.
void remove_list_marks(Words& line) {
  if (line.size() < 2 || !is_one_of(line.front(), {"ENTRYPOINT", "CMD"})) return;
  for (std::string& word : line) {
    if (word.starts_with('[')) word.erase(0, 1);
    if (word.ends_with(',') || word.ends_with(']')) word.pop_back();
  }
  std::erase(line, "");
}

// Takes off what announces flags: in a shell, a Dockerfile, YAML, systemd's units and a JVM's
// output.
bool remove_announcement(Words& line) {
  const auto opens = [&line](std::string_view first, std::string_view second) {
    return line.size() > 1 && line[0] == first && line[1].ends_with(second);
  };
  if (opens("CommandLine", "flags:") || opens("Picked", "up")) {
    const std::size_t length = std::min<std::size_t>(line[0] == "Picked" ? 3 : 2, line.size());
    line.erase(line.begin(), line.begin() + static_cast<std::ptrdiff_t>(length));
    return true;
  }
  std::string& first = line.front();
  if (first.starts_with("Environment=")) {
    first.erase(0, first.find('=') + 1);
  } else if (line.size() > 1 && first.ends_with(':') &&
             is_variable_name(first.substr(0, first.size() - 1))) {
    first.back() = '=';
    first += line[1];
    line.erase(line.begin() + 1);
  } else if (line.size() > 1 && is_one_of(first, {"export", "set", "SET", "ENV", "-"})) {
    const bool bare_name = is_variable_name(line[1]);
    if (bare_name || line[1].find('=') != std::string::npos) line.erase(line.begin());
    if (bare_name && line.size() == 1) line.clear();  // export JAVA_OPTS
    if (bare_name && line.size() > 1) {               // ENV JAVA_OPTS "-Xmx1g"
      line[1].insert(0, line[0] + '=');
      line.erase(line.begin());
    }
  }
  return false;
}

// "$NAME", "${NAME}", "${NAME:-fallback}" or "%NAME%".
struct Reference {
  std::string_view name;
  std::optional<std::string_view> fallback;
  std::size_t length = 0;
};

std::optional<Reference> reference_at(std::string_view text) {
  if (!text.starts_with('$') && !text.starts_with('%')) return std::nullopt;
  const std::size_t start = text.starts_with("${") ? 2 : 1;
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string_view name(text.begin() + start,
                              std::find_if_not(text.begin() + start, text.end(), is_letter));
  const std::string_view rest = text.substr(start + name.size());
  if (!is_variable_name(name)) return std::nullopt;
  if (text.starts_with('$') && start == 1) return Reference{name, {}, 1 + name.size()};
  if (rest.starts_with(start == 1 ? '%' : '}')) return Reference{name, {}, start + name.size() + 1};
  const std::size_t end = start == 2 ? rest.find_first_of("{}") : rest.npos;
  if (end == rest.npos || rest[end] != '}' ||
      (!rest.starts_with(":-") && !rest.starts_with(":="))) {
    return std::nullopt;
  }
  return Reference{name, rest.substr(2, end - 2), start + name.size() + end + 1};
}

// A variable's flags count where it is assigned, unless it is used or assigned again later.
class ScriptReader {
 public:
  void read(Words line) {
    remove_list_marks(line);
    recognised_ |= remove_announcement(line);
    Words command;
    for (std::string& word : line) {
      const std::optional<bool> applies = take_version_range(word);
      recognised_ |= applies.has_value();
      if (!applies.value_or(true) || (command.empty() && assign(word))) continue;
      std::string expanded = substitute(word);
      if (expanded == word || !reference_at(word)) {
        command.push_back(std::move(expanded));
      } else {
        std::ranges::move(split_words(expanded), std::back_inserter(command));
      }
    }
    stretches_.push_back(flags_of(std::move(command)));
  }

  PastedFlags finish() {
    PastedFlags pasted{{}, recognised_};
    for (Words& words : stretches_) std::ranges::move(words, std::back_inserter(pasted.words));
    return pasted;
  }

 private:
  struct Variable {
    std::string value;
    std::size_t stretch = 0;
  };

  bool assign(std::string_view word) {
    std::string_view name = word.substr(0, word.find('='));
    if (name.size() == word.size()) return false;
    std::string value(word.substr(name.size() + 1));
    const bool appends = name.ends_with('+');
    if (appends) name.remove_suffix(1);
    if (!is_variable_name(name)) return false;
    if (value.ends_with(';')) value.pop_back();
    if (appends) value.insert(0, "${" + std::string(name) + '}');

    value = substitute(value, name);
    Words words = split_words(value);
    const bool has_flags = name.ends_with("_OPTS") || name.ends_with("_OPTIONS") ||
                           std::ranges::any_of(words, starts_flag);
    recognised_ |= has_flags;
    Variable& variable = variables_.try_emplace(std::string(name)).first->second;
    stretches_[variable.stretch].clear();
    variable = {std::move(value), stretches_.size()};
    stretches_.push_back(has_flags ? flags_of(std::move(words)) : Words{});
    return true;
  }

  // A variable that is not known stays as it is written, but for the one being assigned.
  std::string substitute(std::string_view text, std::string_view assigned = "") {
    std::string result;
    while (!text.empty()) {
      const std::optional<Reference> reference = reference_at(text);
      const std::size_t length = reference ? reference->length : 1;
      if (const auto known = reference ? variables_.find(reference->name) : variables_.end();
          known != variables_.end()) {
        if ((expansion_bytes_ += known->second.value.size()) > max_expansion_bytes) {
          throw BadInput("the variables in these flags expand past the limit of " +
                         format_size(max_expansion_bytes));
        }
        result += known->second.value;
        stretches_[known->second.stretch].clear();
      } else if (reference && (reference->fallback || reference->name == assigned)) {
        result += reference->fallback.value_or("");
      } else {
        result += text.substr(0, length);
      }
      text.remove_prefix(length);
    }
    return result;
  }

  // Whatever stands before `java`, such as nohup or the columns of ps, is left out.
  Words flags_of(Words command) {
    const auto first_flag = std::ranges::find_if(command, starts_flag);
    const auto launcher = std::find_if(command.begin(), first_flag, is_java_launcher);
    if (launcher != first_flag) {
      // A path such as "my java notes.lua" is no command line.
      recognised_ |=
          command.size() == 1 || (launcher + 1 != command.end() && !is_main_class(launcher[1]));
      return launcher_flags({launcher + 1, command.end()});
    }
    // With no `java` before it, -jar FILE ends only what is not a flag of the JVM's or gclab's.
    const auto jar = std::ranges::find(command, "-jar");
    if (command.end() - jar <= 2) return command;
    Words flags(command.begin(), jar + 2);
    for (auto word = jar + 2; word != command.end(); ++word) {
      const bool is_own = word->starts_with("--") && find_flag(take_apart(*word).name) != nullptr;
      if (is_own || is_plain_jvm_flag(*word) || takes_next_word(flags.back())) {
        flags.push_back(*word);
      }
    }
    return flags;
  }

  std::vector<Words> stretches_{1};  // of flags, in order; the first stays empty
  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t expansion_bytes_ = 0;
  bool recognised_ = false;
};

}  // namespace

PastedFlags read_start_script(std::string_view text, Quoting quoting) {
  ScriptReader reader;
  for (Words& line : split_lines(text, quoting)) reader.read(std::move(line));
  return reader.finish();
}

Words launcher_flags(std::span<const std::string> words) {
  Words flags;
  auto word = words.begin();
  for (bool ended = false; word != words.end() && !ended && !is_main_class(*word); ++word) {
    flags.push_back(*word);
    ended = is_one_of(word->substr(0, word->find('=')), {"-jar", "-m", "--module"});
    if (takes_next_word(*word) && word + 1 != words.end()) flags.back() += '=' + *++word;
  }
  // A flag that stands too late is a common slip, which the parser then names.
  for (; word != words.end(); ++word) {
    if (word->starts_with("-X")) flags.push_back("--program-argument=" + *word);
  }
  return flags;
}

}  // namespace flags

bool is_java_launcher(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('@')) return false;
  if (word.starts_with("ExecStart=")) word.remove_prefix(word.find('=') + 1);
  if (word.find('=') != std::string_view::npos) return false;
  word.remove_prefix(word.find_last_of("/\\") + 1);
  if (const auto variable = flags::reference_at(word);
      variable && variable->length == word.size()) {
    return flags::is_one_of(variable->name,
                            {"JAVA", "JAVACMD", "JAVA_CMD", "JAVA_BIN", "_RUNJAVA"});
  }
  return flags::is_one_of(word, {"java", "java.exe", "javaw", "javaw.exe"});
}

}  // namespace gclab
