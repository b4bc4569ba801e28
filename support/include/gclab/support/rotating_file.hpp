// A log file that grows in place and keeps its predecessors, by JDK 17's rules.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

struct Rotation {
  unsigned file_count = 5;     // of archives; with 0, an older file is overwritten
  std::size_t file_bytes = 0;  // a file that has reached this size is archived; 0 for never
};

// An older file F is renamed to the first free one of F.0, F.1 and so on, or else over the oldest
// of them. A file that another RotatingFile is writing, in any process, is never overwritten.
// A device, a pipe or a descriptor such as /dev/stderr is appended to. Throws std::system_error.
class RotatingFile {
 public:
  RotatingFile(std::string path, Rotation rotation);
  RotatingFile(const RotatingFile&) = delete;
  RotatingFile& operator=(const RotatingFile&) = delete;
  ~RotatingFile();

  // Unbuffered, so that the file can be followed, and is whole up to a crash.
  void write(std::string_view text);

 private:
  void start_file();

  std::string path_;
  Rotation rotation_;
  bool rotates_;
  int descriptor_ = -1;
  std::size_t written_bytes_ = 0;
};

// The files that a RotatingFile may overwrite: `path`, and its archives if it will make any.
std::vector<std::string> rotated_files(const std::string& path, Rotation rotation);

}  // namespace gclab
