#include "jvm_logs/reader/cursor.hpp"

#include <array>
#include <charconv>
#include <chrono>

#include <gclab/heap/units.hpp>

namespace gclab::gc_log {
namespace {

// No heap is this large, and sums of such sizes cannot overflow.
constexpr double largest_logged_size = 1e15;

std::size_t bytes_in_unit(char unit) {
  switch (unit) {
    case 'B':
      return 1;
    case 'k':
    case 'K':
      return KB;
    case 'M':
      return MB;
    case 'G':
      return GB;
    default:
      return 0;
  }
}

}  // namespace

std::optional<std::uint64_t> Cursor::address() {
  return attempt([this]() -> std::optional<std::uint64_t> {
    if (!skip("0x")) return std::nullopt;
    std::uint64_t value = 0;
    const auto result = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16);
    advance(static_cast<std::size_t>(result.ptr - rest_.data()));
    return result.ec == std::errc{} ? std::optional{value} : std::nullopt;
  });
}

// The three that most lines meet are flattened, as GCC runs out of its budget for inlining here.
[[gnu::flatten]] std::optional<double> Cursor::decimal(double scale) {
  const auto whole = integer();
  if (!whole) return std::nullopt;
  // One division at the end, so that 0.0082230 s is exactly the double nearest to 8.223 ms.
  auto digits = static_cast<double>(*whole);
  double divisor = 1;
  if (rest_.size() > 1 && (rest_[0] == '.' || rest_[0] == ',') && is_digit(rest_[1])) {
    for (advance(); is_digit(peek()); advance()) {
      if (divisor > 1e12) continue;
      digits = digits * 10 + (peek() - '0');
      divisor *= 10;
    }
  }
  return digits * scale / divisor;
}

[[gnu::flatten]] std::optional<double> Cursor::date_as_ms() {
  return attempt([this]() -> std::optional<double> {
    std::array<unsigned, 5> field{};
    constexpr std::string_view separators = "--T::";
    for (std::size_t i = 0; i < field.size(); ++i) {
      const auto value = integer();
      if (!value || *value > 9999 || !skip(separators.substr(i, 1))) return std::nullopt;
      field[i] = static_cast<unsigned>(*value);
    }
    const auto within_minute_ms = seconds_as_ms();
    const bool east = skip("+");
    const auto zone = east || skip("-") ? integer() : std::nullopt;
    const std::chrono::year_month_day date{std::chrono::year{static_cast<int>(field[0])},
                                           std::chrono::month{field[1]},
                                           std::chrono::day{field[2]}};
    if (!within_minute_ms || !zone || *zone > 2400 || !date.ok()) return std::nullopt;
    const auto days = static_cast<double>(std::chrono::sys_days{date}.time_since_epoch().count());
    const std::uint64_t zone_minutes = *zone / 100 * 60 + *zone % 100;
    const double minutes = (days * 24 + field[3]) * 60 + field[4] +
                           (east ? -1.0 : 1.0) * static_cast<double>(zone_minutes);
    return minutes * 60'000 + *within_minute_ms;
  });
}

std::optional<std::size_t> Cursor::size() {
  return attempt([this]() -> std::optional<std::size_t> {
    const auto count = decimal();
    const double bytes = count.value_or(0) * static_cast<double>(bytes_in_unit(peek()));
    if (!count || bytes_in_unit(peek()) == 0 || bytes > largest_logged_size) return std::nullopt;
    advance();
    return static_cast<std::size_t>(bytes);
  });
}

std::optional<std::size_t> Cursor::capacity() {
  return attempt([this] {
    const auto bytes = skip("(") ? size() : std::nullopt;
    return bytes && skip(")") ? bytes : std::nullopt;
  });
}

[[gnu::flatten]] std::optional<Change> Cursor::change() {
  return attempt([&]() -> std::optional<Change> {
    const auto before = size();
    if (!before) return std::nullopt;
    const auto capacity_before = capacity();
    const auto after = skip_arrow() ? level() : std::nullopt;
    if (!after) return std::nullopt;
    return Change{*before, after->after, capacity_before.value_or(after->capacity_after),
                  after->capacity_after};
  });
}

std::optional<Change> Cursor::level() {
  return attempt([&]() -> std::optional<Change> {
    const auto used = size();
    const auto total = used ? capacity() : std::nullopt;
    return total ? std::optional{Change{*used, *used, *total, *total}} : std::nullopt;
  });
}

std::string_view Cursor::words() {
  constexpr std::size_t longest = 80;
  const std::string_view text = rest_.substr(0, longest);
  const auto* end =
      std::ranges::find_if(text, [](char c) { return !is_letter(c) && c != ' ' && c != '-'; });
  const std::string_view taken(text.begin(), end);
  advance(taken.size());
  return trim(taken);
}

std::optional<std::string_view> Cursor::parenthesised() {
  constexpr std::size_t longest = 100;
  if (peek() != '(') return std::nullopt;
  int depth = 0;
  for (std::size_t i = 0; i < std::min(rest_.size(), longest); ++i) {
    if (rest_[i] == '(') ++depth;
    if (rest_[i] == ')' && --depth == 0) {
      const std::string_view inside = rest_.substr(1, i - 1);
      advance(i + 1);
      return inside;
    }
  }
  return std::nullopt;
}

}  // namespace gclab::gc_log
