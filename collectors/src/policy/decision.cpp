#include <gclab/collectors/policy/decision.hpp>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

std::string format_compared(std::size_t bytes, std::size_t other) {
  const std::string rounded = format_size(bytes);
  return bytes != other && rounded == format_size(other) ? fmt::format("{} bytes", bytes) : rounded;
}

}  // namespace gclab
