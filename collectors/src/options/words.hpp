#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "options/quoting.hpp"
#include "options/table.hpp"

namespace gclab::flags {

// A scenario has no access to files, and must not gain any through its flags.
enum class Files : std::uint8_t { allowed, forbidden };

// "-XX:+Name", "-XX:Name=value", "--name=value" or "-Xname", taken apart.
struct Spelling {
  bool xx = false;
  std::string_view sign;
  std::string_view name;
  std::optional<std::string_view> value;
};

Spelling take_apart(std::string_view word);

// Whether the word opens with a flag of the JVM's; or with that or one of gclab's --flags.
bool is_plain_jvm_flag(std::string_view word);
bool starts_flag(std::string_view word);

// One flag to an element. An @file that is not read stays in the list, or adds to `errors`.
std::vector<std::string> single_flags(const std::vector<std::string>& arguments, Files files,
                                      std::vector<std::string>& errors,
                                      std::vector<std::string>* files_read = nullptr);

// The flags, each on one line, and in quotes where single_flags() would otherwise split one again.
Words as_arguments(Words flags);

// The group of a foreign flag that is not an -XX flag, or null.
const ForeignGroup* find_launcher_flag(std::string_view word);

inline constexpr std::size_t max_errors_shown = 50;

// Throws BadInput with one error to a line, if there are any.
void throw_errors(const std::vector<std::string>& errors);

template <class Text>
bool holds(const std::vector<Text>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace gclab::flags
