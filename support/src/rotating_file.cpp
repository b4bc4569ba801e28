// Two advisory locks keep processes apart. The folder's is held while a file is archived and its
// successor made, and a file's own for as long as it is written.
#include <gclab/support/rotating_file.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/format.h>

namespace gclab {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), "cannot " + what);
}

class FileLock {
 public:
  FileLock(const fs::path& path, int operation)
      : descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)),
        was_busy_(descriptor_ >= 0 && flock(descriptor_, operation) != 0 && errno == EWOULDBLOCK) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  bool was_busy() const { return was_busy_; }

 private:
  int descriptor_;
  bool was_busy_;
};

bool is_being_written(const std::string& path) {
  return FileLock(path, LOCK_SH | LOCK_NB).was_busy();
}

// Also true of a link that leads nowhere.
bool is_taken(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool can_rotate(const std::string& path) {
  std::error_code ignored;
  const std::string folder = fs::canonical(fs::absolute(path).parent_path(), ignored);
  const bool names_descriptor =
      fs::is_symlink(path, ignored) && (folder == "/dev" || folder.starts_with("/proc/"));
  return !names_descriptor && (!fs::exists(path, ignored) || fs::is_regular_file(path, ignored));
}

std::string archive_name(const std::string& path, unsigned number, unsigned count) {
  return fmt::format("{}.{:0{}}", path, number, count == 0 ? 1 : std::to_string(count - 1).size());
}

// The numbers go past `count` only if no archive may be overwritten.
std::string next_archive(const std::string& path, unsigned count) {
  std::string oldest;
  auto oldest_time = fs::file_time_type::max();
  for (unsigned number = 0; number < count || oldest.empty(); ++number) {
    std::string name = archive_name(path, number, count);
    if (!is_taken(name)) return name;
    std::error_code ignored;
    if (number >= count || !fs::is_regular_file(name, ignored) || is_being_written(name)) continue;
    if (const auto time = fs::last_write_time(name, ignored); time < oldest_time) {
      oldest_time = time;
      oldest = std::move(name);
    }
  }
  return oldest;
}

}  // namespace

RotatingFile::RotatingFile(std::string path, Rotation rotation)
    : path_(std::move(path)), rotation_(rotation), rotates_(can_rotate(path_)) {
  if (rotates_) {
    start_file();
    return;
  }
  descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor_ < 0) fail_to("write to " + path_);
}

RotatingFile::~RotatingFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void RotatingFile::start_file() {
  const FileLock folder(fs::absolute(path_).parent_path(), LOCK_EX);
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  const bool keeps = rotation_.file_count > 0 || is_being_written(path_);
  if (std::error_code ignored; keeps && fs::exists(path_, ignored)) {
    const std::string archive = next_archive(path_, rotation_.file_count);
    if (rename(path_.c_str(), archive.c_str()) != 0) {
      fail_to(fmt::format("keep the older {} as {}", path_, archive));
    }
  }
  // Where the file system has no locks, O_EXCL still keeps two writers out of one file.
  const int creation = keeps && !is_taken(path_) ? O_EXCL : O_TRUNC;
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | creation, 0666);
  if (descriptor_ < 0) fail_to("write to " + path_);
  flock(descriptor_, LOCK_EX | LOCK_NB);
  written_bytes_ = 0;
}

void RotatingFile::write(std::string_view text) {
  const bool is_full = rotation_.file_bytes != 0 && written_bytes_ >= rotation_.file_bytes;
  if (rotates_ && rotation_.file_count > 0 && is_full && !text.empty()) start_file();
  written_bytes_ += text.size();
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor_, text.data(), text.size());
    if (count < 0 && errno != EINTR) fail_to("write to " + path_);
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::vector<std::string> rotated_files(const std::string& path, Rotation rotation) {
  std::vector<std::string> files{path};
  if (!can_rotate(path) || (!is_taken(path) && rotation.file_bytes == 0)) return files;
  for (unsigned number = 0; number < rotation.file_count; ++number) {
    files.push_back(archive_name(path, number, rotation.file_count));
  }
  return files;
}

}  // namespace gclab
