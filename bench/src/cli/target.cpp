#include "cli/target.hpp"

#include <limits>

#include <fmt/core.h>

#include <gclab/heap/errors.hpp>

#include "cli/values.hpp"

namespace gclab {
namespace {

void assign_parameter(std::map<std::string, std::int64_t>& parameters, const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw BadInput(fmt::format("unexpected '{}': give one target, then key=value pairs", word));
  }
  const std::string key = word.substr(0, equals);
  try {
    using Limits = std::numeric_limits<std::int64_t>;
    parameters[key] = parse_integer(word.substr(equals + 1), Limits::min(), Limits::max());
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("parameter {}: {}", key, error.what()));
  }
}

}  // namespace

void Target::declare_in(Syntax& syntax) {
  syntax.operands.push_back({"TARGET", "A workload's name, or a .lua scenario", store_in(name)});
  syntax.operands.push_back(
      {"PARAMETER", "key=value; `gclab list workloads` shows the keys",
       [this](const std::string& word) { assign_parameter(parameters, word); },
       Syntax::Count::any});
  syntax.jvm_flags = &flags;
}

std::vector<std::string> Target::words() const {
  // A scenario's path must not be taken for a flag or a flag file.
  std::vector<std::string> words{name.starts_with('-') || name.starts_with('@') ? "./" + name
                                                                                : name};
  for (const auto& [key, value] : parameters) words.push_back(fmt::format("{}={}", key, value));
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

}  // namespace gclab
