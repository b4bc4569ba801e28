// Puts the parts of log files in order, on one clock, and says what is not known of the whole.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include <gclab/heap/errors.hpp>

#include "jvm_logs/reader/cursor.hpp"
#include "jvm_logs/reader/log_file.hpp"
#include "system/counted.hpp"

namespace gclab::gc_log {
namespace {

using Clock = Part::Clock;
using Start = Part::Start;
using Chain = std::vector<std::size_t>;

double length_ms(const Part& part) { return part.last_ms - part.first_ms; }

// Whether one JVM may have written `next` after `part`.
bool continues(const Part& part, const Part& next) {
  constexpr double disorder_ms = 50;  // among threads that log
  constexpr double drift_ms = 2000;   // of the date against the uptime
  if (next.start == Start::certain || next.clock != part.clock) return false;
  const double gap_ms = next.first_ms - part.last_ms;
  if (gap_ms < -disorder_ms || next.last_ms < part.last_ms) return false;
  const bool numbered = part.first_id && next.first_id;
  if (numbered && next.last_id < part.last_id + (next.clock == Clock::none ? 1 : 0)) return false;
  if (part.date_at_zero_ms && next.date_at_zero_ms) {
    return std::abs(*next.date_at_zero_ms - *part.date_at_zero_ms) < drift_ms + next.last_ms / 1000;
  }
  return numbered || (next.clock != Clock::none && gap_ms <= length_ms(part) + length_ms(next));
}

// Sorts stretches of log into those of one JVM each, by the parts that each begins and ends with.
// The chains are in the order of their earliest indices.
std::vector<Chain> chains_of(std::span<const Part> firsts, std::span<const Part> lasts) {
  constexpr std::ptrdiff_t most_candidates = 100;  // which keeps the time linear
  Chain order(firsts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(firsts[i].date_at_zero_ms.value_or(0) + firsts[i].first_ms,
                     firsts[i].first_id);
  });
  std::vector<Chain> chains;
  for (const std::size_t i : order) {
    Chain* best = nullptr;
    for (Chain& chain : std::span(chains).last(
             static_cast<std::size_t>(std::min(std::ssize(chains), most_candidates)))) {
      const Part& last = lasts[chain.back()];
      if (!continues(last, firsts[i])) continue;
      if (best == nullptr || last.last_ms > lasts[best->back()].last_ms) best = &chain;
    }
    (best != nullptr ? *best : chains.emplace_back()).push_back(i);
  }
  std::ranges::sort(chains, {}, [](const Chain& chain) { return std::ranges::min(chain); });
  return chains;
}

// A path without the numbers, dates and endings that rotation and packing add to its last name.
std::string rotation_stem(const std::string& path) {
  const std::size_t name_at = path.rfind('/') + 1;
  std::string name = path.substr(name_at);
  for (const std::string_view ending : {".gz", ".bz2", ".xz", ".zst", ".lz4", ".current"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  std::erase_if(name, [](char c) { return !is_letter(c); });
  return path.substr(0, name_at) + name;
}

template <class Event>
void append(std::vector<Event>& to, std::vector<Event>& from) {
  std::ranges::move(std::exchange(from, {}), std::back_inserter(to));
}

// What describes the JVM is in the earliest file, and how it ended in the latest.
void append_file(LogFile& whole, LogFile& next) {
  Run& run = whole.log.run;
  Run& more = next.log.run;
  const EventCounts before = count_events(run);
  for (Part part : next.parts) {
    for (EventCounts* counts : {&part.begin, &part.end}) {
      *counts = {counts->pauses + before.pauses, counts->concurrent + before.concurrent,
                 counts->stalls + before.stalls, counts->cycles + before.cycles};
    }
    whole.parts.push_back(part);
  }
  append(run.pauses, more.pauses);
  append(run.concurrent, more.concurrent);
  append(run.stalls, more.stalls);
  append(run.log->cycles, more.log->cycles);
  if (run.collector == "java") run.collector = more.collector;
  if (more.allocated_bytes) *more.allocated_bytes += run.allocated_bytes.value_or(0);
  if (more.allocated_bytes) run.allocated_bytes = more.allocated_bytes;
  if (!std::exchange(run.out_of_memory, run.out_of_memory || more.out_of_memory)) {
    run.log->exhausted = more.log->exhausted;
  }
  run.max_heap_bytes = std::max(run.max_heap_bytes, more.max_heap_bytes);
  run.final = std::move(more.final);
  run.log->safepoint_wait_ms += more.log->safepoint_wait_ms;
  run.log->other_stops_ms += more.log->other_stops_ms;
  run.log->longest_safepoint_wait_ms =
      std::max(run.log->longest_safepoint_wait_ms, more.log->longest_safepoint_wait_ms);
  whole.log.lines += next.log.lines;
  whole.log.skipped_lines += next.log.skipped_lines;
  whole.unreadable += next.unreadable;
  whole.has_json_escapes |= next.has_json_escapes;
  whole.ends_in_collection = next.ends_in_collection;
}

// Whether `next` is a full collection that began before the program could allocate again.
bool follows_in_stop(const Pause& pause, const Pause& next) {
  const bool may_lead_to_it = pause.kind == PauseKind::young ||
                              (pause.kind == PauseKind::full && next.cause == "Allocation Failure");
  return may_lead_to_it && next.kind == PauseKind::full && !next.before.empty() &&
         total_used(next.before) == total_used(pause.after);
}

class Joiner {
 public:
  explicit Joiner(LogFile& file) : file_(file), run_(file.log.run) {}

  GcLog join() && {
    const std::vector<Chain> jvms = chains_of(file_.parts, file_.parts);
    check_one_after_another(jvms);
    for (const Chain& jvm : jvms) lay(jvm);
    sort_events();
    name_collector();
    describe_time(jvms);
    describe_gaps();
    return std::move(file_.log);
  }

 private:
  // Only the first JVM may lack its start. Lines that alternate between two JVMs also look like
  // many restarts, but of which each begins and ends later than the last.
  void check_one_after_another(std::span<const Chain> jvms) const {
    std::size_t climbing = 0;
    for (std::size_t i = 1; i < jvms.size(); ++i) {
      const Part& previous = file_.parts[jvms[i - 1].front()];
      const Part& part = file_.parts[jvms[i].front()];
      const bool climbs = part.first_ms > previous.first_ms && part.last_ms > previous.last_ms;
      climbing = climbs && part.start != Start::certain && !part.date_at_zero_ms ? climbing + 1 : 0;
      if (part.start != Start::unknown && climbing < 4) continue;
      throw BadInput(fmt::format(
          "{}, line {}: the log steps back, though no JVM starts there. It mixes the lines of two "
          "JVMs, or its lines are out of order. Keep one JVM's lines, as with grep for its "
          "process id or prefix, or sort them by time",
          run_.workload, part.line));
    }
  }

  // Moves one JVM's events to where the last one's ended.
  void lay(const Chain& jvm) {
    const Part* previous = nullptr;
    double shift_ms = 0;
    missing_ += missing_from(jvm);
    for (const std::size_t index : jvm) {
      const Part& part = file_.parts[index];
      const std::size_t lost = previous != nullptr && previous->first_id && part.first_id
                                   ? minus_or_zero(*part.first_id, previous->last_id + 1)
                                   : 0;
      // The time of a missing file would pass for time without pauses.
      if (previous == nullptr || lost > 2) shift_ms = end_ms_ - origin_ms(part);
      if (previous == nullptr && !first_shift_ms_) first_shift_ms_ = shift_ms;
      if (lost > 2) lost_between_files_ += lost;
      shift(part, shift_ms);
      previous = &part;
    }
  }

  // The numbers with which no event ends. A cycle may end in a later file than it began in.
  std::size_t missing_from(const Chain& jvm) const {
    std::optional<std::uint64_t> first;
    std::uint64_t last = 0;
    std::size_t completed = 0;
    for (const std::size_t index : jvm) {
      const Part& part = file_.parts[index];
      if (!part.first_id) continue;
      first = std::min(*part.first_id, first.value_or(*part.first_id));
      last = std::max(last, part.last_id);
      completed += part.completed_ids;
    }
    return first ? minus_or_zero(last - *first + 1, completed) : 0;
  }

  static bool starts_at_zero(const Part& part) {
    if (part.clock == Clock::none) return true;
    if (part.clock == Clock::uptime && part.start == Start::certain) return true;
    return part.first_ms <= latest_start_ms && (part.start == Start::certain || !part.first_id);
  }

  // The time before a rotated file's first stamp is not known to be free of pauses.
  double origin_ms(const Part& part) const {
    if (starts_at_zero(part)) return 0;
    if (part.begin.pauses == part.end.pauses) return part.first_ms;
    return std::min(part.first_ms, run_.pauses[part.begin.pauses].start_ms);
  }

  template <class Event>
  static std::span<Event> events_of(std::vector<Event>& events, const Part& part,
                                    std::size_t EventCounts::*count) {
    return std::span(events).subspan(part.begin.*count, part.end.*count - part.begin.*count);
  }

  void shift(const Part& part, double shift_ms) {
    const auto move = [shift_ms](double& time_ms) { time_ms = std::max(0.0, time_ms + shift_ms); };
    const bool shares_stops = run_.runtime.starts_with("gclab ");
    const Pause* previous = nullptr;
    for (Pause& pause : events_of(run_.pauses, part, &EventCounts::pauses)) {
      // Stamps are rounded to milliseconds, which must not make pauses overlap.
      pause.start_ms = std::max(pause.start_ms + shift_ms, pause_end_ms_);
      pause_end_ms_ = pause.start_ms + pause.duration_ms;
      const bool shares = shares_stops && previous != nullptr && follows_in_stop(*previous, pause);
      pause.stop = shares ? previous->stop : stops_++;
      previous = &pause;
      double phase_start_ms = pause.start_ms;
      for (Phase& phase : pause.phases) {
        phase.start_ms = std::exchange(phase_start_ms, phase_start_ms + phase.duration_ms);
      }
    }
    for (auto& phase : events_of(run_.concurrent, part, &EventCounts::concurrent)) {
      move(phase.start_ms);
    }
    for (Stall& stall : events_of(run_.stalls, part, &EventCounts::stalls)) move(stall.start_ms);
    for (auto& cycle : events_of(run_.log->cycles, part, &EventCounts::cycles)) move(cycle.time_ms);
    end_ms_ = std::max({end_ms_, pause_end_ms_, part.last_ms + shift_ms});
  }

  void sort_events() {
    const auto sort = [](auto& events, auto key) {
      if (!std::ranges::is_sorted(events, {}, key)) std::ranges::stable_sort(events, {}, key);
    };
    sort(run_.pauses, &Pause::stop);
    sort(run_.concurrent, &ConcurrentPhase::start_ms);
    sort(run_.stalls, &Stall::start_ms);
    sort(run_.log->cycles, &CycleEnd::time_ms);
  }

  void name_collector() {
    if (run_.collector == "java-serial") run_.gc_threads = 1;
    if (run_.collector == "java-cms") {  // which shares this name with G1 in a unified log
      for (Pause& pause : run_.pauses) {
        if (pause.name == "Pause Remark") pause.name = "CMS Final Remark";
      }
    }
    if (run_.collector == "java-zgc" && run_.pauses.empty()) {
      run_.log->pauses_logged = run_.log->cycles.empty() && run_.stalls.empty();
    }
    if (run_.runtime.starts_with("gclab ") && run_.collector.starts_with("java-")) {
      run_.collector.erase(0, std::string_view{"java-"}.size());
    }
  }

  void describe_time(std::span<const Chain> jvms) {
    const Part& first = file_.parts[jvms.front().front()];
    const auto told = std::ranges::find_if_not(run_.pauses, &Occupancy::empty, &Pause::before);
    run_.initial = told == run_.pauses.end() ? run_.final : told->before;
    if (first.start == Start::certain || starts_at_zero(first)) {
      for (SpaceUsage& space : run_.initial) space.used = 0;
    }
    if (jvms.size() > 1) {
      note(fmt::format("the clock starts again {}; the parts are laid end to end",
                       counted(jvms.size() - 1, "time")));
    }
    run_.has_instants = first.clock != Clock::none;
    if (!run_.has_instants)
      return note("without time stamps it tells neither throughput nor rates");
    run_.wall_ms = end_ms_;
    if (*first_shift_ms_ != 0) note("times count from its first time stamp");
    if (jvms.size() > 1 || lost_between_files_ > 0) return;
    if (first.clock == Clock::uptime) run_.log->uptime_ms = 0 - *first_shift_ms_;
    if (first.date_at_zero_ms) run_.log->date_ms = *first.date_at_zero_ms - *first_shift_ms_;
  }

  void describe_gaps() {
    std::vector<std::string>& caveats = run_.log->caveats;
    const std::size_t events = run_.pauses.size() + run_.log->cycles.size();
    if (file_.ends_in_collection && events == 0) {
      throw BadInput(run_.workload + " is cut off in its first collection, so it tells of none");
    }
    if (file_.ends_in_collection) note("left out the last collection, whose end is missing");
    if (file_.unreadable > 0) {
      caveats.push_back(fmt::format(
          "The log is only partly understood: {} could not be read, so the figures are too low.",
          counted(file_.unreadable, "collection")));
    }
    if (file_.has_json_escapes) caveats.push_back(fmt::format("{}.", json_escapes_cause));
    // A JVM now and then takes a number for a collection that it does not run.
    const std::size_t missing = minus_or_zero(missing_, file_.unreadable);
    if (missing > 2 + events / 20 || lost_between_files_ > 0) {
      caveats.push_back(fmt::format(
          "The log is only partly there: by their numbers, it lacks about {} or cannot be read "
          "there, so the figures are too low.",
          counted(std::max(missing, lost_between_files_), "collection")));
    }
    if (!run_.log->pauses_logged) {
      caveats.emplace_back("The log does not show ZGC's pauses. For them, use -Xlog:gc*.");
    }
  }

  void note(std::string_view text) {
    file_.log.notes.push_back(fmt::format("{}: {}.", run_.workload, text));
  }

  LogFile& file_;
  Run& run_;
  double end_ms_ = 0;
  double pause_end_ms_ = 0;
  std::uint64_t stops_ = 0;
  std::optional<double> first_shift_ms_;
  std::size_t missing_ = 0;
  std::size_t lost_between_files_ = 0;
};

GcLog join_chain(std::vector<LogFile>& files, const Chain& chain) {
  LogFile& whole = files[chain.front()];
  for (const std::size_t i : std::span(chain).subspan(1)) append_file(whole, files[i]);
  GcLog& log = whole.log;
  if (chain.size() > 1) {
    log.run.workload += fmt::format(" and {}", counted(chain.size() - 1, "later file"));
  }
  log.notes.push_back(fmt::format("{}: skipped {} of {}.", log.run.workload, log.skipped_lines,
                                  counted(log.lines, "line")));
  return Joiner(whole).join();
}

}  // namespace

std::vector<GcLog> join_log_files(std::vector<LogFile> files) {
  std::map<std::string, Chain> sets;
  for (std::size_t i = 0; i < files.size(); ++i) {
    sets[rotation_stem(files[i].log.run.workload)].push_back(i);
  }
  std::map<std::size_t, GcLog> by_first_file;
  for (const auto& [stem, set] : sets) {
    std::vector<Part> firsts;
    std::vector<Part> lasts;
    for (const std::size_t i : set) {
      firsts.push_back(files[i].parts.front());
      lasts.push_back(files[i].parts.back());
    }
    for (Chain& chain : chains_of(firsts, lasts)) {
      for (std::size_t& index : chain) index = set[index];
      by_first_file.emplace(std::ranges::min(chain), join_chain(files, chain));
    }
  }
  std::vector<GcLog> logs;
  logs.reserve(by_first_file.size());
  for (auto& [index, log] : by_first_file) logs.push_back(std::move(log));
  return logs;
}

}  // namespace gclab::gc_log
