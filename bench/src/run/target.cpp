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
#include <gclab/support/text_file.hpp>
#include <gclab/workloads/registry.hpp>
#include <gclab/workloads/scenario.hpp>

#include "system/values.hpp"

namespace gclab {
namespace {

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

void Target::assign(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw BadInput(fmt::format("unexpected '{}': give one target, then key=value pairs", word));
  }
  const std::string key = word.substr(0, equals);
  if (is_jvm_flag(std::string_view(word).substr(equals + 1))) {
    throw BadInput(fmt::format("give JVM flags as they are, without the {}= before them", key));
  }
  set_parameter(key, word.substr(equals + 1));
}

void Target::resolve_choices(const WorkloadRegistry& registry) {
  for (const auto& [key, value] : std::exchange(choices, {})) {
    parameters[key] = option_number(registry, name, key, value);
  }
}

void Target::read_scenario(const std::string& path) {
  if (!is_scenario()) return;
  source = std::make_shared<std::string>(read_text_file(path, "scenario", max_scenario_bytes));
  source_hash = fingerprint_of(*source);
  files.push_back(name);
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

std::string fingerprint_of(std::string_view text) {
  return fmt::format("{:012x}", std::hash<std::string_view>{}(text) >> 16);
}

}  // namespace gclab
