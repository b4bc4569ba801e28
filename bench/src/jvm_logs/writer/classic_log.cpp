// JDK 8's log: a line of nested brackets for each pause.
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

#include "jvm_logs/writer/dialect.hpp"
#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {
namespace {

class ClassicLogWriter final : public LogWriter {
 public:
  ClassicLogWriter(const Options& options, LogClock clock, TextSink sink)
      : log_(options.classic_log),
        dialect_(log_dialect_of(options)),
        clock_(clock),
        sink_(std::move(sink)) {}

  void on_pause(const Pause& pause) override {
    if (log_.details) {
      sink_(detailed_line(pause));
    } else if (log_.enabled) {
      sink_(brief_lines(pause));
    } else {
      sink_(tenuring(pause.tenuring));
    }
  }

  void finish(const std::vector<std::string>& heap_summary, double /*uptime_ms*/) override {
    if (!log_.details) return;
    for (const std::string& line : heap_summary) sink_(line + '\n');
  }

 private:
  using Outcome = YoungAttempt::Outcome;

  bool is_serial() const { return dialect_.style == LogDialect::Style::serial; }

  static std::string change(const SpaceUsage& before, const SpaceUsage& after) {
    return fmt::format("{}K->{}K({}K)", before.used / KB, after.used / KB, after.capacity / KB);
  }
  static std::string heap_change(const Occupancy& before, const Occupancy& after) {
    return change(whole_heap(before), whole_heap(after));
  }
  static std::string closing(double ms) { return fmt::format(", {:.7f} secs]", ms / 1000); }

  std::string stamps(double ms) const {
    return (log_.date_stamps ? clock_.local_time(ms) + ": " : "") +
           (log_.time_stamps ? fmt::format("{:.3f}: ", ms / 1000) : "");
  }

  std::string opening(PauseKind kind, const std::string& cause, double start_ms) const {
    return fmt::format("{}[{}GC ({}) ", stamps(start_ms), kind == PauseKind::full ? "Full " : "",
                       cause);
  }

  // It breaks into the line of its collection.
  std::string tenuring(const std::optional<Tenuring>& state) const {
    if (!log_.tenuring_distribution || !state || !dialect_.shows_threshold) return "";
    std::string text =
        fmt::format("\nDesired survivor size {} bytes, new threshold {} (max {})\n",
                    state->desired_survivor_bytes, state->threshold, state->max_threshold);
    for (const std::string& row : dialect_.age_rows(*state)) text += row + '\n';
    return text;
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
    if (pause.kind == PauseKind::young) {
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

  std::string detailed_line(const Pause& pause) const {
    const PauseKind began_as = pause.young_attempt ? PauseKind::young : pause.kind;
    std::string text = opening(began_as, pause.cause, pause.start_ms);
    text += is_serial() ? serial_brackets(pause) : parallel_brackets(pause);
    text += heap_change(pause.before, pause.after);
    if (pause.kind == PauseKind::full) {
      text +=
          fmt::format(", [Metaspace: {}]", change(*pause.metadata_before, *pause.metadata_after));
    }
    return text + closing(pause.duration_ms) +
           fmt::format(" [Times: user={:.2f} sys={:.2f}, real={:.2f} secs] \n",
                       pause.user_ms / 1000, pause.system_ms / 1000, pause.duration_ms / 1000);
  }

  std::string parallel_brackets(const Pause& pause) const {
    Occupancy before = dialect_.generations(pause.before);
    const Occupancy after = dialect_.generations(pause.after);
    if (pause.kind == PauseKind::young && dialect_.style != LogDialect::Style::plain) {
      before.resize(1);
    }
    std::string text = pause.promotion_failed ? "--" : tenuring(pause.tenuring);
    for (const SpaceUsage& generation : before) {
      if (const SpaceUsage* later = find_space(after, generation.name)) {
        text += fmt::format("[{}: {}] ", generation.name, change(generation, *later));
      }
    }
    return text;
  }

  std::string def_new_bracket(const Pause& pause, bool failed, const Occupancy& after,
                              double duration_ms) const {
    return fmt::format(
        "{}[DefNew{}: {}{}", stamps(pause.start_ms),
        failed ? " (promotion failed) " : tenuring(pause.tenuring),
        change(dialect_.generations(pause.before).front(), dialect_.generations(after).front()),
        closing(duration_ms));
  }

  std::string tenured_bracket(const Pause& pause, const Occupancy& before, double offset_ms) const {
    return fmt::format(
        "{}[Tenured: {}{} ", stamps(pause.start_ms + offset_ms),
        change(dialect_.generations(before).back(), dialect_.generations(pause.after).back()),
        closing(pause.duration_ms - offset_ms));
  }

  std::string serial_brackets(const Pause& pause) const {
    if (pause.kind == PauseKind::young) {
      return def_new_bracket(pause, pause.promotion_failed, pause.after,
                             pause.duration_ms - pause.safepoint_ms) +
             ' ';
    }
    const auto& young = pause.young_attempt;
    if (!young || young->outcome == Outcome::not_tried) {
      return tenured_bracket(pause, pause.before, pause.safepoint_ms);
    }
    return def_new_bracket(pause, young->outcome == Outcome::failed, young->after,
                           young->duration_ms) +
           tenured_bracket(pause, young->after, young->duration_ms);
  }

  ClassicLog log_;
  LogDialect dialect_;
  LogClock clock_;
  TextSink sink_;
};

}  // namespace

std::unique_ptr<LogWriter> make_classic_log(const Options& options, LogClock clock, TextSink sink) {
  return std::make_unique<ClassicLogWriter>(options, clock, std::move(sink));
}

}  // namespace gclab
