// The -XX flags that a collector brings. Declare each in one line, list it in the CollectorEntry,
// and read it with Options::get():
//
//   constexpr SizeFlag line_size{"ImmixLineSize", 256, {64, 1 * KB, power_of_two}, "A line"};
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gclab {

// A flag of any type. A double holds every whole number up to 2^53 exactly, which is enough.
// The texts are not copied, so they are literals.
struct CollectorFlag {
  enum class Type : std::uint8_t { toggle, number, size, fraction };

  Type type;
  std::string_view name;  // without "-XX:"
  double default_value;   // outside the range, it is listed as the collector's choice
  double min;
  double max;
  bool power_of_two;
  std::string_view meaning;
};

inline constexpr bool power_of_two = true;

template <class T>
struct FlagRange {
  T min;
  T max;
  bool power_of_two = false;
};

// -XX:Name=VALUE
template <class T, CollectorFlag::Type Kind>
struct ValueFlag : CollectorFlag {
  using Value = T;

  constexpr ValueFlag(std::string_view flag_name, T initial, FlagRange<T> range,
                      std::string_view text)
      : CollectorFlag{Kind,
                      flag_name,
                      static_cast<double>(initial),
                      static_cast<double>(range.min),
                      static_cast<double>(range.max),
                      range.power_of_two,
                      text} {}
};

using NumberFlag = ValueFlag<int, CollectorFlag::Type::number>;
using SizeFlag = ValueFlag<std::size_t, CollectorFlag::Type::size>;
using FractionFlag = ValueFlag<double, CollectorFlag::Type::fraction>;

// -XX:+Name or -XX:-Name
struct ToggleFlag : CollectorFlag {
  using Value = bool;

  constexpr ToggleFlag(std::string_view flag_name, bool initial, std::string_view text)
      : CollectorFlag{Type::toggle, flag_name, initial ? 1.0 : 0.0, 0, 1, false, text} {}
};

}  // namespace gclab
