#include "run/request.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

constexpr std::string_view dump_flag = "-XX:HeapDumpPath=";

// The part of -Xlog:SELECTORS:OUTPUT:... or -Xloggc:FILE that names a file, or nothing.
std::string_view log_in(std::string_view flag) {
  if (flag.starts_with("-Xloggc:")) return flag.substr(flag.find(':') + 1);
  const std::size_t colon = flag.find(':', std::string_view("-Xlog:").size());
  if (!flag.starts_with("-Xlog:") || colon == std::string_view::npos) return {};
  std::string_view output = flag.substr(colon + 1);
  const std::string_view first = output.substr(0, output.find(':'));
  if (first == "stdout" || first == "stderr" || first.starts_with('#')) return {};
  if (output.starts_with("file=")) output.remove_prefix(output.find('=') + 1);
  return output.starts_with('"') ? output.substr(1, output.find('"', 1) - 1)
                                 : output.substr(0, output.find(':'));
}

std::string_view dump_in(std::string_view flag) {
  return flag.starts_with(dump_flag) ? flag.substr(dump_flag.size()) : std::string_view();
}

// Not a folder, a device or a stream, which all runs can share.
bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.has_filename() && path != "-" && !path.string().starts_with("/dev/std") &&
         (!std::filesystem::exists(path, ignored) || std::filesystem::is_regular_file(path));
}

}  // namespace

std::vector<std::string> logs_named_by(std::vector<std::string> flags) {
  for (std::string& flag : flags) flag = std::string(log_in(flag));
  std::erase_if(flags, std::not_fn(is_plain_file));
  std::ranges::sort(flags);  // several flags may add to one log
  flags.erase(std::unique(flags.begin(), flags.end()), flags.end());
  return flags;
}

std::vector<std::string> with_own_files(std::vector<std::string> flags, const std::string& suffix) {
  for (std::string& flag : flags) {
    const std::string_view file = flag.starts_with(dump_flag) ? dump_in(flag) : log_in(flag);
    if (suffix.empty() || !is_plain_file(file)) continue;
    flag.replace(static_cast<std::size_t>(file.data() - flag.data()), file.size(),
                 with_suffix(std::string(file), suffix));
  }
  return flags;
}

void check_files(const RunRequest& request, std::vector<std::string> logs) {
  std::vector<std::string> outputs = std::move(logs);
  outputs.insert(outputs.end(), request.outputs.begin(), request.outputs.end());
  check_outputs(outputs, request.target.files);
  for (const std::string& flag : request.target.flags) {
    const std::string dump(dump_in(flag));  // it replaces no file, but could be replaced
    const auto is_dump = [&dump](const std::string& output) { return is_same_file(dump, output); };
    if (std::ranges::any_of(outputs, is_dump)) {
      throw BadInput(fmt::format("two outputs are to go to '{}'; give each its own file", dump));
    }
  }
}

}  // namespace gclab
