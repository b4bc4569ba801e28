#include <gclab/support/text_file.hpp>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

std::string read_text_file(const std::string& path, std::string_view kind, std::size_t max_bytes) {
  const auto refusal = [&](const std::string& why) {
    return BadInput(fmt::format("cannot read the {} {}: {}", kind, path, why));
  };
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16 * KB> piece;
  while (file.read(piece.data(), piece.size()).gcount() > 0) {
    text.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > max_bytes) throw refusal("it is over the limit of " + format_size(max_bytes));
  }
  if (!file.eof()) throw refusal(std::generic_category().message(errno));
  if (text.find('\0') != std::string::npos)
    throw refusal("it is binary or UTF-16; save it as UTF-8");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace gclab
