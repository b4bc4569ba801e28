// From the words of a command line to the command that they name.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace gclab {

// Hands `words` to the syntax that they name, and returns its index. Returns nothing
// if they asked for help or the version, which it has then printed. Throws BadInput.
std::optional<std::size_t> parse_command_line(const std::vector<Syntax>& commands,
                                              std::vector<std::string> words);

}  // namespace gclab
