#pragma once

#include <string>
#include <vector>

namespace gclab {

// The words as one command for a POSIX shell, which will take each of them literally.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace gclab
