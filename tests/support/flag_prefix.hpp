#pragma once

#include <string>

#include "options/table.hpp"

namespace gclab {

// All of a flag but its value: "-XX:NewRatio=", "--barrier=", "-Xmx". Not for a toggle.
inline std::string flag_prefix(const flags::Flag& flag) {
  const std::string name(flag.name);
  if (flag.is_xx()) return "-XX:" + name + "=";
  return name.starts_with("--") && flag.form != flags::Form::bare ? name + "=" : name;
}

}  // namespace gclab
