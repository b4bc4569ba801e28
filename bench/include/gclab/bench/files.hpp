// Reading and writing whole files.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <system_error>
#include <vector>

namespace gclab {

// Makes the file hold what `write` produces, or leaves it as it was and throws. "-" is standard
// output. A device, a pipe or an open descriptor such as /dev/stdout is written in place.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

// Throws BadInput if write_file() is bound to fail. Call it before work that takes long.
void check_writable(const std::string& path);

// check_writable() for each output that is not empty. Also throws BadInput if two are one file, or
// if one is this program or an input, where "-" is standard input. Returns whether any of them is
// standard output.
bool check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

// Whether both paths lead to one regular file, which need not exist yet.
bool is_same_file(const std::string& one, const std::string& other);

// Creates an empty file, or returns false if the name is taken. Of rivals, exactly one succeeds.
bool create_new_file(const std::string& path);

// "logs/gc-2.log" from "logs/gc.log" and "2".
std::string with_suffix(const std::string& path, const std::string& suffix);

// For a name that no other process will choose. A process id would not do: containers repeat them.
std::string unique_word();

// Whether the path is "-" or another name of standard output.
bool is_standard_output(const std::string& path);

// Throws BadInput if the file cannot be read.
std::string read_file(const std::string& path);

// A new, private folder, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "gclab-XXXXXX") {
    if (!mkdtemp(path_.data())) {
      throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
    }
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

}  // namespace gclab
