// Thins a stored result's text before it is parsed. Four fifths of it are the phases, workers and
// other details of its pauses, and passing over them is many times faster than parsing them.
#pragma once

#include <string>
#include <string_view>

namespace gclab {

// The JSON without the members of its pauses that no Digest depends on. Nothing is validated.
std::string without_pause_details(std::string_view json);

}  // namespace gclab
