#include "jvm_logs/writer/gc_logs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <gclab/bench/files.hpp>

#include "jvm_logs/writer/heap_summary.hpp"

namespace gclab {
namespace {

// Unlike a result, a log grows in place.
TextSink sink_to_file(const std::string& pattern, const TextSink& console) {
  const std::string path = expand_file_name(pattern);
  if (is_standard_output(path)) return console;
  const auto file = std::make_shared<std::ofstream>(path);
  TextSink sink = [file, write = sink_to(*file, path)](const std::string& text) { write(text); };
  sink("");
  return sink;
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
  std::string time = LogClock{std::chrono::system_clock::now()}.local_time(0);
  time.erase(time.find('.'));
  std::ranges::replace(time, 'T', '_');
  std::ranges::replace(time, ':', '-');
  replace("%p", std::to_string(getpid()));
  replace("%t", time);
  return pattern;
}

std::vector<std::string> log_files(const Options& options) {
  std::vector<std::string> files{options.classic_log.file};
  for (const UnifiedLog& log : options.unified_logs) files.push_back(log.file);
  std::erase(files, "");
  std::ranges::transform(files, files.begin(), expand_file_name);
  std::erase_if(files, is_standard_output);
  return files;
}

GcLogs::GcLogs(const Options& options, const Heap& heap, const TextSink& console)
    : options_(options), heap_(heap) {
  const auto uptime = std::chrono::duration_cast<std::chrono::system_clock::duration>(
      std::chrono::duration<double, std::milli>(heap.clock().now_ms()));
  const LogClock clock{std::chrono::system_clock::now() - uptime};
  const auto sink_for = [&console](const std::string& file) {
    return file.empty() ? console : sink_to_file(file, console);
  };
  if (options.classic_log.enabled || options.classic_log.tenuring_distribution) {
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

void GcLogs::finish() {
  for (const auto& writer : writers_) {
    writer->finish(heap_summary(heap_, log_dialect_of(options_)), heap_.clock().now_ms());
  }
}

}  // namespace gclab
