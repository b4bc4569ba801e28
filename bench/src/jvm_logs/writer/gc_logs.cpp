#include "jvm_logs/writer/gc_logs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <iostream>
#include <map>
#include <system_error>

#include <gclab/bench/files.hpp>

namespace gclab {
namespace {

bool wants_classic_log(const Options& options) {
  return options.classic_log.enabled || options.classic_log.tenuring_distribution;
}

// Logs that name one file, however they spell it, share it.
struct LogFile {
  std::vector<std::string> patterns;
  std::string path;
  Rotation rotation;
};

std::map<std::filesystem::path, LogFile> files_of(const Options& options) {
  std::map<std::filesystem::path, LogFile> files;
  const auto add = [&files](const std::string& pattern, std::optional<Rotation> rotation) {
    const std::string path = expand_file_name(pattern);
    if (path.empty() || is_standard_output(path)) return;
    std::error_code is_pipe;  // whose name in /proc leads to no path
    const auto identity = weakly_canonical(std::filesystem::absolute(path), is_pipe);
    LogFile& file = files[is_pipe ? path : identity.string()];
    file.patterns.push_back(pattern);
    file.path = path;
    file.rotation = rotation.value_or(file.rotation);
  };
  if (wants_classic_log(options)) add(options.classic_log.file, {});
  for (const UnifiedLog& log : options.unified_logs) add(log.file, log.rotation);
  return files;
}

}  // namespace

TextSink sink_to(std::ostream& out, std::string name) {
  return [&out, name = std::move(name)](const std::string& text) {
    if (out << text << std::flush) return;
    throw std::system_error(errno, std::generic_category(), "cannot write to " + name);
  };
}

std::string expand_file_name(std::string pattern) {
  const auto replace = [&pattern](const char* key, const std::string& value) {
    if (const std::size_t at = pattern.find(key); at != std::string::npos) {
      pattern.replace(at, 2, value);
    }
  };
  static const LogClock first_call{std::chrono::system_clock::now()};  // so that names stay put
  std::string time = first_call.iso_time(0);
  time.erase(time.find('.'));
  std::ranges::replace(time, 'T', '_');
  std::ranges::replace(time, ':', '-');
  replace("%p", std::to_string(getpid()));
  replace("%t", time);
  return pattern;
}

std::vector<std::string> log_files(const Options& options) {
  std::vector<std::string> files;
  for (const auto& [identity, file] : files_of(options)) {
    std::ranges::move(rotated_files(file.path, file.rotation), std::back_inserter(files));
  }
  return files;
}

GcLogs::GcLogs(const Options& options, const Heap& heap, const TextSink& console)
    : options_(options), heap_(heap) {
  const LogClock now{std::chrono::system_clock::now()};
  const LogClock clock{decltype(now.heap_created)(now.since_epoch(-heap.clock().now_ms()))};
  std::map<std::string, TextSink> sinks;
  for (const auto& [identity, file] : files_of(options)) {
    const auto out = std::make_shared<RotatingFile>(file.path, file.rotation);
    for (const std::string& pattern : file.patterns) {
      sinks[pattern] = [out](const std::string& text) { out->write(text); };
    }
  }
  const auto sink_for = [&](const std::string& file) {
    return sinks.try_emplace(file, console).first->second;
  };
  if (wants_classic_log(options)) {
    writers_.push_back(make_classic_log(options, clock, sink_for(options.classic_log.file)));
  }
  for (const UnifiedLog& log : options.unified_logs) {
    const bool to_errors = log.output == UnifiedLog::Output::standard_error;
    writers_.push_back(
        make_unified_log(options, log, clock,
                         to_errors ? sink_to(std::cerr, "standard error") : sink_for(log.file)));
  }
}

void GcLogs::on_pause(const Pause& pause) {
  for (const auto& writer : writers_) writer->on_pause(pause);
}

void GcLogs::on_concurrent_phase_start(const ConcurrentPhase& phase) {
  for (const auto& writer : writers_) writer->on_concurrent_phase_start(phase);
}

void GcLogs::on_concurrent_phase(const ConcurrentPhase& phase) {
  for (const auto& writer : writers_) writer->on_concurrent_phase(phase);
}

void GcLogs::on_stall(const Stall& stall) {
  for (const auto& writer : writers_) writer->on_stall(stall);
}

void GcLogs::finish() {
  for (const auto& writer : writers_) {
    writer->finish(heap_summary(heap_, options_.log_dialect), heap_.clock().now_ms());
  }
}

}  // namespace gclab
