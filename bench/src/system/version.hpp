// Which gclab this is.
#pragma once

#include <string>

namespace gclab {

std::string version();            // "0.1.0"
std::string build_description();  // "Release, GNU 12.2.0, AVX2"

}  // namespace gclab
