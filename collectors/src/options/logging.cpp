// -Xlog[:[selectors][:[output][:[decorators][:output options]]]]
#include <gclab/collectors/options/logging.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>

#include "options/table.hpp"

namespace gclab {
namespace {

// The tags of every line that gclab can write.
constexpr std::array<std::string_view, 15> logged_tag_sets{
    "gc",           "gc,init",      "gc,start",     "gc,task",   "gc,heap",
    "gc,heap,exit", "gc,metaspace", "gc,cpu",       "gc,phases", "gc,phases,start",
    "gc,marking",   "gc,age",       "gc,promotion", "gc,ergo",   "safepoint"};

constexpr std::size_t max_file_count = 1000;

// In the order of their enumerations.
constexpr std::array<std::string_view, 6> level_names{"trace",   "debug", "info",
                                                      "warning", "error", "off"};
constexpr std::array<std::string_view, 12> decorator_names{
    "time",        "utctime",  "uptime", "timemillis", "uptimemillis", "timenanos",
    "uptimenanos", "hostname", "pid",    "tid",        "level",        "tags"};
constexpr std::array<std::string_view, 12> decorator_abbreviations{
    "t", "utc", "u", "tm", "um", "tn", "un", "hn", "p", "ti", "l", "tg"};

// Splits at each `separator` outside double quotes.
std::vector<std::string_view> split_outside_quotes(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] != separator || quoted) continue;
    parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

template <class Enum>
std::optional<Enum> enumerator(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

LogSelector read_selector(std::string_view text) {
  LogSelector selector;
  if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
    const auto level = enumerator<LogLevel>(level_names, text.substr(equals + 1));
    if (!level) {
      throw BadInput(fmt::format("'{}' is no level; use trace, debug, info, warning, error or off",
                                 text.substr(equals + 1)));
    }
    selector.level = *level;
    text = text.substr(0, equals);
  }
  selector.wildcard = text == "all" || text.ends_with('*');
  if (text == "all") return selector;
  if (selector.wildcard) text.remove_suffix(1);
  for (const std::string_view tag : split_outside_quotes(text, '+')) {
    if (tag.empty() || tag.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != tag.npos) {
      throw BadInput(fmt::format("'{}' is no tag; write them as in gc+heap or gc*", tag));
    }
    selector.tags.emplace_back(tag);
  }
  return selector;
}

UnifiedLog read_output(std::string_view text) {
  UnifiedLog log;
  if (text.empty() || text == "stdout" || text == "#0") return log;
  if (text == "stderr" || text == "#1") {
    log.output = UnifiedLog::Output::standard_error;
    return log;
  }
  log.output = UnifiedLog::Output::file;
  log.file = text.starts_with("file=") ? text.substr(5) : text;
  std::erase(log.file, '"');
  if (log.file.empty()) throw BadInput("the file's name is missing");
  return log;
}

std::vector<LogDecorator> read_decorators(std::string_view text) {
  if (text.empty()) return {LogDecorator::uptime, LogDecorator::level, LogDecorator::tags};
  std::vector<LogDecorator> decorators;
  if (text == "none") return decorators;
  for (const std::string_view name : split_outside_quotes(text, ',')) {
    auto decorator = enumerator<LogDecorator>(decorator_names, name);
    if (!decorator) decorator = enumerator<LogDecorator>(decorator_abbreviations, name);
    if (!decorator) {
      throw BadInput(
          fmt::format("'{}' is no decorator; some are time, uptime, pid, level and tags", name));
    }
    decorators.push_back(*decorator);
  }
  std::ranges::sort(decorators);
  decorators.erase(std::unique(decorators.begin(), decorators.end()), decorators.end());
  return decorators;
}

// foldmultilines needs nothing done, since no message has more than one line.
Rotation read_output_options(std::string_view text) {
  Rotation rotation;
  for (const std::string_view option : split_outside_quotes(text, ',')) {
    const std::optional<std::size_t> value = parse_size(option.substr(option.find('=') + 1));
    if (option.starts_with("filecount=")) {
      if (!value || *value > max_file_count) {
        throw BadInput(fmt::format("filecount must be a whole number, 0 to {}", max_file_count));
      }
      rotation.file_count = static_cast<unsigned>(*value);
    } else if (option.starts_with("filesize=")) {
      if (!value) throw BadInput("filesize must be a size, as in 20m");
      rotation.file_bytes = *value;
    } else if (!option.starts_with("foldmultilines=")) {
      throw BadInput(
          fmt::format("'{}' is no output option; they are filecount and filesize", option));
    }
  }
  return rotation;
}

// An output that is named again keeps its selectors, and takes the new decorators.
void add_log(std::vector<UnifiedLog>& logs, UnifiedLog log) {
  const auto same = std::ranges::find_if(logs, [&log](const UnifiedLog& other) {
    return other.output == log.output && other.file == log.file;
  });
  if (same == logs.end()) return logs.push_back(std::move(log));
  same->selectors.insert(same->selectors.end(), log.selectors.begin(), log.selectors.end());
  same->decorators = log.decorators;
  if (!same->rotation) same->rotation = log.rotation;
}

}  // namespace

bool LogSelector::matches(std::string_view line_tags) const {
  const std::vector<std::string_view> present = split_outside_quotes(line_tags, ',');
  return (wildcard || tags.size() == present.size()) &&
         std::ranges::all_of(tags, [&present](std::string_view tag) {
           return std::ranges::find(present, tag) != present.end();
         });
}

bool UnifiedLog::wants(std::string_view line_tags, LogLevel level) const {
  const auto last = std::find_if(selectors.rbegin(), selectors.rend(),
                                 [&](const LogSelector& s) { return s.matches(line_tags); });
  return last != selectors.rend() && level >= last->level;
}

void flags::apply_xlog(Settings& settings, const Value& value) {
  if (value.text == ":disable") return settings.unified_logs.clear();
  if (value.text == ":async" || value.text.starts_with(":async:")) {
    return settings.ineffective.push_back({"-Xlog:async", "logs are written outside the pauses"});
  }
  std::vector<std::string_view> parts = split_outside_quotes(value.text, ':');  // [0] is empty
  if (parts.size() > 5) throw BadInput("write -Xlog:SELECTORS:OUTPUT:DECORATORS:OPTIONS");
  parts.resize(5);

  UnifiedLog log = read_output(parts[2]);
  log.decorators = read_decorators(lower_case(parts[3]));
  const std::string selectors = parts[1].empty() ? "all" : lower_case(parts[1]);
  for (const std::string_view text : split_outside_quotes(selectors, ',')) {
    const LogSelector selector = read_selector(text);
    if (std::ranges::any_of(logged_tag_sets, [&](auto tags) { return selector.matches(tags); })) {
      log.selectors.push_back(selector);
    } else {
      settings.ineffective.push_back({fmt::format("-Xlog:{}", text), "gclab does not log that"});
    }
  }
  if (!parts[4].empty()) log.rotation = read_output_options(parts[4]);
  if (!log.selectors.empty()) add_log(settings.unified_logs, std::move(log));
}

}  // namespace gclab
