#include "options/choice.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "options/table.hpp"
#include "options/words.hpp"

namespace gclab::flags {

bool is_choosing_toggle(Collectors collectors, std::string_view name) {
  for (const CollectorEntry& entry : collectors) {
    for (const std::string& flags : entry.chosen_by) {
      for (const std::string& flag : split_words(flags)) {
        if (take_apart(flag).name == name) return true;
      }
    }
  }
  return false;
}

Choice::Choice(Collectors collectors, const std::vector<std::string>& words)
    : collectors_(collectors) {
  for (const std::string& word : words) {
    const Spelling parts = take_apart(word);
    if (!parts.xx && parts.name == "--collector" && !parts.value.value_or("").empty()) {
      named_ = parts.value;
    } else if (!parts.sign.empty() && is_choosing_toggle(collectors, parts.name)) {
      toggles_[std::string(parts.name)] = word;
    }
  }
}

void Choice::fall_back_on(const Choice& earlier) {
  if (named_ || std::ranges::any_of(matches(), &Match::turns_on)) return;
  named_ = earlier.named_;
  toggles_.insert(earlier.toggles_.begin(), earlier.toggles_.end());
}

bool Choice::Match::turns_on() const {
  return std::ranges::any_of(flags, [](const auto& flag) { return flag.starts_with("-XX:+"); });
}

// The elements of `chosen_by` that hold, less those that are part of a longer one. Turning a
// collector on counts for more than turning another off, so those matches come first.
std::vector<Choice::Match> Choice::matches() const {
  const auto is_given = [this](const std::string& flag) {
    const auto last = toggles_.find(std::string(take_apart(flag).name));
    return last != toggles_.end() && last->second == flag;
  };
  std::vector<Match> all;
  for (const CollectorEntry& entry : collectors_) {
    for (const std::string& text : entry.chosen_by) {
      std::vector<std::string> flags = split_words(text);
      std::ranges::sort(flags);
      if (std::ranges::all_of(flags, is_given)) all.push_back({&entry, std::move(flags)});
    }
  }
  std::vector<Match> longest;
  for (const bool on : {true, false}) {
    for (const Match& match : all) {
      const auto contains_it = [&match](const Match& other) {
        return other.flags != match.flags && std::ranges::includes(other.flags, match.flags);
      };
      if (match.turns_on() == on && std::ranges::none_of(all, contains_it)) {
        longest.push_back(match);
      }
    }
  }
  return longest;
}

std::optional<std::string> Choice::by_toggles() const {
  const std::vector<Match> found = matches();
  return found.empty() ? std::nullopt : std::optional(found.front().entry->name);
}

std::string Choice::collector(std::vector<std::string>& errors) const {
  const std::vector<Match> found = matches();
  const auto rival = std::ranges::find_if(found, [&found](const Match& match) {
    return match.turns_on() && match.entry != found.front().entry;
  });
  if (rival != found.end()) {
    errors.push_back(fmt::format("{} and {} choose conflicting collectors; keep one",
                                 fmt::join(found.front().flags, " "),
                                 fmt::join(rival->flags, " ")));
  }
  // A toggle that only goes with another may, by itself, ask for a collector that is not here.
  for (const MissingCollector& missing : missing_collectors()) {
    const std::string flag = fmt::format("-XX:+{}", missing.flag);
    const auto given = toggles_.find(std::string(missing.flag));
    const auto has_it = [&flag](const Match& match) { return holds(match.flags, flag); };
    if (given != toggles_.end() && given->second == flag && !named_ &&
        std::ranges::none_of(found, has_it)) {
      errors.push_back(fmt::format("{}: {}", flag, why_refused(missing)));
    }
  }
  return named_.value_or(by_toggles().value_or(Options{}.collector));
}

void Choice::note_overruled(std::vector<IneffectiveFlag>& ineffective) const {
  const std::optional<std::string> chosen = by_toggles();
  if (chosen && named_.value_or(*chosen) == *chosen) return;
  for (const auto& [name, word] : toggles_) {
    ineffective.push_back({word, named_ ? "--collector decides" : "it chooses no collector"});
  }
}

}  // namespace gclab::flags
