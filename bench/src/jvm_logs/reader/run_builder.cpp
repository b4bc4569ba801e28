#include "jvm_logs/reader/run_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <gclab/heap/errors.hpp>

namespace gclab::gc_log {
namespace {

// Threads may write their lines a little out of order. A longer step back is another JVM's start.
constexpr double most_disorder_ms = 50;

// A first stamp beyond this is a date, or the start of a rotated file: time before it is unknown.
constexpr double latest_start_ms = 60'000;

const char* plural_s(std::size_t count) { return count == 1 ? "" : "s"; }

}  // namespace

RunBuilder::RunBuilder(const std::string& name, LogCollectors accepted) : accepted_(accepted) {
  log_.run.workload = name;
  log_.run.collector = "java";
}

void RunBuilder::collector_is(std::string_view collector) {
  if (collector == "Serial") {
    log_.run.collector = "java-serial";
    log_.run.gc_threads = 1;
  } else if (collector == "Parallel") {
    log_.run.collector = "java-parallel";
  } else if (collector == "G1" && accepted_ == LogCollectors::g1_too) {
    log_.run.collector = "java-g1";
  } else {
    refuse(fmt::format(
        "is a log of the {} collector (line {}). gclab reads those of Serial and Parallel: run the "
        "JVM with -XX:+UseSerialGC or -XX:+UseParallelGC",
        collector, log_.lines));
  }
}

void RunBuilder::refuse(std::string_view why) const {
  throw BadInput(fmt::format("{} {}", log_.run.workload, why));
}

double RunBuilder::stamp(double time_ms) {
  if (!first_stamp_ms_) first_stamp_ms_ = time_ms;
  if (time_ms + restart_offset_ms_ < last_stamp_ms_ - most_disorder_ms) {
    const double lead_ms = time_ms > latest_start_ms ? time_ms : 0;
    restart_offset_ms_ = std::max(last_stamp_ms_, last_pause_end_ms()) - lead_ms;
    ++restarts_;
  }
  time_ms += restart_offset_ms_;
  last_stamp_ms_ = std::max(last_stamp_ms_, time_ms);
  return time_ms;
}

void RunBuilder::add(Collection& collection, std::optional<double> start_ms) {
  is_gc_log();
  collection.settle_occupancy();
  std::vector<Pause>& pauses = log_.run.pauses;
  // Stamps are rounded to milliseconds, which must not make pauses overlap.
  collection.pause.start_ms = std::max(start_ms.value_or(0), last_pause_end_ms());
  Pause& pause = pauses.emplace_back(std::move(collection.pause));
  if (pause.name.empty()) pause.name = default_pause_name(pause.kind);
  collection = {};

  pause.stop = pauses.size() - 1;
  double phase_start_ms = pause.start_ms;
  for (Phase& phase : pause.phases) {
    phase.start_ms = std::exchange(phase_start_ms, phase_start_ms + phase.duration_ms);
  }
  if (pause.cause == "Ergonomics") collector_is("Parallel");
}

Pause RunBuilder::take_last_pause() {
  Pause pause = std::move(log_.run.pauses.back());
  log_.run.pauses.pop_back();
  return pause;
}

double RunBuilder::last_pause_end_ms() const {
  const std::vector<Pause>& pauses = log_.run.pauses;
  return pauses.empty() ? 0 : pauses.back().start_ms + pauses.back().duration_ms;
}

void RunBuilder::safepoint_took(double time_ms) {
  std::vector<Pause>& pauses = log_.run.pauses;
  if (first_pause_of_safepoint_ < pauses.size()) {
    pauses[first_pause_of_safepoint_].safepoint_ms = time_ms;
  }
  first_pause_of_safepoint_ = pauses.size();
}

void RunBuilder::unreadable_collection(std::size_t lines) {
  ++unreadable_;
  skip_lines(lines);
}

void RunBuilder::set_time_origin() {
  Run& run = log_.run;
  if (!first_stamp_ms_) {
    run.has_instants = false;
    log_.notes.push_back(fmt::format(
        "{} has no time stamps, so it tells neither throughput nor rates.", run.workload));
    return;
  }
  double origin_ms = *first_stamp_ms_ > latest_start_ms ? *first_stamp_ms_ : 0;
  if (!run.pauses.empty()) origin_ms = std::min(origin_ms, run.pauses.front().start_ms);
  run.wall_ms = std::max(last_stamp_ms_, last_pause_end_ms()) - origin_ms;
  if (origin_ms == 0) return;
  for (Pause& pause : run.pauses) {
    pause.start_ms -= origin_ms;
    for (Phase& phase : pause.phases) phase.start_ms -= origin_ms;
  }
  log_.notes.push_back(fmt::format("{}: times count from its first time stamp.", run.workload));
}

GcLog RunBuilder::finish() && {
  if (log_.lines == 0) refuse("is no GC log: it is empty");
  if (!is_gc_log_ && unreadable_ == 0) {
    refuse(fmt::format(
        "is no GC log: none of its {} line{} tells of a collection or a heap. gclab reads the "
        "output of -Xlog:gc* or -XX:+PrintGCDetails, as uncompressed UTF-8 text",
        log_.lines, plural_s(log_.lines)));
  }
  Run& run = log_.run;
  if (unreadable_ > run.pauses.size()) {
    refuse(fmt::format(
        "has {} collection{} that cannot be read, and {} that can. Its lines were cut, folded or "
        "escaped, as by a web page or a mail; use the file that the JVM wrote",
        unreadable_, plural_s(unreadable_), run.pauses.size()));
  }
  log_.notes.push_back(fmt::format("{}: skipped {} of {} line{}.", run.workload, log_.skipped_lines,
                                   log_.lines, plural_s(log_.lines)));
  if (unreadable_ > 0) {
    log_.notes.push_back(fmt::format("{}: left out {} collection{} that cannot be read.",
                                     run.workload, unreadable_, plural_s(unreadable_)));
  }
  if (restarts_ > 0) {
    log_.notes.push_back(
        fmt::format("{}: the clock starts again {} time{}; the parts are laid end to end.",
                    run.workload, restarts_, plural_s(restarts_)));
  }
  if (run.runtime.starts_with("gclab ") && run.collector.starts_with("java-")) {
    run.collector.erase(0, std::string_view{"java-"}.size());
  }
  set_time_origin();
  run.initial = run.pauses.empty() ? run.final : run.pauses.front().before;
  for (SpaceUsage& space : run.initial) space.used = 0;
  return std::move(log_);
}

}  // namespace gclab::gc_log
