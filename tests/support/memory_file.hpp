// Bytes in memory that have a path.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <string_view>

namespace gclab {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) { std::ofstream(path(), std::ios::binary) << bytes; }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  const int descriptor_ = memfd_create("gclab", MFD_CLOEXEC);
};

}  // namespace gclab
