// The table of flags, from which they are parsed, checked and documented.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "options/settings.hpp"

namespace gclab::flags {

// How a value is written. A toggle is -XX:+Name or -XX:-Name; a bare flag has no value.
enum class Form : std::uint8_t { toggle, bare, number, size, percentage, name, path, text };

// A value, read as the flag's form says and within its range. Toggles are 0 or 1.
struct Value {
  std::string_view text;
  std::size_t number = 0;
  double fraction = 0;
};

// For a flag that does more than set a field. May throw BadInput with a clause on what is wrong.
using Action = void (*)(Settings&, const Value&);

template <class... T>
using FieldOrAction = std::variant<T Settings::*..., std::optional<T> Settings::*..., Action>;
using Target = FieldOrAction<bool, unsigned, std::size_t, double, std::string>;

struct Range {
  std::size_t min = 0;
  std::size_t max = std::numeric_limits<std::size_t>::max();
};

// When a flag has an effect.
struct Scope {
  std::optional<FlagGroup> group = {};  // that the collector must heed
  // Why the flag has no effect even so, or "" if it has one.
  std::string_view (*why_not)(const Settings&) = nullptr;
};

struct Flag {
  std::string_view name;  // "NewRatio" for an -XX flag, and otherwise in full: "-Xmx", "--verify"
  Form form;
  Target target;
  Range range;
  Scope scope;
  std::string_view default_value;  // empty if the target's own initial value says it
  std::string_view meaning;

  bool is_xx() const { return !name.starts_with('-'); }
};

struct Section {
  std::string_view title;
  std::vector<Flag> flags;
};

std::span<const Section> table();

// Flags of the JVM that gclab knows only by name.
struct ForeignGroup {
  std::string_view why;
  std::vector<std::string_view> toggles;    // -XX:+Name
  std::vector<std::string_view> valued;     // -XX:Name=value
  std::vector<std::string_view> words;      // exactly so
  std::vector<std::string_view> prefixes;   // followed by anything
  std::vector<std::string_view> with_next;  // followed by =value, or by a word that is the value
};

std::span<const ForeignGroup> foreign_groups();

struct MissingCollector {
  std::string_view flag;
  std::string_view name;
};

std::span<const MissingCollector> missing_collectors();
std::string why_refused(const MissingCollector& missing);

// The row for "NewRatio" or "--barrier", or for a word such as "-Xmx20m". Null if there is none.
const Flag* find_flag(std::string_view name);

// Applies what follows "-Xlog".
void apply_xlog(Settings& settings, const Value& value);

}  // namespace gclab::flags
