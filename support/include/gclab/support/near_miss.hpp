// What a user who mistyped a name may have meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

// The name that is fewest edits away from `typed`, ignoring case, if any is near.
std::optional<std::string> near_miss(std::string_view typed, const std::vector<std::string>& names);

}  // namespace gclab
