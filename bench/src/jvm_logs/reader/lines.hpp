// Turns a log's bytes into the lines that the JVM wrote, whatever was done to them on the way.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "jvm_logs/reader/unpack.hpp"

namespace gclab::gc_log {

// Gives `read` each line, without surrounding blanks, colours, zero bytes or the JSON that a log
// collector wrapped it in. Stops and returns false at a line of more than 1 MB.
bool for_each_line(const Blocks& blocks, const std::function<void(std::string_view)>& read);

// Whether the text begins with a line of such JSON.
bool is_json_lines(std::string_view text);

}  // namespace gclab::gc_log
