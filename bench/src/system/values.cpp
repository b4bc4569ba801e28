#include "system/values.hpp"

#include <cctype>
#include <charconv>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

// What a suffix multiplies by, or 0 if it is no suffix.
std::int64_t suffix_scale(std::string_view suffix) {
  if (suffix.empty()) return 1;
  const auto letter = static_cast<char>(std::tolower(static_cast<unsigned char>(suffix[0])));
  const std::size_t rank = std::string_view("kmgt").find(letter);
  if (suffix.size() > 1 || rank == std::string_view::npos) return 0;
  return std::int64_t{1} << (10 * (rank + 1));
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  std::int64_t number = 0;
  const auto [suffix, error] = std::from_chars(text.begin(), text.end(), number);
  const std::int64_t scale = suffix_scale({suffix, text.end()});
  if (error == std::errc::invalid_argument || scale == 0) {
    throw BadInput(fmt::format("'{}' is not a whole number such as 1000 or 64k", text));
  }
  if (error != std::errc{} || __builtin_mul_overflow(number, scale, &number) || number < min ||
      number > max) {
    throw BadInput(fmt::format("{} is out of range; give {} to {}", text, min, max));
  }
  return number;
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
  std::vector<std::string> items(1);
  for (const char letter : text) {
    if (letter == ',') {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  for (const std::string& item : items) {
    if (item.empty()) throw BadInput(fmt::format("the list '{}' has an empty item", text));
  }
  return items;
}

}  // namespace gclab
