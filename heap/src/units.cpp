#include <gclab/heap/units.hpp>

#include <fmt/format.h>

namespace gclab {

std::string format_size(std::size_t bytes) {
  const auto in = [bytes](std::size_t unit, const char* name) {
    return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(unit), name);
  };
  if (bytes >= GB) return in(GB, "GB");
  if (bytes >= MB) return in(MB, "MB");
  if (bytes >= KB) return in(KB, "KB");
  return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
}

}  // namespace gclab
