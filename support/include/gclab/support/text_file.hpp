// Reading the small files that people write by hand.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gclab {

// The file's text, without a byte-order mark. Throws BadInput, calling the file a `kind`, if it
// cannot be read, is longer than `max_bytes`, or is not text.
std::string read_text_file(const std::string& path, std::string_view kind, std::size_t max_bytes);

}  // namespace gclab
