#include "options/value.hpp"

#include <bit>
#include <charconv>
#include <limits>
#include <type_traits>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

std::optional<std::size_t> parse_size(std::string_view text) {
  std::size_t number = 0;
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, hexadecimal ? 16 : 10);
  if (error != std::errc{}) return std::nullopt;
  const std::string_view suffix = text.substr(static_cast<std::size_t>(end - text.data()));
  if (suffix.empty()) return number;
  const std::size_t index = std::string_view("kKmMgGtT").find(suffix.front());
  if (suffix.size() > 1 || index == std::string_view::npos) return std::nullopt;
  const std::size_t shift = 10 * (index / 2 + 1);
  if (number > std::numeric_limits<std::size_t>::max() >> shift) return std::nullopt;
  return number << shift;
}

namespace flags {
namespace {

std::size_t read_number(const Flag& flag, std::string_view text) {
  const std::optional<std::size_t> number = parse_size(text);
  if (!number && flag.form == Form::size) {
    throw BadInput(
        "a size is a whole number with at most one of the suffixes k, m, g and t, as in 1536m, "
        "and under 2^64");
  }
  if (!number || *number < flag.range.min || *number > flag.range.max) {
    const std::string range = spell_range(flag);
    const char* noun = flag.form == Form::size ? "a size" : "a whole number";
    throw BadInput(fmt::format("the value must be {}{}{}", noun, range.empty() ? "" : ", ", range));
  }
  return *number;
}

std::optional<double> parse_fraction(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> parse_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::optional<std::size_t> number = parse_size(text.substr(negative ? 1 : 0));
  if (!number) return std::nullopt;
  return static_cast<double>(*number) * (negative ? -1 : 1);
}

double read_percentage(std::string_view text) {
  const std::optional<double> number = parse_fraction(text);
  if (number && *number >= 0 && *number <= 100) return *number;
  throw BadInput("the value must be a number from 0 to 100, as in 62.5");
}

Value read_value(const Flag& flag, std::string_view text) {
  switch (flag.form) {
    case Form::toggle:
      return {.text = text, .number = text == "+" ? 1U : 0U};
    case Form::number:
    case Form::size:
      return {.text = text, .number = read_number(flag, text)};
    case Form::percentage:
      return {.text = text, .fraction = read_percentage(text)};
    case Form::name:
    case Form::path:
      if (text.empty()) throw BadInput("the value is missing");
      break;
    case Form::bare:
      if (!text.empty()) throw BadInput("this flag takes no value");
      break;
    case Form::text:
      break;
  }
  return {.text = text};
}

template <class T>
void store(T& field, const Value& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    field = value.text;
  } else if constexpr (std::is_same_v<T, double>) {
    field = value.fraction;
  } else if constexpr (std::is_integral_v<T>) {
    field = static_cast<T>(value.number);
  } else {
    store(field.emplace(), value);
  }
}

}  // namespace

void apply_value(const Flag& flag, std::string_view text, Settings& settings) {
  const Value value = read_value(flag, text);
  std::visit(
      [&](auto target) {
        if constexpr (std::is_same_v<decltype(target), Action>) {
          target(settings, value);
        } else {
          store(settings.*target, value);
        }
      },
      flag.target);
}

double read_value(const CollectorFlag& flag, std::string_view text) {
  using Type = CollectorFlag::Type;
  if (flag.type == Type::toggle) return text == "+" ? 1 : 0;
  const bool fraction = flag.type == Type::fraction;
  if (const std::optional<double> value = fraction ? parse_fraction(text) : parse_signed(text)) {
    const bool in_range = *value >= flag.min && *value <= flag.max && *value < 0x1p63;
    if (in_range && (!flag.power_of_two || std::has_single_bit(static_cast<std::size_t>(*value)))) {
      return *value;
    }
  }
  const char* noun = flag.type == Type::size ? "a size" : "a whole number";
  throw BadInput(
      fmt::format("the value must be {}, {}", fraction ? "a number" : noun, spell_range(flag)));
}

std::string spell_value(const CollectorFlag& flag, double value) {
  using Type = CollectorFlag::Type;
  if (flag.type == Type::toggle) return value != 0 ? "on" : "off";
  if (flag.type != Type::size || value >= 0x1p63) return fmt::format("{}", value);
  return spell_number(Form::size, static_cast<std::size_t>(value));
}

std::string spell_range(const CollectorFlag& flag) {
  if (flag.type == CollectorFlag::Type::toggle) return "";
  return fmt::format("{} to {}{}", spell_value(flag, flag.min), spell_value(flag, flag.max),
                     flag.power_of_two ? ", a power of two" : "");
}

std::string spell_number(Form form, std::size_t number) {
  if (form == Form::size && number != 0) {
    if (number % GB == 0) return fmt::format("{}g", number / GB);
    if (number % MB == 0) return fmt::format("{}m", number / MB);
    if (number % KB == 0) return fmt::format("{}k", number / KB);
  }
  return std::to_string(number);
}

std::string spell_range(const Flag& flag) {
  const std::string min = spell_number(flag.form, flag.range.min);
  if (flag.range.max != Range{}.max) {
    return fmt::format("{} to {}", min, spell_number(flag.form, flag.range.max));
  }
  return flag.range.min == 0 ? "" : "at least " + min;
}

}  // namespace flags
}  // namespace gclab
