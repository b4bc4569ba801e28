// Applies flags from left to right, and gathers all that is wrong with them.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/near_miss.hpp>

#include "options/table.hpp"
#include "options/value.hpp"
#include "options/words.hpp"

namespace gclab {
namespace flags {
namespace {

// "-XX:+Name", "-XX:Name=value", "--name=value" or "-Xname", taken apart.
struct Spelling {
  bool xx = false;
  std::string_view sign;
  std::string_view name;
  std::optional<std::string_view> value;
};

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

// The value of an -XX flag, or its sign if it is a toggle.
std::string_view xx_value(const Spelling& parts, bool is_toggle) {
  if (is_toggle && (parts.sign.empty() || parts.value)) {
    throw BadInput(fmt::format("it is a switch; write -XX:+{0} or -XX:-{0}", parts.name));
  }
  if (!is_toggle && (!parts.sign.empty() || !parts.value)) {
    throw BadInput(fmt::format("it takes a value; write -XX:{}=VALUE", parts.name));
  }
  return parts.value.value_or(parts.sign);
}

// A flag that is known, written as the user would have to write it.
std::string respell(std::string_view name, bool is_toggle, const Spelling& parts) {
  if (is_toggle) return fmt::format("-XX:{}{}", parts.sign.empty() ? "+" : parts.sign, name);
  return fmt::format("-XX:{}={}", name, parts.value.value_or("VALUE"));
}

std::string suggestion_for(std::string_view word) {
  Spelling parts = take_apart(word);
  if (!parts.xx) {  // it may be an -XX flag with a damaged prefix, or a -X flag with its size
    parts.name.remove_prefix(parts.name.find_last_of(":+") + 1);
    parts.name = parts.name.substr(0, parts.name.find_first_of("0123456789"));
  }
  std::map<std::string, std::string> spellings;
  for (const Section& section : table()) {
    for (const Flag& flag : section.flags) {
      spellings[std::string(flag.name)] = flag.is_xx()
                                              ? respell(flag.name, flag.form == Form::toggle, parts)
                                              : std::string(flag.name);
    }
  }
  for (const ForeignGroup& group : foreign_groups()) {
    for (const auto name : group.toggles) spellings[std::string(name)] = respell(name, true, parts);
    for (const auto name : group.valued) spellings[std::string(name)] = respell(name, false, parts);
  }
  std::vector<std::string> names;
  names.reserve(spellings.size());
  for (const auto& entry : spellings) names.push_back(entry.first);
  for (const std::string_view attempt : {parts.name, word}) {
    if (const auto name = near_miss(attempt, names)) return spellings[*name];
  }
  return "";
}

std::string why_unknown(std::string_view word) {
  if (word.starts_with('@')) return "an @file can be named only on the command line";
  if (word.starts_with('$')) return "it is a shell variable that was not expanded";
  if (std::ranges::any_of(word, [](char c) { return static_cast<unsigned char>(c) > 127; })) {
    return "unknown flag; it holds a character outside ASCII, such as a typographic dash";
  }
  if (const std::string meant = suggestion_for(word); !meant.empty()) {
    return fmt::format("unknown flag; did you mean {}?", meant);
  }
  return word.starts_with('-') ? "unknown flag; `gclab list flags` shows them all"
                               : "it is not a flag, as it does not start with -";
}

class FlagReader {
 public:
  Settings settings;

  void read(const std::vector<std::string>& words, Files files) {
    for (const std::string& word : words) {
      try {
        apply(word, files);
      } catch (const BadInput& error) {
        settings.errors.push_back(fmt::format("{}: {}", word, error.what()));
      }
    }
  }

  // IgnoreUnrecognizedVMOptions counts wherever it stands, so this waits for the last flag.
  void judge_unknown_flags() {
    for (const std::string& word : unknown_) {
      if (settings.ignore_unrecognized && word.starts_with("-X")) {
        settings.ineffective.push_back({word, "unknown"});
      } else {
        const bool shown = settings.errors.size() < max_errors_shown;
        settings.errors.push_back(shown ? fmt::format("{}: {}", word, why_unknown(word)) : word);
      }
    }
  }

  void note_flags_out_of_scope() {
    for (const auto& [word, flag] : applied_) {
      const std::string_view why = flag->scope != nullptr ? flag->scope(settings) : "";
      if (!why.empty()) settings.ineffective.push_back({word, std::string(why)});
    }
  }

 private:
  void apply(const std::string& word, Files files) {
    const Spelling parts = take_apart(word);
    const Flag* flag = find_flag(parts.xx || word.starts_with("--") ? parts.name : word);
    if (flag == nullptr || flag->is_xx() != parts.xx) {
      if (!accept_foreign(word, parts)) unknown_.push_back(word);
      return;
    }
    std::string_view value = std::string_view(word).substr(flag->name.size());
    if (word.starts_with("--")) value = parts.value.value_or("");
    if (parts.xx) value = xx_value(parts, flag->form == Form::toggle);
    apply_value(*flag, value, settings);
    if (files == Files::forbidden && (flag->form == Form::path || drop_file_logs())) {
      throw BadInput("a scenario has no access to files; give this flag on the command line");
    }
    applied_.emplace_back(word, flag);
  }

  bool drop_file_logs() {
    return std::erase_if(settings.unified_logs, [](const UnifiedLog& log) {
             return log.output == UnifiedLog::Output::file;
           }) > 0;
  }

  bool accept_foreign(const std::string& word, const Spelling& parts) {
    const std::string_view why = parts.xx ? why_foreign(parts) : why_foreign(word);
    if (!why.empty()) settings.ineffective.push_back({word, std::string(why)});
    return !why.empty();
  }

  static std::string_view why_foreign(const std::string& word) {
    const ForeignGroup* group = find_launcher_flag(word);
    return group != nullptr ? group->why : "";
  }

  static std::string_view why_foreign(const Spelling& parts) {
    for (const MissingCollector& missing : missing_collectors()) {
      if (parts.name != missing.flag) continue;
      if (xx_value(parts, true) == "-") return "that collector is off already";
      throw BadInput(fmt::format(
          "gclab does not have {}; use -XX:+UseParallelGC or -XX:+UseSerialGC", missing.name));
    }
    for (const ForeignGroup& group : foreign_groups()) {
      const bool is_toggle = holds(group.toggles, parts.name);
      // A few take their value behind a colon: -XX:StartFlightRecording:filename=x.jfr.
      const std::string_view stem = parts.name.substr(0, parts.name.find(':'));
      if (!is_toggle && !holds(group.valued, stem)) continue;
      if (stem == parts.name) xx_value(parts, is_toggle);
      return group.why;
    }
    return "";
  }

  std::vector<std::pair<std::string, const Flag*>> applied_;
  std::vector<std::string> unknown_;
};

std::vector<IneffectiveFlag> without_repeats(std::vector<IneffectiveFlag> flags) {
  std::set<std::string> seen;
  std::erase_if(flags, [&](const IneffectiveFlag& f) { return !seen.insert(f.flag).second; });
  return flags;
}

}  // namespace
}  // namespace flags

ParsedFlags parse_flags(const std::vector<std::string>& arguments, const FlagDefaults& defaults) {
  using namespace flags;
  FlagReader reader;
  Settings& settings = reader.settings;

  std::vector<std::string> words = single_flags(defaults.flags, Files::forbidden, settings.errors);
  reader.read(words, Files::forbidden);
  const Settings earlier = settings;

  static_cast<CollectorChoice&>(settings) = {};
  static_cast<HeapRequest&>(settings) = {};
  const std::vector<std::string> given = single_flags(arguments, Files::allowed, settings.errors);
  reader.read(given, Files::allowed);
  fall_back_on(earlier, settings);

  reader.judge_unknown_flags();
  resolve(settings, defaults);
  throw_errors(settings.errors);
  reader.note_flags_out_of_scope();

  words.insert(words.end(), given.begin(), given.end());
  return {.options = static_cast<const Options&>(settings),
          .flags = std::move(words),
          .warnings = settings.warnings,
          .ineffective = without_repeats(settings.ineffective),
          .collector_chosen = chooses_collector(settings) || settings.use_parallel_old.has_value(),
          .heap_sized = sizes_heap(settings)};
}

Options parse_options(std::string_view flags) { return parse_flags({std::string(flags)}).options; }

std::string describe(const std::vector<IneffectiveFlag>& flags) {
  std::map<std::string, std::string> by_reason;
  for (const IneffectiveFlag& flag : flags) by_reason[flag.why] += flag.flag + ' ';
  std::string line;
  for (const auto& [why, names] : by_reason) {
    line += fmt::format("{} {}({})", line.empty() ? "without effect:" : ";", names, why);
  }
  return line;
}

}  // namespace gclab
