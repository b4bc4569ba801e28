#include "analysis/inputs.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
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

namespace gclab {
namespace {

namespace fs = std::filesystem;

// Lets the start of a file be looked at before it is read, even if the file is a pipe. Standard
// input is read through its descriptor, since a socket or another user's pipe cannot be reopened.
class InputBuffer : public std::streambuf {
 public:
  InputBuffer(const std::string& path, std::string name)
      : name_(std::move(name)), opened_(path == "-" ? nullptr : std::fopen(path.c_str(), "rb")) {
    if (path != "-" && !opened_) fail();
    refill();
  }

  std::string_view ahead() const { return {gptr(), egptr()}; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  int_type underflow() override { return refill() ? traits_type::to_int_type(*gptr()) : EOF; }

  bool refill() {
    std::FILE* file = opened_ ? opened_.get() : stdin;
    const std::size_t count = std::fread(block_.data(), 1, block_.size(), file);
    if (std::ferror(file) != 0) fail();
    setg(block_.data(), block_.data(), block_.data() + count);
    return count > 0;
  }

  [[noreturn]] void fail() const {
    throw BadInput(fmt::format("cannot read '{}': {}", name_, std::strerror(errno)));
  }

  std::string name_;
  std::string block_ = std::string(64 * KB, '\0');
  std::unique_ptr<std::FILE, Close> opened_;
};

// A log may open with a brace too: "{Heap before GC", or a program's own JSON.
bool looks_like_result(const std::string& path, std::string_view start) {
  const auto has = [start](std::string_view text) { return start.find(text) != start.npos; };
  return path.ends_with(".json") || (has("\"format\"") && has("\"pauses\"")) ||
         start.starts_with("{\n  \"format\"");
}

struct Reading {
  std::optional<Run> run;
  std::vector<std::string> notes;
  std::exception_ptr error;
};

Reading read_log(std::istream& in, const std::string& name) {
  GcLog log = read_gc_log(in, name);
  return {std::move(log.run), std::move(log.notes), {}};
}

Reading read_input(const InputFile& file, Keep keep) {
  std::error_code not_regular;  // as for a pipe, which could not be read again for its pauses
  const bool digests =
      keep == Keep::digests && file.path != "-" && fs::is_regular_file(file.path, not_regular);
  const std::string name = file.path == "-" ? "standard input" : file.path;
  InputBuffer bytes(file.path, name);
  std::istream in(&bytes);
  const bool is_result = looks_like_result(file.path, bytes.ahead());
  try {
    return is_result ? Reading{(digests ? read_digest : read_run)(in, name), {}, {}}
                     : read_log(in, name);
  } catch (const BadInput& error) {
    const bool is_damaged = is_result && !dynamic_cast<const NotAResult*>(&error);
    if (is_damaged || !file.from_folder) throw;
    return {{}, {fmt::format("skipped: {}", error.what())}, {}};
  }
}

std::vector<std::string> inputs_in_folder(const std::string& folder) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool wanted = name.ends_with(".json") || name.ends_with(".log") ||
                        entry.path().stem().extension() == ".log";
    if (wanted && !name.starts_with('.') && entry.is_regular_file()) paths.push_back(entry.path());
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
        readings[i] = read_input(files[i], keep);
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
  for (std::size_t i = 0; i < files.size(); ++i) {
    Reading& reading = readings[i];
    if (reading.error) std::rethrow_exception(reading.error);
    if (reading.run) {
      inputs.runs.push_back(std::move(*reading.run));
      inputs.paths.push_back(files[i].path);
    }
    inputs.notes.insert(inputs.notes.end(), reading.notes.begin(), reading.notes.end());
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
