#include "run/target.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/registry.hpp>

#include "system/values.hpp"

namespace gclab {
namespace {

void assign_parameter(Target& target, const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw BadInput(fmt::format("unexpected '{}': give one target, then key=value pairs", word));
  }
  const std::string key = word.substr(0, equals);
  if (is_jvm_flag(std::string_view(word).substr(equals + 1))) {
    throw BadInput(fmt::format("give JVM flags as they are, without the {}= before them", key));
  }
  target.set_parameter(key, word.substr(equals + 1));
}

std::int64_t parameter_number(const std::string& key, const std::string& value) {
  try {
    using Limits = std::numeric_limits<std::int64_t>;
    return parse_integer(value, Limits::min(), Limits::max());
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("parameter {}: {}", key, error.what()));
  }
}

std::int64_t option_number(const WorkloadRegistry& registry, const std::string& target,
                           const std::string& key, const std::string& value) {
  for (const Workload& workload : registry.workloads()) {
    if (workload.name != target && target != "all") continue;
    const auto choice = std::ranges::find(workload.parameters, key, &Parameter::name);
    if (choice == workload.parameters.end() || choice->options.empty()) continue;
    const auto option = std::ranges::find(choice->options, value);
    if (option != choice->options.end()) return option - choice->options.begin();
    throw BadInput(
        fmt::format("parameter {}: '{}' is none of {}", key, value, choice->description));
  }
  return parameter_number(key, value);
}

}  // namespace

void Target::set_parameter(const std::string& key, const std::string& value) {
  choices.erase(key);
  if (std::isalpha(static_cast<unsigned char>(value[0])) != 0) {
    choices[key] = value;
  } else {
    parameters[key] = parameter_number(key, value);
  }
}

void Target::resolve_choices(const WorkloadRegistry& registry) {
  for (const auto& [key, value] : std::exchange(choices, {})) {
    parameters[key] = option_number(registry, name, key, value);
  }
}

void Target::declare_in(Syntax& syntax) {
  syntax.operands.push_back({"TARGET", "A workload's name, or a .lua scenario", store_in(name)});
  syntax.operands.push_back({"PARAMETER", "key=value; `gclab list workloads` shows the keys",
                             [this](const std::string& word) { assign_parameter(*this, word); },
                             Syntax::Count::any});
  const auto add_setting = [&](const char* option, const char* value, const char* help) {
    syntax.options.push_back({option, value, help, as_flag(option), true});
  };
  add_setting("--barrier", "NAME", "The write barrier: slot-log or card-table");
  add_setting("--tenuring", "NAME", "A tenuring rule in place of the collector's own");
  add_setting("--space-alignment", "SIZE", "The grain of the spaces; 64k gives JDK 6's geometry");
  add_setting("--collect-every", "N", "Collect after every N allocations");
  syntax.switches.push_back({"--verify", "Check the heap before and after each collection"});
  syntax.jvm_flags = &flags;
}

Accept Target::as_flag(std::string option) {
  return [this, prefix = std::move(option) + '='](const std::string& value) {
    flags.push_back(prefix + value);
  };
}

bool Target::is_scenario() const {
  return strcasecmp(std::filesystem::path(name).extension().c_str(), ".lua") == 0;
}

std::string Target::collector() const {
  constexpr std::string_view prefix = "--collector=";
  std::string chosen;
  for (const std::string& flag : flags) {
    if (flag.starts_with(prefix)) chosen = flag.substr(prefix.size());
  }
  return chosen;
}

std::vector<std::string> Target::files() const {
  if (is_scenario()) return {name};
  return {};
}

std::vector<std::string> Target::assignments() const {
  std::vector<std::string> words;
  words.reserve(parameters.size());
  for (const auto& [key, value] : parameters) words.push_back(fmt::format("{}={}", key, value));
  return words;
}

std::vector<std::string> Target::words() const {
  std::vector<std::string> words = assignments();
  const bool looks_like_flag = name.starts_with('-') || name.starts_with('@');
  words.insert(words.begin(), looks_like_flag ? "./" + name : name);
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

}  // namespace gclab
