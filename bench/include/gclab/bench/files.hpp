// Reading and writing whole files.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace gclab {

// Makes the file hold what `write` produces, or leaves it as it was and throws. "-" is standard
// output. A device, a pipe or an open descriptor such as /dev/stdout is written in place.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

// Throws BadInput if write_file() is bound to fail. Call it before work that takes long.
void check_writable(const std::string& path);

// check_writable() for each output that is not empty. Also throws BadInput if two are one file, or
// if one would replace an input. Returns whether any of them is standard output.
bool check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

// Whether the path is "-" or another name of standard output.
bool is_standard_output(const std::string& path);

// Throws BadInput if the file cannot be read.
std::string read_file(const std::string& path);

}  // namespace gclab
