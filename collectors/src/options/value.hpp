// Reading a flag's value, and storing it where the table says.
#pragma once

#include <string>
#include <string_view>

#include "options/table.hpp"

namespace gclab::flags {

// A toggle's `text` is "+" or "-". Throws BadInput with a clause on what is wrong.
void apply_value(const Flag& flag, std::string_view text, Settings& settings);

// Likewise for a collector's own flag. A toggle is 0 or 1.
double read_value(const CollectorFlag& flag, std::string_view text);

// As it would be typed: "512k" for a size.
std::string spell_number(Form form, std::size_t number);

// "0 to 15", "at least 1m", or "" where any value will do.
std::string spell_range(const Flag& flag);

std::string spell_value(const CollectorFlag& flag, double value);
std::string spell_range(const CollectorFlag& flag);

}  // namespace gclab::flags
