#include "system/values.hpp"

#include <charconv>
#include <sstream>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  const bool is_negative = text.starts_with('-');
  const std::optional<std::size_t> magnitude = parse_size(text.substr(is_negative ? 1 : 0));
  std::int64_t number = 0;
  if (magnitude && !__builtin_mul_overflow(*magnitude, is_negative ? -1 : 1, &number) &&
      number >= min && number <= max) {
    return number;
  }
  if (!magnitude && text.find_first_not_of("0123456789") != std::string_view::npos) {
    throw BadInput(fmt::format("'{}' is not a whole number such as 1000 or 64k", text));
  }
  throw BadInput(fmt::format("'{}' is out of range; give {} to {}", text, min, max));
}

std::string size_as_flag(std::size_t bytes) {
  return bytes % MB == 0 ? fmt::format("{}m", bytes / MB) : std::to_string(bytes);
}

double parse_real(std::string_view text, double min, double max) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc{} && end == text.end() && number >= min && number <= max) return number;
  throw BadInput(fmt::format("'{}' is not a number from {} to {}", text, min, max));
}

std::vector<std::string> parse_list(std::string_view text) {
  if (text.empty()) throw BadInput("the list is empty");
  std::vector<std::string> items;
  std::istringstream list(std::string(text) + ',');
  for (std::string item; std::getline(list, item, ',');) {
    if (item.empty()) throw BadInput(fmt::format("the list '{}' has an empty item", text));
    items.push_back(item);
  }
  return items;
}

}  // namespace gclab
