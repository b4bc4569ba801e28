#include <gclab/bench/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

namespace fs = std::filesystem;

std::string cannot(const char* verb, const std::string& path, int error) {
  return fmt::format("cannot {} '{}': {}", verb, path, std::strerror(error));
}

// The file that a rename must replace, so that links to it stay links. Empty for what must be
// written in place: a device, a pipe, or a descriptor, whose link lies in /proc.
fs::path replaceable_file(const std::string& path) {
  constexpr int max_links = 40;
  std::error_code ignored;
  fs::path file = fs::absolute(path);
  for (int i = 0; i < max_links && fs::is_symlink(file, ignored); ++i) {
    const fs::path folder = fs::canonical(file.parent_path());
    if (folder.string().starts_with("/proc/")) return {};
    file = folder / fs::read_symlink(file);
  }
  return fs::is_other(file, ignored) ? fs::path{} : file;
}

// Equal for all names of one file, whether it exists or is yet to be made. Empty for a device or a
// pipe, which no write can replace.
std::string identity_of(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) {
    std::error_code ignored;
    return path.empty() ? "" : fs::weakly_canonical(replaceable_file(path), ignored);
  }
  return S_ISREG(file.st_mode) ? fmt::format("{}:{}", file.st_dev, file.st_ino) : "";
}

void write_and_flush(std::ostream& out, const std::string& path,
                     const std::function<void(std::ostream&)>& write) {
  if (out) write(out);
  if (!out.flush()) throw std::runtime_error(cannot("write", path, errno));
}

}  // namespace

bool is_standard_output(const std::string& path) {
  struct stat named {};
  struct stat standard {};
  return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

void check_writable(const std::string& path) {
  if (path.empty()) throw BadInput("an output file's name is empty; use - for standard output");
  if (is_standard_output(path)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw BadInput(cannot("write", path, EISDIR));
  const fs::path file = replaceable_file(path);
  const bool file_allows = access(path.c_str(), W_OK) == 0 || (errno == ENOENT && !file.empty());
  if (!file_allows || (!file.empty() && access(file.parent_path().c_str(), W_OK | X_OK) != 0)) {
    throw BadInput(cannot("write", path, errno));
  }
}

bool is_same_file(const std::string& one, const std::string& other) {
  const std::string identity = identity_of(one);
  return !identity.empty() && identity == identity_of(other);
}

bool check_outputs(const std::vector<std::string>& outputs,
                   const std::vector<std::string>& inputs) {
  std::vector<std::string> taken;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    check_writable(path);
    const std::string file = is_standard_output(path) ? "/dev/stdout" : path;
    const auto is_this = [&file](const std::string& other) {
      return is_same_file(file, other == "-" ? "/dev/stdin" : other);
    };
    if (std::ranges::any_of(inputs, is_this) || is_this("/proc/self/exe")) {
      throw BadInput(
          fmt::format("'{}' is an input and would be lost; write to another file", path));
    }
    if (std::ranges::any_of(taken, is_this) ||
        (file == "/dev/stdout" && std::ranges::count(taken, file) != 0)) {
      throw BadInput(fmt::format("two outputs are to go to '{}'; give each its own file", path));
    }
    taken.push_back(file);
  }
  return std::ranges::count(taken, "/dev/stdout") != 0;
}

bool create_new_file(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0 && errno != EEXIST) throw std::runtime_error(cannot("write", path, errno));
  if (file >= 0) close(file);
  return file >= 0;
}

std::string with_suffix(const std::string& path, const std::string& suffix) {
  fs::path file = path;
  return file.replace_filename(file.stem().string() + '-' + suffix + file.extension().string());
}

std::string unique_word() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() >> 16);
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  check_writable(path);
  if (is_standard_output(path)) return write_and_flush(std::cout, "standard output", write);
  const fs::path file = replaceable_file(path);
  if (file.empty()) {
    std::ofstream out(path, std::ios::app);
    return write_and_flush(out, path, write);
  }
  const fs::path draft = file.parent_path() / fmt::format(".gclab-{}.part", unique_word());
  try {
    std::ofstream out(draft);
    write_and_flush(out, path, write);
    if (fs::exists(file)) fs::permissions(draft, fs::status(file).permissions());
    fs::rename(draft, file);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

std::string read_file(const std::string& path) {
  std::ifstream in(path);
  std::ostringstream text;
  if (in.peek() != EOF) text << in.rdbuf();
  if (in.fail()) throw BadInput(cannot("read", path, errno));
  return std::move(text).str();
}

}  // namespace gclab
