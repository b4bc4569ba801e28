#include "analysis/inputs.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <exception>
#include <filesystem>
#include <istream>
#include <set>
#include <thread>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/gc_log.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/support/machine.hpp>

#include "jvm_logs/reader/lines.hpp"
#include "jvm_logs/reader/log_file.hpp"

namespace gclab {
namespace {

namespace fs = std::filesystem;

bool is_standard_input(const std::string& path) { return path == "-" || path == "/dev/stdin"; }

// Standard input is read through its descriptor, since a socket or another user's pipe cannot be
// opened again.
gc_log::Blocks open_input(const std::string& path, const std::string& name) {
  const auto fail = [name] {
    throw BadInput(fmt::format("cannot read '{}': {}", name, std::strerror(errno)));
  };
  const int opened = is_standard_input(path) ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  if (opened < 0) fail();
  const std::shared_ptr<void> closer(nullptr, [opened](void* /*unused*/) { close(opened); });
  return [opened, closer, fail, block = std::string(64 * KB, '\0')]() mutable {
    std::size_t size = 0;
    for (ssize_t count = -1; count != 0 && size < block.size();) {
      count = read(opened, block.data() + size, block.size() - size);
      if (count < 0 && errno != EAGAIN) fail();
      pollfd readable{opened, POLLIN, 0};
      if (count < 0 && poll(&readable, 1, -1) < 0) fail();  // a pipe may be non-blocking
      size += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    return std::string_view(block.data(), size);
  };
}

class BlockBuffer : public std::streambuf {
 public:
  explicit BlockBuffer(const gc_log::Blocks& blocks) : blocks_(blocks) {}

 private:
  int_type underflow() override {
    block_ = blocks_();
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return block_.empty() ? EOF : traits_type::to_int_type(block_.front());
  }

  const gc_log::Blocks& blocks_;
  std::string block_;
};

// A log may open with a brace too: "{Heap before GC", or JSON around each line.
bool looks_like_result(const std::string& name, std::string_view start) {
  const auto has = [start](std::string_view text) { return start.find(text) != start.npos; };
  return (name.ends_with(".json") && !gc_log::is_json_lines(start)) ||
         (has("\"format\"") && has("\"pauses\"")) || start.starts_with("{\n  \"format\"");
}

// An archive may hold a program's own files, of any size and in any state.
bool is_unrelated_json(const gc_log::Member& member, std::string_view start) {
  const auto has = [start](std::string_view key) { return start.find(key) != start.npos; };
  return member.in_archive && !has("\"format\"") && !has("\"pauses\"");
}

struct Reading {
  std::vector<Run> results;
  std::vector<gc_log::LogFile> logs;
  std::vector<std::string> notes;
  std::exception_ptr error;
};

// What is no reason to refuse an input, since there are others.
enum class Skip : std::uint8_t { nothing, log_without_collections, anything_else_too };

void read_member(Reading& reading, const gc_log::Member& member, Skip may_skip, bool digests) {
  const std::string_view start = member.blocks();
  const gc_log::Blocks blocks = gc_log::with_first(start, member.blocks);
  const auto skip = [&](const BadInput& error, Skip needed = Skip::anything_else_too) {
    if (may_skip < needed) throw;
    reading.notes.push_back(fmt::format("skipped: {}", error.what()));
  };
  try {
    if (looks_like_result(member.name, start)) {
      if (is_unrelated_json(member, start)) {
        throw NotAResult(fmt::format("'{}' is not the result of a run", member.name));
      }
      BlockBuffer buffer(blocks);
      std::istream in(&buffer);
      in.exceptions(std::ios::badbit);
      reading.results.push_back((digests ? read_digest : read_run)(in, member.name));
    } else {
      reading.logs.push_back(
          gc_log::read_log_file({member.name, member.in_archive, blocks, member.charge_events}));
    }
  } catch (const NotAResult& error) {
    skip(error);
  } catch (const gc_log::NotALog& error) {
    skip(error);
  } catch (const gc_log::NoCollections& error) {
    skip(error, Skip::log_without_collections);
  }
}

Reading read_input(const InputFile& file, Keep keep, bool is_one_of_several) {
  std::error_code not_regular;  // as for a pipe, which could not be read again for its pauses
  const bool digests = keep == Keep::digests && !is_standard_input(file.path) &&
                       fs::is_regular_file(file.path, not_regular);
  const std::string name = file.path == "-" ? "standard input" : file.path;
  // A set of rotated logs may end with a file that has just been begun.
  const bool may_skip = file.from_folder || (is_one_of_several && !name.ends_with(".json") &&
                                             fs::file_size(file.path, not_regular) == 0);
  Reading reading;
  gc_log::unpack(open_input(file.path, name), name, [&](const gc_log::Member& member) {
    const Skip if_named = is_one_of_several ? Skip::log_without_collections : Skip::nothing;
    read_member(reading, member, may_skip || member.in_archive ? Skip::anything_else_too : if_named,
                digests && !member.in_archive);
  });
  return reading;
}

// "gc.log", "gc.log.3.current", "gc.log-20270104.gz", "logs.tar.zst"
bool may_be_input(const std::string& name) {
  constexpr std::string_view endings[] = {".json", ".log", ".gz",  ".bz2", ".xz",
                                          ".zst",  ".lz4", ".tar", ".tgz", ".zip"};
  const auto has = [&](const char* text) { return name.find(text) != name.npos; };
  return !name.starts_with('.') &&
         (has(".log.") || has(".log-") ||
          std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); }));
}

std::vector<std::string> inputs_in_folder(const std::string& folder) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (may_be_input(entry.path().filename()) && entry.is_regular_file())
      paths.push_back(entry.path());
  }
  if (paths.empty()) {
    throw BadInput(
        fmt::format("the folder '{}' holds no results (*.json) or logs (*.log)", folder));
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

std::vector<InputFile> find_inputs(const std::vector<std::string>& paths) {
  std::vector<InputFile> files;
  std::set<fs::path> seen;  // a run counted twice would narrow the intervals
  const auto add = [&](const std::string& path, bool from_folder) {
    std::error_code unresolved;
    const fs::path real = fs::canonical(path, unresolved);
    if (seen.insert(unresolved ? fs::path(path) : real).second)
      files.push_back({path, from_folder});
  };
  for (const std::string& path : paths) {
    std::error_code error;
    if (path == "-" || !fs::is_directory(path, error)) {
      if (error) throw BadInput(fmt::format("cannot read '{}': {}", path, error.message()));
      add(path, false);
      continue;
    }
    for (const std::string& inside : inputs_in_folder(path)) add(inside, true);
  }
  return files;
}

Inputs read_inputs(const std::vector<InputFile>& files, Keep keep) {
  std::vector<Reading> readings(files.size());
  std::atomic<std::size_t> next{0};
  const auto read_the_rest = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        readings[i] = read_input(files[i], keep, files.size() > 1);
      } catch (...) {
        readings[i].error = std::current_exception();
        next = files.size();
      }
    }
  };
  {
    constexpr std::size_t files_per_thread = 100;
    std::vector<std::jthread> helpers(
        std::min<std::size_t>(available_cpus() - 1, files.size() / files_per_thread));
    for (std::jthread& helper : helpers) helper = std::jthread(read_the_rest);
    read_the_rest();
  }

  Inputs inputs;
  std::vector<gc_log::LogFile> logs;
  for (std::size_t i = 0; i < files.size(); ++i) {
    Reading& reading = readings[i];
    if (reading.error) std::rethrow_exception(reading.error);
    std::ranges::move(reading.results, std::back_inserter(inputs.runs));
    inputs.paths.resize(inputs.runs.size(), files[i].path);
    std::ranges::move(reading.logs, std::back_inserter(logs));
    std::ranges::move(reading.notes, std::back_inserter(inputs.notes));
  }
  for (GcLog& log : gc_log::join_log_files(std::move(logs))) {
    inputs.paths.push_back(log.run.workload);
    inputs.runs.push_back(std::move(log.run));
    std::ranges::move(log.notes, std::back_inserter(inputs.notes));
  }
  if (inputs.runs.empty()) {
    throw BadInput("no result or GC log was found. " +
                   (inputs.notes.empty() ? "" : inputs.notes[0]));
  }
  return inputs;
}

void restore_typical_runs(Inputs& inputs, const Experiment& experiment) {
  std::set<std::size_t> digested;
  for (const Study& study : experiment.studies) {
    for (const Sweep& sweep : study.sweeps) {
      for (const Comparison& comparison : sweep.comparisons) {
        for (const Cell& cell : comparison.cells) {
          if (inputs.runs[cell.typical_run].digest) digested.insert(cell.typical_run);
        }
      }
    }
  }
  if (digested.empty()) return;
  std::vector<InputFile> files;
  files.reserve(digested.size());
  for (const std::size_t index : digested) files.push_back({inputs.paths[index]});
  std::vector<Run> whole = read_inputs(files).runs;
  for (auto source = whole.begin(); const std::size_t index : digested) {
    inputs.runs[index].pauses = std::move(source++->pauses);
    inputs.runs[index].digest.reset();
  }
}

}  // namespace gclab
