#include "run/request.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/text_file.hpp>
#include <gclab/workloads/heap_dump.hpp>
#include <gclab/workloads/registry.hpp>
#include <gclab/workloads/scenario.hpp>

#include "system/process.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

bool has_ending(const std::string& name, const std::string& ending) {
  return name.size() > ending.size() &&
         strcasecmp(name.c_str() + name.size() - ending.size(), ending.c_str()) == 0;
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

constexpr std::string_view dump_flag = "-XX:HeapDumpPath=";

// The part of -Xlog:SELECTORS:OUTPUT:... or -Xloggc:FILE that names a file, or nothing.
std::string_view log_in(std::string_view flag) {
  if (flag.starts_with("-Xloggc:")) return flag.substr(flag.find(':') + 1);
  const std::size_t colon = flag.find(':', std::string_view("-Xlog:").size());
  if (!flag.starts_with("-Xlog:") || colon == std::string_view::npos) return {};
  std::string_view output = flag.substr(colon + 1);
  const std::string_view first = output.substr(0, output.find(':'));
  if (first == "stdout" || first == "stderr" || first.starts_with('#')) return {};
  if (output.starts_with("file=")) output.remove_prefix(output.find('=') + 1);
  return output.starts_with('"') ? output.substr(1, output.find('"', 1) - 1)
                                 : output.substr(0, output.find(':'));
}

std::string_view dump_in(std::string_view flag) {
  return flag.starts_with(dump_flag) ? flag.substr(dump_flag.size()) : std::string_view();
}

// Not a folder, a device or a stream, which all runs can share.
bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.has_filename() && path != "-" && !path.string().starts_with("/dev/std") &&
         (!std::filesystem::exists(path, ignored) || std::filesystem::is_regular_file(path));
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

void Target::read_file(const std::string& text_file) {
  if (!is_file()) return;
  if (is_scenario()) {
    source = std::make_shared<std::string>(
        read_text_file(text_file.empty() ? name : text_file, "scenario", max_scenario_bytes));
    source_hash = fingerprint_of(*source);
  } else {
    dump = std::make_shared<HeapGraph>(read_heap_dump(name));
    source_hash = fingerprint_of(std::to_string(dump->fingerprint()));
  }
  files.push_back(name);
}

bool Target::is_scenario() const { return has_ending(name, ".lua"); }

bool Target::is_file() const {
  return is_scenario() || has_ending(name, ".hprof") || has_ending(name, ".hprof.gz");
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

std::vector<std::string> Target::command(const char* verb) const {
  std::vector<std::string> words = assignments();
  const bool looks_like_flag = name.starts_with('-') || name.starts_with('@');
  words.insert(words.begin(), {program_path(), verb, looks_like_flag ? "./" + name : name});
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

std::string fingerprint_of(std::string_view text) {
  return fmt::format("{:012x}", std::hash<std::string_view>{}(text) >> 16);
}

std::vector<std::string> logs_named_by(std::vector<std::string> flags) {
  for (std::string& flag : flags) flag = std::string(log_in(flag));
  std::erase_if(flags, std::not_fn(is_plain_file));
  std::ranges::sort(flags);  // several flags may add to one log
  flags.erase(std::unique(flags.begin(), flags.end()), flags.end());
  return flags;
}

std::vector<std::string> with_own_files(std::vector<std::string> flags, const std::string& suffix) {
  for (std::string& flag : flags) {
    const std::string_view file = flag.starts_with(dump_flag) ? dump_in(flag) : log_in(flag);
    if (suffix.empty() || !is_plain_file(file)) continue;
    flag.replace(static_cast<std::size_t>(file.data() - flag.data()), file.size(),
                 with_suffix(std::string(file), suffix));
  }
  return flags;
}

void check_files(const RunRequest& request, std::vector<std::string> logs) {
  std::vector<std::string> outputs = std::move(logs);
  outputs.insert(outputs.end(), request.outputs.begin(), request.outputs.end());
  check_outputs(outputs, request.target.files);
  for (const std::string& flag : request.target.flags) {
    const std::string dump(dump_in(flag));  // it replaces no file, but could be replaced
    const auto is_dump = [&dump](const std::string& output) { return is_same_file(dump, output); };
    if (std::ranges::any_of(outputs, is_dump)) {
      throw BadInput(fmt::format("two outputs are to go to '{}'; give each its own file", dump));
    }
  }
}

}  // namespace gclab
