// The only user of CLI11. It cannot declare -Xmx20m and would split -verbose:gc into letters, so
// JVM flags are taken out first and the rest is parsed strictly.
#include "cli/command_line.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/near_miss.hpp>

#include "system/version.hpp"

namespace gclab {
namespace {

using Words = std::vector<std::string>;

bool is_long_option(const std::string& word) { return word.starts_with("--"); }

// A mistyped flag goes to the flags' parser too, which knows what it may have meant.
bool looks_like_jvm_flag(const std::string& word) {
  return is_jvm_flag(word) || (word.size() > 1 && word[0] == '-' && word[1] != '-' && word != "-h");
}

// CLI11 would first take the 2 of `--thraeds 2` for an operand, and complain of that.
void require_known_option(const Syntax& syntax, const std::string& name) {
  Words known{"--help"};
  for (const Syntax::Option& option : syntax.options) known.push_back(option.name);
  for (const Syntax::Switch& option : syntax.switches) known.push_back(option.name);
  if (std::ranges::count(known, name) != 0) return;
  const auto meant = near_miss(name, known);
  throw BadInput(fmt::format("unknown option {}{}; see `gclab {} --help`", name,
                             meant ? " (did you mean " + *meant + "?)" : "", syntax.name));
}

// Moves the JVM flags to where `syntax` wants them, and returns the other words.
Words without_jvm_flags(const Syntax& syntax, const Words& words) {
  Words rest;
  Words flags;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const std::string name = word->substr(0, word->find('='));
    const auto option = std::ranges::find(syntax.options, name, &Syntax::Option::name);
    if (option != syntax.options.end()) {
      const bool value_follows =
          *word == name && word + 1 != words.end() && !is_long_option(word[1]);
      rest.push_back(value_follows ? name + '=' + *++word : *word);
      if (rest.back().size() <= name.size() + 1) {
        throw BadInput(fmt::format("{0} needs a value: {0} {1}", name, option->value));
      }
    } else if (syntax.jvm_flags && looks_like_jvm_flag(*word)) {
      flags.push_back(*word);
      if (takes_next_word(*word) && word + 1 != words.end()) flags.push_back(*++word);
    } else {
      if (is_long_option(name)) require_known_option(syntax, name);
      rest.push_back(*word);
    }
  }
  rest.insert(rest.end(), word, words.end());
  if (syntax.jvm_flags) *syntax.jvm_flags = expand_flags(flags);
  return rest;
}

CLI::Option* add_words(CLI::App& app, const std::string& name, const std::string& help,
                       const Accept& accept) {
  const auto accept_all = [name, accept](const Words& words) {
    try {
      for (const std::string& word : words) accept(word);
    } catch (const BadInput& error) {
      if (!is_long_option(name)) throw;
      throw BadInput(fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  return app.add_option(name, CLI::callback_t(accept_all), help);
}

std::string examples_text(const Words& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

void declare(CLI::App& app, const Syntax& syntax) {
  using enum Syntax::Count;
  for (const Syntax::Operand& operand : syntax.operands) {
    CLI::Option* added = add_words(app, operand.name, operand.help, operand.accept);
    added->required(operand.count == one || operand.count == at_least_one);
    if (operand.count == any || operand.count == at_least_one) {
      added->expected(-1)->allow_extra_args()->take_all();
    }
  }
  for (const Syntax::Option& option : syntax.options) {
    CLI::Option* added = add_words(app, option.name, option.help, option.accept);
    added->type_name(option.value);
    if (option.repeatable) added->take_all();
  }
  for (const Syntax::Switch& option : syntax.switches) {
    const auto note = [&syntax, &option] {
      if (option.given != nullptr) {
        *option.given = true;
      } else {
        syntax.jvm_flags->push_back(option.name);
      }
    };
    app.add_flag_callback(option.name, note, option.help);
  }
  const char* flags_note =
      "JVM flags such as -Xmx256m may stand anywhere or come from an @file; `gclab list flags`\n"
      "shows them all.\n\n";
  app.footer((syntax.jvm_flags ? flags_note : "") + examples_text(syntax.examples));
}

void print_overview(const std::vector<Syntax>& commands) {
  fmt::print("gclab: a testbed for parallel garbage collection\n\n");
  fmt::print("Usage: gclab COMMAND ...\n       gclab COMMAND --help\n       gclab --version\n\n");
  fmt::print("Commands:\n");
  Words examples;
  for (const Syntax& command : commands) {
    fmt::print("  {:<10}{}\n", command.name, command.summary);
    examples.push_back(command.examples.front());
  }
  fmt::print("\n{}\n\n", examples_text(examples));
  fmt::print("Exit status: 0 done, 1 failed, 2 bad input, 3 out of memory, 4 heap damaged.\n");
}

// Returns false if the words asked for help.
bool parse_arguments(const Syntax& syntax, const Words& words) {
  CLI::App app(syntax.summary, "gclab " + syntax.name);
  declare(app, syntax);
  Words rest = without_jvm_flags(syntax, words);
  std::ranges::reverse(rest);  // CLI11 takes words from the back
  try {
    app.parse(rest);
    return true;
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string text = error.what();
    throw BadInput(text.substr(0, text.find(':')) + " is given more than once");
  } catch (const CLI::ParseError& error) {
    throw BadInput(fmt::format("{}; see `gclab {} --help`", error.what(), syntax.name));
  }
}

}  // namespace

std::optional<std::size_t> parse_command_line(const std::vector<Syntax>& commands, Words words) {
  const auto name = std::ranges::find_if_not(words, looks_like_jvm_flag);
  if (name == words.end()) throw BadInput("no command given; see `gclab --help`");
  std::rotate(words.begin(), name, name + 1);
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help") {
    print_overview(commands);
    return std::nullopt;
  }
  if (first == "--version") {
    fmt::print("gclab {} ({})\n", version(), build_description());
    return std::nullopt;
  }
  const auto command = std::ranges::find(commands, first, &Syntax::name);
  if (command == commands.end()) {
    Words names;
    for (const Syntax& known : commands) names.push_back(known.name);
    throw BadInput(fmt::format("unknown command '{}'; start with one of {}", first,
                               CLI::detail::join(names, ", ")));
  }
  if (!parse_arguments(*command, {words.begin() + 1, words.end()})) return std::nullopt;
  return command - commands.begin();
}

}  // namespace gclab
