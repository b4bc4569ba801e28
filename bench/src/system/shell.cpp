#include "system/shell.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace gclab {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_harmless = [](unsigned char letter) {
    return std::isalnum(letter) ||
           std::string_view("-_+=:,./@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_harmless)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

}  // namespace gclab
