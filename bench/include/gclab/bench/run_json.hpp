// A run as a stored result. docs/result-format.md describes the file.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include <gclab/bench/run.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {

inline constexpr int result_format = 1;

// Bytes that are not UTF-8 become U+FFFD.
void write_json(std::ostream& out, const Run& run);

// Well-formed JSON that is something other than a run.
struct NotAResult : BadInput {
  using BadInput::BadInput;
};

// Throws NotAResult, or BadInput, naming `source`, for a damaged result or one of a newer format.
Run read_run(std::istream& json, const std::string& source);
Run parse_run(std::string_view json, const std::string& source);

// Likewise, but with a digest in place of the pauses, which takes a small part of the memory.
Run read_digest(std::istream& json, const std::string& source);
Run parse_digest(std::string_view json, const std::string& source);

}  // namespace gclab
