// JDK 8's log: a line of nested brackets for each pause.
#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {
namespace {

// What the logs of all collectors share.
class ClassicLogWriter : public LogWriter {
 public:
  ClassicLogWriter(const Options& options, LogClock clock, TextSink sink)
      : LogWriter(options, std::move(sink)), log_(options.classic_log), clock_(clock) {}

  void finish(const std::vector<std::string>& heap_summary, double /*uptime_ms*/) override {
    if (!log_.details) return;
    for (const std::string& line : heap_summary) sink_(line + '\n');
  }

 protected:
  static std::string times(double user_ms, double system_ms, double real_ms) {
    return fmt::format(" [Times: user={:.2f} sys={:.2f}, real={:.2f} secs] \n", user_ms / 1000,
                       system_ms / 1000, real_ms / 1000);
  }
  static std::string change(const SpaceUsage& before, const SpaceUsage& after) {
    return fmt::format("{}K->{}K({}K)", before.used / KB, after.used / KB, after.capacity / KB);
  }
  static std::string heap_change(const Occupancy& before, const Occupancy& after) {
    return change({"", total_used(before)}, {"", total_used(after), total_capacity(after)});
  }
  static std::string metaspace(const Pause& pause) {
    if (pause.kind != PauseKind::full) return "";
    return fmt::format(", [Metaspace: {}]", change(*pause.metadata_before, *pause.metadata_after));
  }
  static std::string closing(double ms) { return fmt::format(", {:.7f} secs]", ms / 1000); }

  std::string stamps(double ms) const {
    return (log_.date_stamps ? clock_.iso_time(ms) + ": " : "") +
           (log_.time_stamps ? fmt::format("{:.3f}: ", ms / 1000) : "");
  }

  // It breaks into the line of its collection.
  std::string tenuring(const std::optional<Tenuring>& state) const {
    if (!log_.tenuring_distribution || !state || !shows_threshold_) return "";
    std::string text =
        fmt::format("\nDesired survivor size {} bytes, new threshold {} (max {})\n",
                    state->desired_survivor_bytes, state->threshold, state->max_threshold);
    for (const std::string& row : age_rows(*state)) text += row + '\n';
    return text;
  }

  const ClassicLog log_;

 private:
  LogClock clock_;
};

class GenerationsLogWriter final : public ClassicLogWriter {
 public:
  using ClassicLogWriter::ClassicLogWriter;

  void on_pause(const Pause& pause) override {
    if (pause.kind == PauseKind::young && dialect_.classic_names.contains(pause.cause)) {
      scavenge_before_remark_ = pause;
      return;
    }
    sink_(lines_of(pause));
    scavenge_before_remark_.reset();
    if (pause.kind == PauseKind::cycle) in_cycle_ = true;
    if (pause.kind == PauseKind::full) in_cycle_ = false;
  }

  void on_notice(const Notice& notice) override {
    if (notice.kind == Notice::Kind::policy)
      note_ = name_in(dialect_.classic_names, notice.text, note_);
  }

  void on_concurrent_phase_start(const ConcurrentPhase& phase) override {
    if (phase.name == dialect_.cycle.last_phase) in_cycle_ = false;
    if (log_.details) sink_(fmt::format("{}[{}-start]\n", stamps(phase.start_ms), name_of(phase)));
  }

  void on_concurrent_phase(const ConcurrentPhase& phase) override {
    if (!log_.details) return;
    sink_(fmt::format("{}{}[{}: {:.3f}/{:.3f} secs]{}", std::exchange(note_, ""),
                      stamps(phase.start_ms + phase.duration_ms), name_of(phase),
                      phase.cpu_ms / 1000, phase.duration_ms / 1000,
                      times(phase.cpu_ms, 0, phase.duration_ms)));
  }

 private:
  using Outcome = YoungAttempt::Outcome;

  bool is_serial() const { return has_style(LogDialect::Style::serial); }

  std::string lines_of(const Pause& pause) const {
    if (log_.details) return detailed_line(pause);
    if (log_.enabled) return brief_lines(pause);
    return tenuring(scavenge_before_remark_.value_or(pause).tenuring);
  }

  std::string name_of(const ConcurrentPhase& phase) const {
    return name_in(dialect_.classic_names, phase.name, phase.name);
  }

  static std::string heap_level(const Occupancy& spaces) {
    return fmt::format("{}K({}K)", total_used(spaces) / KB, total_capacity(spaces) / KB);
  }

  std::string opening(PauseKind kind, const std::string& cause, double start_ms) const {
    return fmt::format("{}[{}GC ({}) ", stamps(start_ms), kind == PauseKind::full ? "Full " : "",
                       cause);
  }

  std::string brief_young_line(const Pause& pause, bool failed, const Occupancy& after,
                               double duration_ms) const {
    std::string text = opening(PauseKind::young, pause.cause, pause.start_ms);
    text += failed ? (is_serial() ? "" : "--") : tenuring(pause.tenuring);
    if (!failed || !is_serial()) text += ' ' + heap_change(pause.before, after);
    return text + closing(duration_ms) + '\n';
  }

  // A pause that turned full is two lines, which divide its time.
  std::string brief_lines(const Pause& pause) const {
    if (pause.kind == PauseKind::cycle) return cycle_line(pause) + '\n';
    if (pause.kind != PauseKind::full) {
      return brief_young_line(pause, pause.promotion_failed, pause.after, pause.duration_ms);
    }
    const auto full_line = [&](const Occupancy& before, double offset_ms) {
      return opening(PauseKind::full, pause.cause, pause.start_ms + offset_ms) + ' ' +
             heap_change(before, pause.after) + closing(pause.duration_ms - offset_ms) + '\n';
    };
    const auto& young = pause.young_attempt;
    if (!young || young->outcome == Outcome::skipped || young->outcome == Outcome::not_tried) {
      return full_line(pause.before, 0);
    }
    return brief_young_line(pause, young->outcome == Outcome::failed, young->after,
                            young->duration_ms) +
           full_line(young->after, young->duration_ms);
  }

  // As CMS's initial mark and remark, of which the one with phases also tells young's occupancy.
  // A young collection that belongs to it breaks into its line, and counts towards its time.
  std::string cycle_line(const Pause& pause) const {
    const std::optional<Pause>& young = scavenge_before_remark_;
    const Pause& first = young ? *young : pause;
    const std::string young_lines = young ? lines_of(*young) : "";
    std::string text = opening(pause.kind, pause.name, first.start_ms);
    const Occupancy spaces = dialect_.generations(pause.after);
    const std::string label = name_in(dialect_.classic_names, pause.name, "");
    if (log_.details && !label.empty()) {
      std::string phases;
      for (const Phase& phase : pause.phases) {
        const std::string name = name_in(dialect_.classic_names, phase.name, "");
        if (!name.empty())
          phases += stamps(phase.start_ms) + '[' + name + closing(phase.duration_ms);
      }
      if (!phases.empty()) {
        const SpaceUsage before = dialect_.generations(first.before).front();
        text += fmt::format("[YG occupancy: {} K ({} K)]{}{}", before.used / KB,
                            before.capacity / KB, young_lines, phases);
      }
      text += fmt::format("[{}: {}]", label, heap_level({spaces.back()}));
    } else {
      text += young_lines;
    }
    return text + ' ' + heap_level(pause.after) +
           closing(pause.duration_ms + (young ? young->duration_ms : 0));
  }

  std::string detailed_line(const Pause& pause) const {
    const std::string ending = times(pause.user_ms, pause.system_ms, pause.duration_ms);
    if (pause.kind == PauseKind::cycle) return cycle_line(pause) + ending;
    const bool has_turned_full = pause.young_attempt && pause.cause != "System.gc()";
    const PauseKind began_as = has_turned_full ? PauseKind::young : pause.kind;
    std::string text = opening(began_as, pause.cause, pause.start_ms);
    text += is_serial() ? serial_brackets(pause) : parallel_brackets(pause);
    text += heap_change(pause.before, pause.after);
    return text + metaspace(pause) + closing(pause.duration_ms) + ending;
  }

  std::string parallel_brackets(const Pause& pause) const {
    Occupancy before = dialect_.generations(pause.before);
    const Occupancy after = dialect_.generations(pause.after);
    if (pause.kind == PauseKind::young && has_style(LogDialect::Style::parallel)) before.resize(1);
    std::string text = pause.promotion_failed ? "--" : tenuring(pause.tenuring);
    for (const SpaceUsage& generation : before) {
      if (const SpaceUsage* later = find_space(after, generation.name)) {
        text += fmt::format("[{}: {}] ", generation.name, change(generation, *later));
      }
    }
    return text;
  }

  std::string young_bracket(const Pause& pause, bool failed, const Occupancy& after,
                            double duration_ms) const {
    return fmt::format(
        "{}[{}{}: {}{}", stamps(pause.start_ms), dialect_.young.name,
        failed ? dialect_.promotion_failed : tenuring(pause.tenuring),
        change(dialect_.generations(pause.before).front(), dialect_.generations(after).front()),
        closing(duration_ms));
  }

  std::string old_bracket(const Pause& pause, const Occupancy& before, double offset_ms) const {
    const bool asked_for = pause.cause == "System.gc()" || pause.cause == "Heap Dump Initiated GC";
    const char* loss = asked_for ? " (concurrent mode interrupted)" : " (concurrent mode failure)";
    return fmt::format(
        "{}[{}{}: {}{} ", stamps(pause.start_ms + offset_ms), dialect_.old.name,
        in_cycle_ ? loss : "",
        change(dialect_.generations(before).back(), dialect_.generations(pause.after).back()),
        closing(pause.duration_ms - offset_ms));
  }

  std::string serial_brackets(const Pause& pause) const {
    if (pause.kind != PauseKind::full) {
      return young_bracket(pause, pause.promotion_failed, pause.after,
                           pause.duration_ms - pause.safepoint_ms) +
             ' ';
    }
    const auto& young = pause.young_attempt;
    if (!young || young->outcome == Outcome::not_tried) {
      return old_bracket(pause, pause.before, pause.safepoint_ms);
    }
    return young_bracket(pause, young->outcome == Outcome::failed, young->after,
                         young->duration_ms) +
           old_bracket(pause, young->after, young->duration_ms);
  }

  std::optional<Pause> scavenge_before_remark_;
  std::string note_;       // goes before the end of the phase under way
  bool in_cycle_ = false;  // which a full collection throws away
};

// G1's, in which the sizes have a line of their own. Phases that JDK 8 lacks are left out.
class RegionsLogWriter final : public ClassicLogWriter {
 public:
  using ClassicLogWriter::ClassicLogWriter;

  void on_pause(const Pause& pause) override {
    if (!log_.enabled) return sink_(tenuring(pause.tenuring));
    std::string text = stamps(pause.start_ms) + '[' + title(pause) + tenuring(pause.tenuring) +
                       outcome(pause) + closing(pause.duration_ms) + '\n';
    if (log_.details && pause.kind != PauseKind::cycle) text += sizes_line(pause);
    if (log_.details) text += times(pause.user_ms, pause.system_ms, pause.duration_ms);
    if (pause.kind == PauseKind::full && is_marking_)
      text += stamps(pause.start_ms + pause.duration_ms) + "[GC concurrent-mark-abort]\n";
    if (!is_evacuation(pause)) is_marking_ = false;
    sink_(text);
  }

  void on_concurrent_phase_start(const ConcurrentPhase& phase) override {
    if (!is_logged(phase)) return;
    is_marking_ = phase.name != dialect_.cycle.last_phase;
    sink_(phase_opening(phase, phase.start_ms) + "-start]\n");
  }

  void on_concurrent_phase(const ConcurrentPhase& phase) override {
    if (!is_logged(phase)) return;
    sink_(phase_opening(phase, phase.start_ms + phase.duration_ms) + "-end" +
          closing(phase.duration_ms) + '\n');
  }

 private:
  static bool is_evacuation(const Pause& pause) {
    return pause.kind == PauseKind::young || pause.kind == PauseKind::mixed;
  }
  static bool is_remark(const Pause& pause) { return pause.name == "Pause Remark"; }
  bool is_logged(const ConcurrentPhase& phase) const {
    return log_.enabled && dialect_.classic_names.contains(phase.name);
  }

  std::string phase_opening(const ConcurrentPhase& phase, double ms) const {
    return stamps(ms) + "[GC concurrent-" + dialect_.classic_names.at(phase.name);
  }

  std::string title(const Pause& pause) const {
    if (pause.kind == PauseKind::full) return fmt::format("Full GC ({}) ", pause.cause);
    if (pause.kind == PauseKind::cycle) return is_remark(pause) ? "GC remark" : "GC cleanup";
    return fmt::format("GC pause ({}) {}", pause.cause,
                       name_in(dialect_.classic_names, pause.name, "(young)"));
  }

  std::string outcome(const Pause& pause) const {
    if (is_remark(pause)) return "";
    if (log_.details && is_evacuation(pause))
      return pause.promotion_failed ? " (to-space exhausted)" : "";
    return (pause.promotion_failed ? "-- " : " ") + heap_change(pause.before, pause.after);
  }

  static std::string sizes_line(const Pause& pause) {
    const auto size = [](std::size_t bytes) {
      return bytes == 0 ? "0.0B" : fmt::format("{:.1f}K", static_cast<double>(bytes) / KB);
    };
    const auto sizes = [&](const Occupancy& spaces) {
      const SpaceUsage& eden = *find_space(spaces, "eden");
      return std::array{
          fmt::format("{}({})", size(eden.used), size(eden.capacity)),
          size(find_space(spaces, "survivor")->used),
          fmt::format("{}({})", size(total_used(spaces)), size(total_capacity(spaces)))};
    };
    const std::array before = sizes(pause.before);
    const std::array after = sizes(pause.after);
    return fmt::format("   [Eden: {}->{} Survivors: {}->{} Heap: {}->{}]{}\n", before[0], after[0],
                       before[1], after[1], before[2], after[2], metaspace(pause));
  }

  bool is_marking_ = false;
};

}  // namespace

std::unique_ptr<LogWriter> make_classic_log(const Options& options, LogClock clock, TextSink sink) {
  if (options.log_dialect.style == LogDialect::Style::regions)
    return std::make_unique<RegionsLogWriter>(options, clock, std::move(sink));
  return std::make_unique<GenerationsLogWriter>(options, clock, std::move(sink));
}

}  // namespace gclab
