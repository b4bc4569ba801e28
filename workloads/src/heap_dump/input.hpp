// The bytes of a plain or gzipped file, as a stream of big-endian numbers.
#pragma once

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gclab::heap_dump {

inline std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

// Every function throws BadInput if the file cannot be read, or ends too soon.
class Input {
 public:
  explicit Input(const std::string& path);

  std::uint64_t offset() const { return offset_; }  // in the uncompressed bytes
  bool is_at_end();

  std::uint64_t number(std::size_t bytes);
  void read(std::uint64_t bytes, std::string& into);
  void skip(std::uint64_t bytes);

 private:
  std::string_view take_up_to(std::uint64_t bytes);  // at least one

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> buffer_;
  std::string_view unread_;  // in the buffer
  std::uint64_t offset_ = 0;
};

}  // namespace gclab::heap_dump
