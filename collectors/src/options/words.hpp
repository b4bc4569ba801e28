#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "options/table.hpp"

namespace gclab::flags {

// A scenario has no access to files, and must not gain any through its flags.
enum class Files : std::uint8_t { allowed, forbidden };

// One flag to an element. An @file that is not read stays in the list, or adds to `errors`.
std::vector<std::string> single_flags(const std::vector<std::string>& arguments, Files files,
                                      std::vector<std::string>& errors);

// The group of a foreign flag that is not an -XX flag, or null.
const ForeignGroup* find_launcher_flag(std::string_view word);

inline constexpr std::size_t max_errors_shown = 50;

// Throws BadInput with one error to a line, if there are any.
void throw_errors(const std::vector<std::string>& errors);

inline bool holds(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace gclab::flags
