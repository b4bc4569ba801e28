// Gathers what the parsers of both log styles find into a GcLog, and keeps the log's clock.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <gclab/bench/gc_log.hpp>

#include "jvm_logs/reader/collection.hpp"

namespace gclab::gc_log {

class RunBuilder {
 public:
  RunBuilder(const std::string& name, LogCollectors accepted);

  Run& run() { return log_.run; }
  Pause* last_pause() { return log_.run.pauses.empty() ? nullptr : &log_.run.pauses.back(); }

  // "Serial", "Parallel", "G1", ... Throws BadInput if the collector is not accepted.
  void collector_is(std::string_view collector);
  bool reading_g1() const { return log_.run.collector == "java-g1"; }
  // Prose may name a collector too, so that alone is no proof.
  void is_gc_log() { is_gc_log_ = true; }

  // Takes a time stamp on any clock, and gives it on one that never starts again.
  double stamp(double time_ms);

  // Moves the collection's pause into the run and leaves `collection` empty for the next.
  void add(Collection& collection, std::optional<double> start_ms);
  Pause take_last_pause();
  // The time to reach the safepoint that has just ended, which may have held no collection.
  void safepoint_took(double time_ms);

  void count_line() { ++log_.lines; }
  std::size_t lines() const { return log_.lines; }
  void skip_lines(std::size_t count = 1) { log_.skipped_lines += count; }
  void unreadable_collection(std::size_t lines);

  // Throws BadInput, naming the log.
  [[noreturn]] void refuse(std::string_view why) const;

  GcLog finish() &&;

 private:
  double last_pause_end_ms() const;
  void set_time_origin();

  GcLog log_;
  LogCollectors accepted_;
  bool is_gc_log_ = false;
  std::optional<double> first_stamp_ms_;
  double last_stamp_ms_ = 0;
  double restart_offset_ms_ = 0;
  std::size_t restarts_ = 0;
  std::size_t unreadable_ = 0;
  std::size_t first_pause_of_safepoint_ = 0;
};

}  // namespace gclab::gc_log
