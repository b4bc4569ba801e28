// Sizes, and how they are rounded and shown.
#pragma once

#include <cstddef>
#include <string>

namespace gclab {

inline constexpr std::size_t KB = 1024;
inline constexpr std::size_t MB = 1024 * KB;
inline constexpr std::size_t GB = 1024 * MB;

inline constexpr std::size_t word_bytes = 8;
inline constexpr std::size_t cache_line_bytes = 64;

constexpr std::size_t divide_up(std::size_t size, std::size_t grain) {
  return (size + grain - 1) / grain;
}
constexpr std::size_t round_down(std::size_t size, std::size_t grain) {
  return size / grain * grain;
}
constexpr std::size_t round_up(std::size_t size, std::size_t grain) {
  return divide_up(size, grain) * grain;
}

// "48 bytes", "512.0 KB", "6.0 MB", "1.5 GB".
std::string format_size(std::size_t bytes);

}  // namespace gclab
