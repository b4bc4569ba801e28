// Applies flags from left to right, and gathers all that is wrong with them.
#include "options/parse.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/near_miss.hpp>

#include "options/choice.hpp"
#include "options/table.hpp"
#include "options/value.hpp"
#include "options/words.hpp"

namespace gclab {
namespace flags {
namespace {

bool is_toggle(const CollectorFlag& flag) { return flag.type == CollectorFlag::Type::toggle; }

const CollectorFlag* own_flag(const CollectorEntry& entry, std::string_view name) {
  const auto found = std::ranges::find(entry.flags, name, &CollectorFlag::name);
  return found == entry.flags.end() ? nullptr : &*found;
}

// The value of an -XX flag, or its sign if it is a toggle.
std::string_view xx_value(const Spelling& parts, bool toggle) {
  if (toggle && (parts.sign.empty() || parts.value)) {
    throw BadInput(fmt::format("it is a switch; write -XX:+{0} or -XX:-{0}", parts.name));
  }
  if (!toggle && (!parts.sign.empty() || !parts.value)) {
    throw BadInput(fmt::format("it takes a value; write -XX:{}=VALUE", parts.name));
  }
  return parts.value.value_or(parts.sign);
}

// A flag that is known, written as the user would have to write it.
std::string respell(std::string_view name, bool toggle, const Spelling& parts) {
  if (toggle) return fmt::format("-XX:{}{}", parts.sign.empty() ? "+" : parts.sign, name);
  return fmt::format("-XX:{}={}", name, parts.value.value_or("VALUE"));
}

std::string suggestion_for(Collectors collectors, std::string_view word) {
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
  for (const CollectorEntry& entry : collectors) {
    for (const CollectorFlag& flag : entry.flags) {
      spellings[std::string(flag.name)] = respell(flag.name, is_toggle(flag), parts);
    }
    for (const std::string& flags : entry.chosen_by) {
      for (const std::string& flag : split_words(flags)) {
        const std::string_view name = take_apart(flag).name;
        spellings[std::string(name)] = respell(name, true, parts);
      }
    }
  }
  std::vector<std::string> names;
  names.reserve(spellings.size());
  for (const auto& entry : spellings) names.push_back(entry.first);
  for (const std::string_view attempt : {parts.name, word}) {
    if (const auto name = near_miss(attempt, names)) return spellings[*name];
  }
  return "";
}

// What a shell or a word processor may have done to a flag that is refused, or "".
std::string_view damage_to(std::string_view word) {
  if (word.find('$') != std::string_view::npos)
    return "it holds a shell variable that was not expanded";
  const bool is_ascii = std::ranges::all_of(word, [](unsigned char c) { return c <= 127; });
  return is_ascii ? ""
                  : "it holds a character outside ASCII, such as a typographic dash or quote, or a "
                    "no-break space";
}

std::string why_unknown(Collectors collectors, std::string_view word) {
  if (word.starts_with('@')) return "an @file can be named only on the command line";
  if (!damage_to(word).empty()) return std::string(damage_to(word));
  if (const std::string meant = suggestion_for(collectors, word); !meant.empty()) {
    return fmt::format("unknown flag; did you mean {}?", meant);
  }
  return word.starts_with('-') ? "unknown flag; `gclab list flags` shows them all"
                               : "it is not a flag, as it does not start with -";
}

class FlagReader {
 public:
  Settings settings;

  FlagReader(Collectors collectors, Options options) : collectors_(collectors) {
    static_cast<Options&>(settings) = std::move(options);
    const auto entry = std::ranges::find(collectors, settings.collector, &CollectorEntry::name);
    if (entry != collectors.end()) settings.entry = &*entry;
  }

  void read(const std::vector<std::string>& words, Files files) {
    for (const std::string& word : words) {
      try {
        apply(word, files);
      } catch (const BadInput& error) {
        const std::string_view damage = damage_to(word);
        settings.errors.push_back(
            fmt::format("{}: {}{}{}", word, error.what(), damage.empty() ? "" : "; ", damage));
      }
    }
  }

  void forgive_unknown_xx_flags() {
    std::erase_if(unknown_, [](const std::string& word) { return take_apart(word).xx; });
  }

  // IgnoreUnrecognizedVMOptions counts wherever it stands, so this waits for the last flag.
  void judge_unknown_flags() {
    for (const std::string& word : unknown_) {
      if (settings.ignore_unrecognized && word.starts_with("-X")) {
        settings.ineffective.push_back({word, "unknown"});
      } else {
        const bool shown = settings.errors.size() < max_errors_shown;
        settings.errors.push_back(
            shown ? fmt::format("{}: {}", word, why_unknown(collectors_, word)) : word);
      }
    }
  }

  void note_flags_out_of_scope() {
    for (const auto& [word, flag] : applied_) {
      std::string why = why_out_of_scope(flag->scope);
      if (!why.empty()) settings.ineffective.push_back({word, std::move(why)});
    }
  }

  // Flags from JDK 9 and later tune G1 without choosing it, since it is the default there.
  void suggest_tuned_collectors() {
    std::vector<std::string> ways;
    for (const CollectorEntry& entry : collectors_) {
      if (std::ranges::count(owners_, entry.name) == 0) continue;
      const bool has_flag = !entry.chosen_by.empty();
      ways.push_back(has_flag ? entry.chosen_by.front() : "--collector=" + entry.name);
    }
    if (ways.empty()) return;
    settings.warnings.push_back(fmt::format(
        "no flag chooses a collector, so {} runs; to run the one that the flags tune, add {}",
        settings.collector, fmt::join(ways, " or ")));
  }

 private:
  std::string why_out_of_scope(const Scope& scope) const {
    if (scope.group && ignores(settings, *scope.group)) return settings.collector + " ignores it";
    return std::string(scope.why_not != nullptr ? scope.why_not(settings) : "");
  }

  // The chosen collector's own flags come first, then the common ones, then other collectors'.
  void apply(const std::string& word, Files files) {
    const Spelling parts = take_apart(word);
    if (parts.xx && (apply_own(parts) || accept_choosing(parts))) return;
    const Flag* flag = find_flag(parts.xx || word.starts_with("--") ? parts.name : word);
    if (flag == nullptr || flag->is_xx() != parts.xx) {
      if (!accept_anothers(word, parts) && !accept_foreign(word, parts)) unknown_.push_back(word);
      return;
    }
    std::string_view value = std::string_view(word).substr(flag->name.size());
    if (word.starts_with("--")) value = parts.value.value_or("");
    if (parts.xx) value = xx_value(parts, flag->form == Form::toggle);
    apply_value(*flag, value, settings);
    if (files == Files::forbidden && (flag->form == Form::path || drop_file_logs())) {
      throw BadInput("a scenario has no access to files; give this flag on the command line");
    }
    settings.given_flags.emplace(flag->name);
    applied_.emplace_back(word, flag);
  }

  bool apply_own(const Spelling& parts) {
    const auto* flag = settings.entry != nullptr ? own_flag(*settings.entry, parts.name) : nullptr;
    if (flag == nullptr) return false;
    settings.collector_flags[std::string(flag->name)] =
        read_value(*flag, xx_value(parts, is_toggle(*flag)));
    settings.given_flags.emplace(flag->name);
    return true;
  }

  bool accept_choosing(const Spelling& parts) const {
    if (!is_choosing_toggle(collectors_, parts.name)) return false;
    xx_value(parts, true);
    return true;
  }

  // Its value must suit one of the collectors that have the flag.
  bool accept_anothers(const std::string& word, const Spelling& parts) {
    std::vector<std::string_view> owners;
    std::string refusal;
    for (const CollectorEntry& entry : collectors_) {
      const CollectorFlag* flag = parts.xx ? own_flag(entry, parts.name) : nullptr;
      if (flag == nullptr) continue;
      try {
        read_value(*flag, xx_value(parts, is_toggle(*flag)));
        owners.push_back(entry.name);
      } catch (const BadInput& error) {
        refusal = error.what();
      }
    }
    if (owners.empty() && !refusal.empty()) throw BadInput(refusal);
    if (owners.empty()) return false;
    settings.ineffective.push_back({word, fmt::format("it tunes {}", fmt::join(owners, ", "))});
    note_owners(owners);
    return true;
  }

  // Keeps those that have this flag and the earlier ones, or if there are none, those with either.
  void note_owners(const std::vector<std::string_view>& owners) {
    const auto lacks_it = [&](std::string_view name) {
      return std::ranges::count(owners, name) == 0;
    };
    if (std::ranges::all_of(owners_, lacks_it)) {
      owners_.insert(owners_.end(), owners.begin(), owners.end());
    } else {
      std::erase_if(owners_, lacks_it);
    }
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
      throw BadInput(why_refused(missing));
    }
    for (const ForeignGroup& group : foreign_groups()) {
      const bool toggle = holds(group.toggles, parts.name);
      // A few take their value behind a colon: -XX:StartFlightRecording:filename=x.jfr.
      const std::string_view stem = parts.name.substr(0, parts.name.find(':'));
      if (!toggle && !holds(group.valued, stem)) continue;
      if (stem == parts.name) xx_value(parts, toggle);
      return group.why;
    }
    return "";
  }

  Collectors collectors_;
  std::vector<std::pair<std::string, const Flag*>> applied_;
  std::vector<std::string> unknown_;
  std::vector<std::string_view> owners_;  // of the flags that are other collectors'
};

std::vector<IneffectiveFlag> without_repeats(std::vector<IneffectiveFlag> flags) {
  std::set<std::string> seen;
  std::erase_if(flags, [&](const IneffectiveFlag& f) { return !seen.insert(f.flag).second; });
  return flags;
}

enum class UnknownFlags : std::uint8_t { refuse, defer };

ParsedFlags parse(Collectors collectors, const std::vector<std::string>& arguments,
                  const FlagDefaults& defaults, UnknownFlags unknown_flags) {
  std::vector<std::string> errors;
  std::vector<std::string> words = single_flags(defaults.flags, Files::forbidden, errors);
  const std::vector<std::string> given = single_flags(arguments, Files::allowed, errors);

  // The collector comes first, since it says what the other flags mean.
  Choice choice(collectors, given);
  choice.fall_back_on(Choice(collectors, words));
  Options options;
  options.collector = choice.collector(errors);
  FlagReader reader(collectors, std::move(options));
  Settings& settings = reader.settings;
  settings.errors = std::move(errors);

  reader.read(words, Files::forbidden);
  const HeapRequest earlier = std::exchange<HeapRequest>(settings, {});
  reader.read(given, Files::allowed);
  fall_back_on(earlier, settings);
  words.insert(words.end(), given.begin(), given.end());

  if (settings.entry == nullptr) {
    std::ranges::copy_if(words, std::back_inserter(settings.deferred_flags.emplace()),
                         [](const std::string& word) { return take_apart(word).xx; });
    if (unknown_flags == UnknownFlags::defer) reader.forgive_unknown_xx_flags();
  }
  reader.judge_unknown_flags();
  resolve(settings, defaults);
  throw_errors(settings.errors);
  reader.note_flags_out_of_scope();
  choice.note_overruled(settings.ineffective);
  if (!choice.is_made()) reader.suggest_tuned_collectors();

  return {.options = static_cast<const Options&>(settings),
          .flags = as_arguments(std::move(words)),
          .warnings = settings.warnings,
          .ineffective = without_repeats(settings.ineffective),
          .collector_chosen = choice.is_made(),
          .heap_sized = sizes_heap(settings)};
}

}  // namespace

ParsedFlags parse(Collectors collectors, const std::vector<std::string>& arguments,
                  const FlagDefaults& defaults) {
  return parse(collectors, arguments, defaults, UnknownFlags::refuse);
}

Options parse_deferring(Collectors collectors, std::string_view flags) {
  return parse(collectors, {std::string(flags)}, {}, UnknownFlags::defer).options;
}

void read_deferred_flags(Collectors collectors, Options& options) {
  if (!options.deferred_flags) return;
  FlagReader reader(collectors, options);
  Settings& settings = reader.settings;
  reader.read(*options.deferred_flags, Files::allowed);
  reader.judge_unknown_flags();

  // The common flags were applied before, and the caller may have changed them since.
  options.deferred_flags.reset();
  options.collector_flags.merge(settings.collector_flags);
  options.given_flags.merge(settings.given_flags);
  static_cast<Options&>(settings) = options;
  complete(settings);
  throw_errors(settings.errors);
  options = static_cast<const Options&>(settings);
}

void check_entry(Collectors others, const CollectorEntry& entry) {
  const auto refuse = [&entry](std::string_view flag, std::string_view why) {
    throw BadInput(fmt::format("the flag '{}' of collector '{}' {}", flag, entry.name, why));
  };
  for (const CollectorFlag& flag : entry.flags) {
    if (flag.name.empty() || flag.name.find_first_of("-+:= ") != std::string_view::npos) {
      refuse(flag.name, "must be a bare name, without -XX:");
    }
    if (own_flag(entry, flag.name) != &flag) refuse(flag.name, "is listed twice");
    if (flag.min > flag.max) refuse(flag.name, "has an empty range");
  }
  for (const std::string& flags : entry.chosen_by) {
    const std::vector<std::string> words = split_words(flags);
    const auto has_sign = [](const std::string& word) { return !take_apart(word).sign.empty(); };
    if (words.empty() || !std::ranges::all_of(words, has_sign)) {
      refuse(flags, "must be written as -XX:+Name or -XX:-Name");
    }
    for (const CollectorEntry& other : others) {
      if (holds(other.chosen_by, flags)) refuse(flags, "chooses " + other.name + " already");
    }
  }
}

}  // namespace flags

bool chooses_collector(Collectors collectors, std::string_view flag) {
  using namespace flags;
  const Spelling parts = take_apart(flag);
  if (!parts.xx) return parts.name == "--collector";
  const auto missing = missing_collectors();
  return is_choosing_toggle(collectors, parts.name) ||
         std::ranges::find(missing, parts.name, &MissingCollector::flag) != missing.end();
}

std::string describe(const std::vector<IneffectiveFlag>& flags) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const IneffectiveFlag& flag : flags) by_reason[flag.why].push_back(flag.flag);
  std::vector<std::string> groups;
  groups.reserve(by_reason.size());
  for (const auto& [why, names] : by_reason) {
    groups.push_back(fmt::format("{} ({})", fmt::join(names, " "), why));
  }
  return groups.empty() ? "" : fmt::format("without effect: {}", fmt::join(groups, "; "));
}

}  // namespace gclab
