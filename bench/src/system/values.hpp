// The values of options. Each function throws BadInput, saying what it expected.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

// An integer, with at most one of the JVM's suffixes k, m, g and t (powers of 1024).
std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max);

// The reverse, for a size: "256m".
std::string size_as_flag(std::size_t bytes);

double parse_real(std::string_view text, double min, double max);

// The items of "a,b,c", of which none may be empty.
std::vector<std::string> parse_list(std::string_view text);

}  // namespace gclab
