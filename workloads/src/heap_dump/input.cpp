#include "heap_dump/input.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab::heap_dump {

Input::Input(const std::string& path)
    : file_(gzopen(path.c_str(), "rbe"), gzclose), buffer_(256 * KB) {
  if (!file_) throw BadInput(std::generic_category().message(errno));
}

bool Input::is_at_end() {
  if (!unread_.empty()) return false;
  const int count = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) throw BadInput(std::generic_category().message(errno));
  if (error == Z_BUF_ERROR) throw BadInput("it is cut short, within its gzip stream");
  if (error != Z_OK) throw BadInput("it is damaged: its gzip stream is corrupt");
  unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  return count == 0;
}

std::string_view Input::take_up_to(std::uint64_t bytes) {
  if (is_at_end()) throw BadInput(fmt::format("it is cut short, after {} bytes", offset_));
  const std::string_view taken = unread_.substr(0, bytes);
  unread_.remove_prefix(taken.size());
  offset_ += taken.size();
  return taken;
}

std::uint64_t Input::number(std::size_t bytes) {
  const std::string_view first = take_up_to(bytes);
  std::uint64_t value = big_endian(first);
  for (std::size_t i = first.size(); i < bytes; ++i) value = value << 8 | big_endian(take_up_to(1));
  return value;
}

void Input::read(std::uint64_t bytes, std::string& into) {
  into.clear();
  while (into.size() < bytes) into += take_up_to(bytes - into.size());
}

void Input::skip(std::uint64_t bytes) {
  while (bytes != 0) bytes -= take_up_to(bytes).size();
}

}  // namespace gclab::heap_dump
