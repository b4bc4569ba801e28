// Unified logging as in JDK 17. Lines are written after their pause has ended, and carry the
// instants at which what they tell happened.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>
#include <gclab/support/machine.hpp>

#include "jvm_logs/writer/decorations.hpp"
#include "jvm_logs/writer/dialect.hpp"
#include "jvm_logs/writer/log_writer.hpp"
#include "system/version.hpp"

namespace gclab {
namespace {

class UnifiedLogWriter final : public LogWriter {
 public:
  UnifiedLogWriter(const Options& options, const UnifiedLog& log, LogClock clock, TextSink sink)
      : log_(log),
        dialect_(log_dialect_of(options)),
        decorations_(log.decorators, clock),
        sink_(std::move(sink)) {
    add_opening(options);
    flush();
  }

  void on_pause(const Pause& pause) override {
    note_stop(pause);
    using enum YoungAttempt::Outcome;
    const auto& young = pause.young_attempt;
    const bool turned_full = young && young->outcome != not_tried;
    const Occupancy& before = turned_full ? young->after : pause.before;
    const double offset_ms = turned_full ? young->duration_ms : 0;
    if (turned_full) {
      add_start(PauseKind::young, pause, pause.start_ms);
      add_young_outcome(pause, young->outcome == failed, pause.start_ms + offset_ms);
      add_end(pause.before, young->after, offset_ms);
      ++collection_;
    }
    add_start(pause.kind, pause, pause.start_ms + offset_ms);
    const double end_ms = pause.start_ms + pause.duration_ms;
    if (pause.kind == PauseKind::young) {
      add_young_outcome(pause, pause.promotion_failed, end_ms);
    } else {
      add_phases(pause.phases);
    }
    advance_to(end_ms);
    add_generations(before, pause.after);
    add_numbered("gc,metaspace",
                 "Metaspace: " + change(*pause.metadata_before, *pause.metadata_after));
    add_end(before, pause.after, pause.duration_ms - offset_ms);
    add_numbered("gc,cpu",
                 fmt::format("User={:.2f}s Sys={:.2f}s Real={:.2f}s", pause.user_ms / 1000,
                             pause.system_ms / 1000, pause.duration_ms / 1000));
    ++collection_;
    flush();
  }

  void finish(const std::vector<std::string>& heap_summary, double uptime_ms) override {
    add_safepoint();
    advance_to(uptime_ms);
    for (const std::string& line : heap_summary) add("gc,heap,exit", line);
    flush();
  }

 private:
  struct OpenStop {
    std::uint64_t number = 0;
    std::string operation;
    double since_last_ms = 0;
    double reaching_ms = 0;
    double total_ms = 0;
  };

  static std::string change(const SpaceUsage& before, const SpaceUsage& after) {
    return fmt::format("{}K({}K)->{}K({}K)", before.used / KB, before.capacity / KB,
                       after.used / KB, after.capacity / KB);
  }

  void advance_to(double uptime_ms) { now_ms_ = std::max(now_ms_, uptime_ms); }
  void flush() { sink_(std::exchange(lines_, {})); }

  void add(std::string_view tags, const std::string& text, LogLevel level = LogLevel::info) {
    if (log_.wants(tags, level)) lines_ += decorations_.next(now_ms_, level, tags) + text + '\n';
  }
  void add_numbered(std::string_view tags, const std::string& text,
                    LogLevel level = LogLevel::info) {
    add(tags, fmt::format("GC({}) {}", collection_, text), level);
  }

  void add_opening(const Options& options) {
    add("gc", "Using " + dialect_.collector);
    add("gc,init", fmt::format("Version: gclab {} ({})", version(), build_description()));
    add("gc,init", fmt::format("CPUs: {} available", available_cpus()));
    add("gc,init", fmt::format("Memory: {}M", available_memory_bytes() / MB));
    add("gc,init", fmt::format("Heap Initial Capacity: {}M", options.initial_heap_bytes / MB));
    add("gc,init", fmt::format("Heap Max Capacity: {}M", options.max_heap_bytes / MB));
    add("gc,init", fmt::format("Pre-touch: {}", options.pre_touch ? "Enabled" : "Disabled"));
    if (dialect_.style == LogDialect::Style::parallel) {
      add("gc,init", fmt::format("Parallel Workers: {}", options.gc_threads));
    }
  }

  void add_start(PauseKind kind, const Pause& pause, double start_ms) {
    title_ = fmt::format("Pause {} ({})", kind == PauseKind::full ? "Full" : "Young", pause.cause);
    advance_to(start_ms);
    add_numbered("gc,start", title_);
  }

  void add_end(const Occupancy& before, const Occupancy& after, double duration_ms) {
    add_numbered("gc",
                 fmt::format("{} {}M->{}M({}M) {:.3f}ms", title_, total_used(before) / MB,
                             total_used(after) / MB, total_capacity(after) / MB, duration_ms));
  }

  void add_young_outcome(const Pause& pause, bool failed, double end_ms) {
    advance_to(end_ms);
    if (failed) add_numbered("gc,promotion", "Promotion failed");
    if (!pause.tenuring || !dialect_.shows_threshold) return;
    const Tenuring& tenuring = *pause.tenuring;
    const std::string threshold =
        fmt::format("threshold {} (max threshold {})", tenuring.threshold, tenuring.max_threshold);
    add_numbered("gc,age",
                 fmt::format("Desired survivor size {} bytes, new {}",
                             tenuring.desired_survivor_bytes, threshold),
                 LogLevel::debug);
    if (dialect_.style == LogDialect::Style::parallel) return;
    add_numbered("gc,age", "Age table with " + threshold, LogLevel::trace);
    for (const std::string& row : dialect_.age_rows(tenuring)) {
      add_numbered("gc,age", row, LogLevel::trace);
    }
  }

  // Those before the first phase of marking belong to the young attempt.
  void add_phases(const std::vector<Phase>& phases) {
    const auto mark = std::ranges::find(phases, "mark", &Phase::name);
    for (auto phase = mark == phases.end() ? phases.begin() : mark; phase != phases.end();
         ++phase) {
      const std::string name = dialect_.phase_name(phase->name);
      if (name.empty()) continue;
      advance_to(phase->start_ms);
      add_numbered("gc,phases,start", name);
      advance_to(phase->start_ms + phase->duration_ms);
      add_numbered("gc,phases", fmt::format("{} {:.3f}ms", name, phase->duration_ms));
    }
  }

  void add_generations(const Occupancy& before, const Occupancy& after) {
    const auto part = [](const std::string& label, std::string_view name, const Occupancy& from,
                         const Occupancy& to) {
      const SpaceUsage* earlier = find_space(from, name);
      const SpaceUsage* later = find_space(to, name);
      return earlier && later ? label + ": " + change(*earlier, *later) : label;
    };
    const Occupancy earlier = dialect_.generations(before);
    const Occupancy later = dialect_.generations(after);
    for (const SpaceUsage& generation : earlier) {
      std::string text = part(std::string{generation.name}, generation.name, earlier, later);
      if (generation.name == dialect_.young) {
        text += part(" Eden", "eden", before, after) + part(" From", "survivor", before, after);
      }
      add_numbered("gc,heap", text);
    }
  }

  // A stop's line waits for the next stop, since until then it may gain another collection.
  void note_stop(const Pause& pause) {
    if (!stop_ || stop_->number != pause.stop) {
      add_safepoint();
      stop_ = {pause.stop, operation_for(pause.cause), pause.start_ms - now_ms_};
    }
    stop_->reaching_ms += pause.safepoint_ms;
    stop_->total_ms += pause.duration_ms;
  }

  std::string operation_for(const std::string& cause) const {
    const bool parallel = dialect_.style == LogDialect::Style::parallel;
    if (cause == "System.gc()") return parallel ? "ParallelGCSystemGC" : "GenCollectFull";
    if (cause == "Metadata GC Threshold") return "CollectForMetadataAllocation";
    return parallel ? "ParallelGCFailedAllocation" : "GenCollectForAllocation";
  }

  void add_safepoint() {
    if (!stop_) return;
    add("safepoint",
        fmt::format("Safepoint \"{}\", Time since last: {:.0f} ns, Reaching safepoint: {:.0f} ns, "
                    "At safepoint: {:.0f} ns, Total: {:.0f} ns",
                    stop_->operation, stop_->since_last_ms * 1e6, stop_->reaching_ms * 1e6,
                    (stop_->total_ms - stop_->reaching_ms) * 1e6, stop_->total_ms * 1e6));
  }

  UnifiedLog log_;
  LogDialect dialect_;
  Decorations decorations_;
  TextSink sink_;
  std::string lines_;  // not yet flushed
  double now_ms_ = 0;  // the stamp of the next line
  std::uint64_t collection_ = 0;
  std::string title_;  // of the collection between its start line and its end line
  std::optional<OpenStop> stop_;
};

}  // namespace

std::unique_ptr<LogWriter> make_unified_log(const Options& options, const UnifiedLog& log,
                                            LogClock clock, TextSink sink) {
  return std::make_unique<UnifiedLogWriter>(options, log, clock, std::move(sink));
}

}  // namespace gclab
