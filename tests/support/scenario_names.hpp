#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace gclab {

// Of a folder's Lua files, without the extension, in order.
inline std::vector<std::string> scenario_names(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".lua") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace gclab
