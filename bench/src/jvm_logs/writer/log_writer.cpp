#include "jvm_logs/writer/log_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <iostream>
#include <map>
#include <system_error>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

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

using SummaryLines = std::vector<std::string>;

std::uintptr_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

std::string address_range(const std::vector<std::uintptr_t>& addresses, const char* separator) {
  return fmt::format("[{:#018x})", fmt::join(addresses, separator));
}

std::string space_line(std::string_view label, const Space& space, LogDialect::Style style) {
  const std::size_t percent = space.capacity() == 0 ? 0 : space.used() * 100 / space.capacity();
  const std::uintptr_t bottom = address_of(space.bottom());
  const std::uintptr_t top = address_of(space.top());
  const std::uintptr_t end = address_of(space.end());
  const bool serial = style == LogDialect::Style::serial;
  const std::string range = label == " the"
                                ? address_range({bottom, top, round_up(top, 512), end}, ", ")
                                : address_range({bottom, top, end}, serial ? ", " : ",");
  return fmt::format("  {} space {}K, {:{}}% used {}", label, space.capacity() / KB, percent,
                     serial ? 3 : 1, range);
}

// The space of this name, if the collector has it as one contiguous Space.
const NamedSpace* contiguous(const std::vector<NamedSpace>& spaces, std::string_view name) {
  const auto found = std::ranges::find(spaces, name, &NamedSpace::name);
  return found == spaces.end() || found->space == nullptr ? nullptr : &*found;
}

std::string total_line(const std::string& label, const SpaceUsage& usage, int width) {
  return fmt::format(" {:{}} total {}K, used {}K", label, width, usage.capacity / KB,
                     usage.used / KB);
}

void add_generations(SummaryLines& lines, const Heap& heap, const LogDialect& dialect) {
  const std::vector<NamedSpace> spaces = heap.collector().spaces();
  const Occupancy usage = dialect.generations(heap.occupancy());
  const bool serial = dialect.style == LogDialect::Style::serial;
  using Parts = std::vector<std::pair<std::string_view, std::string_view>>;  // name and label
  const auto add = [&](const std::string& title, const SpaceUsage& total, const Parts& parts) {
    const std::size_t heading = lines.size();
    lines.push_back(total_line(title, total, serial ? 20 : 15));
    std::uintptr_t end = 0;
    for (const auto& [name, label] : parts) {
      if (const NamedSpace* named = contiguous(spaces, name)) {
        if (!label.empty()) lines.push_back(space_line(label, *named->space, dialect.style));
        end = std::max(end, address_of(named->space->end()));
      }
    }
    if (const NamedSpace* first = contiguous(spaces, parts.front().first)) {
      const std::uintptr_t start = address_of(first->reserved.data());
      lines[heading] += ' ' + address_range({start, end, start + first->reserved.size()}, ", ");
    }
  };
  add(dialect.young.at_exit, usage.front(),
      {{"eden", "eden"}, {"survivor", "from"}, {"to", "to  "}});
  const bool is_swept = !dialect.cycle.last_phase.empty();  // so its top says nothing
  add(dialect.old.at_exit, usage.back(), {{"old", is_swept ? "" : serial ? " the" : "object"}});
}

void add_regions(SummaryLines& lines, const Heap& heap, const LogDialect& dialect) {
  const Occupancy spaces = heap.occupancy();
  const std::size_t size = std::max(dialect.region_bytes, KB);
  const auto regions_of = [&](std::string_view name) {
    const SpaceUsage* space = find_space(spaces, name);
    return space == nullptr ? 0 : (space->used + space->wasted + size - 1) / size;
  };
  const std::size_t survivors = regions_of("survivor");
  const std::size_t young = regions_of("eden") + survivors;
  lines.push_back(
      total_line(dialect.old.at_exit, {"", total_used(spaces), total_capacity(spaces)}, 20));
  for (const NamedSpace& named : heap.collector().spaces()) {
    const std::uintptr_t start = address_of(named.reserved.data());
    lines.back() += ' ' + address_range({start, start + named.reserved.size()}, ", ");
  }
  lines.push_back(fmt::format("  region size {}K, {} young ({}K), {} survivors ({}K)", size / KB,
                              young, young * size / KB, survivors, survivors * size / KB));
}

void add_spaces(SummaryLines& lines, const Heap& heap) {
  const std::vector<NamedSpace> spaces = heap.collector().spaces();
  for (const NamedSpace& named : spaces) {
    if (named.space != nullptr) lines.push_back(space_line(named.name, *named.space, {}));
  }
  for (const SpaceUsage& usage : heap.occupancy()) {
    if (contiguous(spaces, usage.name) == nullptr)
      lines.push_back(total_line(usage.name, usage, 15));
  }
}

}  // namespace

std::chrono::nanoseconds LogClock::since_epoch(double uptime_ms) const {
  const std::chrono::duration<double, std::milli> uptime(uptime_ms);
  return heap_created.time_since_epoch() + duration_cast<std::chrono::nanoseconds>(uptime);
}

std::string LogClock::iso_time(double uptime_ms, bool utc) const {
  const auto ms = duration_cast<std::chrono::milliseconds>(since_epoch(uptime_ms)).count();
  const std::time_t seconds = ms / 1000;
  std::tm calendar{};
  (utc ? gmtime_r : localtime_r)(&seconds, &calendar);
  return fmt::format("{0:%FT%T}.{1:03}{0:%z}", calendar, ms % 1000);
}

LogWriter::LogWriter(const Options& options, TextSink sink)
    : dialect_(options.log_dialect),
      shows_threshold_(!has_style(LogDialect::Style::parallel) || options.adaptive_size_policy),
      sink_(std::move(sink)) {}

std::vector<std::string> LogWriter::age_rows(const Tenuring& tenuring) const {
  std::vector<std::string> rows;
  if (has_style(LogDialect::Style::parallel)) return rows;
  std::size_t total = 0;
  for (std::size_t age = 1; age < tenuring.bytes_by_age.size(); ++age) {
    const std::size_t bytes = tenuring.bytes_by_age[age];
    total += bytes;
    if (bytes == 0) continue;
    rows.push_back(fmt::format("- age {:3}: {:10} bytes, {:10} total", age, bytes, total));
  }
  return rows;
}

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

LogWriters open_logs(const Options& options, const Heap& heap, const TextSink& console) {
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
  LogWriters writers;
  if (wants_classic_log(options)) {
    writers.push_back(make_classic_log(options, clock, sink_for(options.classic_log.file)));
  }
  for (const UnifiedLog& log : options.unified_logs) {
    const bool to_errors = log.output == UnifiedLog::Output::standard_error;
    writers.push_back(
        make_unified_log(options, log, clock,
                         to_errors ? sink_to(std::cerr, "standard error") : sink_for(log.file)));
  }
  return writers;
}

SummaryLines heap_summary(const Heap& heap, const LogDialect& dialect) {
  SummaryLines lines{"Heap"};
  if (dialect.style == LogDialect::Style::regions) {
    add_regions(lines, heap, dialect);
  } else if (dialect.young.name.empty()) {
    add_spaces(lines, heap);
  } else {
    add_generations(lines, heap, dialect);
  }
  // Metadata is charged to the byte, so all that is committed is in use.
  lines.push_back(
      fmt::format(" Metaspace       used {0}K, capacity {0}K, committed {0}K, reserved {1}K",
                  heap.metadata().used / KB, heap.metadata().capacity / KB));
  return lines;
}

}  // namespace gclab
