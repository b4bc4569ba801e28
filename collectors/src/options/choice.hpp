// Which collector the flags choose.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/options/flags.hpp>

namespace gclab::flags {

// What --collector and the entries' -XX:+Use...GC flags say.
class Choice {
 public:
  Choice(Collectors collectors, const std::vector<std::string>& words);

  // Lets what `earlier` says stand, unless these flags choose a collector outright.
  void fall_back_on(const Choice& earlier);

  // Adds to `errors` if the flags conflict.
  std::string collector(std::vector<std::string>& errors) const;

  void note_overruled(std::vector<IneffectiveFlag>& ineffective) const;

  bool is_made() const { return named_ || by_toggles(); }

 private:
  struct Match {
    const CollectorEntry* entry;
    std::vector<std::string> flags;  // sorted
    bool turns_on() const;
  };

  std::vector<Match> matches() const;
  std::optional<std::string> by_toggles() const;  // whatever --collector says

  Collectors collectors_;
  std::optional<std::string> named_;
  std::map<std::string, std::string> toggles_;  // the last word for each name
};

// Whether an entry is chosen by the toggle of this name: "UseG1GC".
bool is_choosing_toggle(Collectors collectors, std::string_view name);

}  // namespace gclab::flags
