// Unified logging as in JDK 17. Lines are written after their pause has ended, and carry the
// instants at which what they tell happened.
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>
#include <gclab/support/machine.hpp>

#include "jvm_logs/writer/log_writer.hpp"
#include "system/process.hpp"

namespace gclab {
namespace {

// What one of the brackets that open a line holds.
std::string decoration(LogDecorator decorator, const LogClock& clock, double uptime_ms,
                       LogLevel level, std::string_view tags) {
  constexpr std::array levels{"trace", "debug", "info", "warning", "error"};
  utsname system{};
  switch (decorator) {
    case LogDecorator::time:
      return clock.iso_time(uptime_ms);
    case LogDecorator::utctime:
      return clock.iso_time(uptime_ms, /*utc=*/true);
    case LogDecorator::uptime:
      return fmt::format("{:.3f}s", uptime_ms / 1000);
    case LogDecorator::timemillis:
      return fmt::format("{}ms", clock.since_epoch(uptime_ms).count() / 1'000'000);
    case LogDecorator::uptimemillis:
      return fmt::format("{:.0f}ms", uptime_ms);
    case LogDecorator::timenanos:
      return fmt::format("{}ns", clock.since_epoch(uptime_ms).count());
    case LogDecorator::uptimenanos:
      return fmt::format("{:.0f}ns", uptime_ms * 1e6);
    case LogDecorator::hostname:
      uname(&system);
      return system.nodename;
    case LogDecorator::pid:
      return std::to_string(getpid());
    case LogDecorator::tid:
      return std::to_string(syscall(SYS_gettid));
    case LogDecorator::level:
      return levels.at(static_cast<std::size_t>(level));
    case LogDecorator::tags:
      break;
  }
  return std::string(tags);
}

class UnifiedLogWriter final : public LogWriter {
 public:
  UnifiedLogWriter(const Options& options, const UnifiedLog& log, LogClock clock, TextSink sink)
      : LogWriter(options, std::move(sink)), log_(log), clock_(clock) {
    if (const auto threads = options.collector_flags.find("ConcGCThreads");
        threads != options.collector_flags.end())
      marking_threads_ = threads->second;
    add_opening(options);
    flush();
  }

  void on_pause(const Pause& pause) override {
    if (has_regions()) add_attempt(pause);
    note_stop(pause);
    if (pause.kind == PauseKind::cycle) {
      join_cycle(pause.name, pause.start_ms);
      add_start(name_in(dialect_.unified_names, pause.name, pause.name), pause.start_ms);
      advance_to(pause.start_ms + pause.duration_ms);
      add_end(pause.before, pause.after, pause.duration_ms);
    } else {
      add_collection(pause);
    }
    add_numbered("gc,cpu",
                 fmt::format("User={:.2f}s Sys={:.2f}s Real={:.2f}s", pause.user_ms / 1000,
                             pause.system_ms / 1000, pause.duration_ms / 1000));
    if (pause.name == "Pause Remark") end_marking();
    if (pause.kind == PauseKind::full) end_cycle(/*aborted=*/true);
    flush();
  }

  void on_stall(const Stall& stall) override {
    advance_to(stall.start_ms + stall.duration_ms);
    add("gc", fmt::format("Allocation Stall (mutator) {:.3f}ms", stall.duration_ms));
    flush();
  }

  void on_concurrent_phase_start(const ConcurrentPhase& phase) override {
    join_cycle(phase.name, phase.start_ms);
    const bool is_g1_marking = has_regions() && phase.name == "Concurrent Mark From Roots";
    if (is_g1_marking) {
      cycle_->marking_since_ms = phase.start_ms;
      add_numbered(phase_tags(), "Concurrent Mark");
    }
    add_numbered(phase_tags(), phase.name);
    if (is_g1_marking)
      add_numbered("gc,task",
                   fmt::format("Using {0} workers of {0} for marking", marking_threads_));
    flush();
  }

  void on_concurrent_phase(const ConcurrentPhase& phase) override {
    if (cycle_) number_ = cycle_->number;
    advance_to(phase.start_ms + phase.duration_ms);
    add_numbered(phase_tags(), fmt::format("{} {:.3f}ms", phase.name, phase.duration_ms));
    if (phase.name == dialect_.cycle.last_phase) end_cycle(/*aborted=*/false);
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
    bool has_compacted = false;
  };

  struct Cycle {
    std::uint64_t number = 0;
    std::string first_step;
    std::string title;
    double start_ms = 0;
    std::optional<double> marking_since_ms = {};
    std::optional<double> end_ms = {};
  };

  static std::string change(const SpaceUsage& before, const SpaceUsage& after) {
    return fmt::format("{}K({}K)->{}K({}K)", before.used / KB, before.capacity / KB,
                       after.used / KB, after.capacity / KB);
  }

  bool has_regions() const { return has_style(LogDialect::Style::regions); }
  std::size_t region_bytes() const { return std::max<std::size_t>(dialect_.region_bytes, 1); }
  void advance_to(double uptime_ms) { now_ms_ = std::max(now_ms_, uptime_ms); }
  void flush() { sink_(std::exchange(lines_, {})); }

  void add(std::string_view tags, const std::string& text, LogLevel level = LogLevel::info) {
    if (!log_.wants(tags, level)) return;
    for (const LogDecorator decorator : log_.decorators) {
      const std::string inside = decoration(decorator, clock_, now_ms_, level, tags);
      widths_[decorator] = std::max(widths_[decorator], inside.size());
      lines_ += fmt::format("[{:<{}}]", inside, widths_[decorator]);
    }
    lines_ += (log_.decorators.empty() ? "" : " ") + text + '\n';
  }
  void add_numbered(std::string_view tags, const std::string& text,
                    LogLevel level = LogLevel::info) {
    add(tags, fmt::format("GC({}) {}", number_, text), level);
  }

  void add_opening(const Options& options) {
    add("gc", "Using " + dialect_.title);
    add("gc,init", fmt::format("Version: gclab {} ({})", version(), build_description()));
    add("gc,init", fmt::format("CPUs: {} available", available_cpus()));
    add("gc,init", fmt::format("Memory: {}M", available_memory_bytes() / MB));
    add("gc,init", fmt::format("Heap Initial Capacity: {}M", options.initial_heap_bytes / MB));
    add("gc,init", fmt::format("Heap Max Capacity: {}M", options.max_heap_bytes / MB));
    add("gc,init", fmt::format("Pre-touch: {}", options.pre_touch ? "Enabled" : "Disabled"));
    if (has_regions()) add("gc,init", fmt::format("Heap Region Size: {}M", region_bytes() / MB));
    if (has_style(LogDialect::Style::parallel) || options.gc_threads > 1) {
      add("gc,init", fmt::format("Parallel Workers: {}", options.gc_threads));
    }
  }

  // G1 announces the full collections with which it tries to serve an allocation.
  void add_attempt(const Pause& pause) {
    if (pause.cause != "G1 Compaction Pause") return;
    const bool is_second = stop_ && stop_->number == pause.stop && stop_->has_compacted;
    advance_to(pause.start_ms);
    add("gc,ergo", is_second ? "Attempting maximum full compaction clearing soft references"
                             : "Attempting full compaction");
  }

  // A pause that turned full is two collections.
  void add_collection(const Pause& pause) {
    using enum YoungAttempt::Outcome;
    const auto& young = pause.young_attempt;
    const bool turned_full = young && young->outcome != not_tried;
    const Occupancy& before = turned_full ? young->after : pause.before;
    const double offset_ms = turned_full ? young->duration_ms : 0;
    if (turned_full) {
      number_ = next_number_++;
      add_start(fmt::format("Pause Young ({})", pause.cause), pause.start_ms);
      add_young_outcome(pause, young->outcome == failed, pause.start_ms + offset_ms);
      add_end(pause.before, young->after, offset_ms);
    }
    number_ = next_number_++;
    const std::string name = pause.name.empty() ? default_pause_name(pause.kind) : pause.name;
    add_start(fmt::format("{} ({})", name, pause.cause), pause.start_ms + offset_ms);
    const bool full = pause.kind == PauseKind::full;
    if (has_regions()) {
      add_numbered("gc,task", fmt::format("Using {0} workers of {0} for {1}", pause.workers.size(),
                                          full ? "full compaction" : "evacuation"));
    }
    const double end_ms = pause.start_ms + pause.duration_ms;
    if (full) {
      if (!has_regions() && pause.reason.starts_with("concurrent mode "))
        add_numbered("gc", 'C' + pause.reason.substr(1, pause.reason.find(':') - 1),
                     LogLevel::debug);
      add_full_phases(pause);
    } else {
      add_young_outcome(pause, pause.promotion_failed, end_ms);
      add_young_phases(pause);
    }
    advance_to(end_ms);
    has_regions() ? add_regions(pause) : add_generations(before, pause.after);
    add_numbered("gc,metaspace",
                 "Metaspace: " + change(*pause.metadata_before, *pause.metadata_after));
    add_end(before, pause.after, pause.duration_ms - offset_ms);
  }

  void add_start(std::string title, double start_ms) {
    title_ = std::move(title);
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
    if (failed && has_regions()) add_numbered("gc", "To-space exhausted");
    if (failed && !has_regions()) add_numbered("gc,promotion", "Promotion failed");
    if (!pause.tenuring || !shows_threshold_) return;
    const Tenuring& tenuring = *pause.tenuring;
    const std::string threshold =
        fmt::format("threshold {} (max threshold {})", tenuring.threshold, tenuring.max_threshold);
    add_numbered("gc,age",
                 fmt::format("Desired survivor size {} bytes, new {}",
                             tenuring.desired_survivor_bytes, threshold),
                 LogLevel::debug);
    if (has_style(LogDialect::Style::parallel)) return;
    add_numbered("gc,age", "Age table with " + threshold, LogLevel::trace);
    for (const std::string& row : age_rows(tenuring)) {
      add_numbered("gc,age", row, LogLevel::trace);
    }
  }

  void add_young_phases(const Pause& pause) {
    if (dialect_.young_phases.empty()) return;
    double other_ms = pause.duration_ms;
    for (const Phase& phase : pause.phases) {
      const std::string name = name_in(dialect_.young_phases, phase.name, "");
      if (name.empty()) continue;
      add_numbered("gc,phases", fmt::format("  {}: {:.1f}ms", name, phase.duration_ms));
      other_ms -= phase.duration_ms;
    }
    add_numbered("gc,phases", fmt::format("  Other: {:.1f}ms", std::max(other_ms, 0.0)));
  }

  // After a young attempt, the phases before marking are its own.
  void add_full_phases(const Pause& pause) {
    const std::vector<Phase>& phases = pause.phases;
    const LogNames& names = dialect_.full_phases;
    auto phase = std::ranges::find(phases, "mark", &Phase::name);
    if (!pause.young_attempt || phase == phases.end()) phase = phases.begin();
    for (; phase != phases.end(); ++phase) {
      const std::string name = name_in(names, phase->name, names.empty() ? phase->name : "");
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
      std::string text = part(generation.name, generation.name, earlier, later);
      if (generation.name == dialect_.young.name) {
        text += part(" Eden", "eden", before, after) + part(" From", "survivor", before, after);
      }
      add_numbered("gc,heap", text);
    }
  }

  // Eden and survivor also tell how many regions they may have.
  void add_regions(const Pause& pause) {
    for (const RegionCount& before : pause.regions_before) {
      const auto after = std::ranges::find(pause.regions_after, before.role, &RegionCount::role);
      if (before.role == "humongous") add_numbered("gc,heap", "Archive regions: 0->0");
      std::string text = fmt::format("{} regions: {}->{}", before.role, before.regions,
                                     after == pause.regions_after.end() ? 0 : after->regions);
      text.front() = static_cast<char>(std::toupper(text.front()));
      const SpaceUsage* space = find_space(pause.after, before.role);
      if (space != nullptr && (before.role == "eden" || before.role == "survivor")) {
        text += fmt::format("({})", space->capacity / region_bytes());
      }
      add_numbered("gc,heap", text);
    }
  }

  // The steps of a concurrent cycle share a number. A step that began before its cycle was aborted
  // still belongs to it.
  void join_cycle(const std::string& step, double start_ms) {
    const bool over = !cycle_ || (cycle_->end_ms && start_ms >= *cycle_->end_ms);
    const bool is_new = over || (step == cycle_->first_step && start_ms > cycle_->start_ms);
    const LogDialect::Cycle& words = dialect_.cycle;
    if (is_new) {
      cycle_ = {next_number_++, step, step == words.last_phase ? words.undone_title : words.title,
                start_ms};
    }
    number_ = cycle_->number;
    advance_to(start_ms);
    if (is_new && !cycle_->title.empty()) add_numbered("gc", cycle_->title);
  }

  // G1's "Concurrent Mark" encloses two phases and the remark.
  void end_marking() {
    if (!cycle_ || !cycle_->marking_since_ms) return;
    add_numbered(phase_tags(),
                 fmt::format("Concurrent Mark {:.3f}ms", now_ms_ - *cycle_->marking_since_ms));
  }

  void end_cycle(bool aborted) {
    if (!cycle_ || cycle_->end_ms) return;
    cycle_->end_ms = now_ms_;
    number_ = cycle_->number;
    if (cycle_->title.empty()) return;
    if (aborted) add_numbered("gc,marking", "Concurrent Mark Abort");
    add_numbered("gc", fmt::format("{} {:.3f}ms", cycle_->title, now_ms_ - cycle_->start_ms));
  }

  const char* phase_tags() const { return dialect_.cycle.title.empty() ? "gc" : "gc,marking"; }

  // A stop's line waits for the next stop, since until then it may gain another collection.
  void note_stop(const Pause& pause) {
    if (!stop_ || stop_->number != pause.stop) {
      add_safepoint();
      stop_ = {pause.stop, operation_for(pause), pause.start_ms - stop_ended_ms_};
    }
    stop_->reaching_ms += pause.safepoint_ms;
    stop_->has_compacted = pause.kind == PauseKind::full;
    stop_->total_ms += pause.duration_ms;
    stop_ended_ms_ = pause.start_ms + pause.duration_ms;
  }

  std::string operation_for(const Pause& pause) const {
    if (pause.cause == "Metadata GC Threshold") return "CollectForMetadataAllocation";
    return name_in(dialect_.operations, pause.name,
                   name_in(dialect_.operations, pause.cause, dialect_.usual_operation));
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
  LogClock clock_;
  double marking_threads_ = 1;
  std::map<LogDecorator, std::size_t> widths_;  // a bracket is as wide as it has ever been
  std::string lines_;                           // not yet flushed
  double now_ms_ = 0;                           // the stamp of the next line
  std::uint64_t number_ = 0;  // of the collection or cycle that lines now speak of
  std::uint64_t next_number_ = 0;
  std::string title_;  // of the collection between its start line and its end line
  std::optional<OpenStop> stop_;
  double stop_ended_ms_ = 0;
  std::optional<Cycle> cycle_;  // the latest
};

}  // namespace

std::unique_ptr<LogWriter> make_unified_log(const Options& options, const UnifiedLog& log,
                                            LogClock clock, TextSink sink) {
  return std::make_unique<UnifiedLogWriter>(options, log, clock, std::move(sink));
}

}  // namespace gclab
