#include "jvm_logs/reader/run_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <gclab/heap/errors.hpp>

#include "system/counted.hpp"

namespace gclab::gc_log {

RunBuilder::RunBuilder(const std::string& name) {
  run().workload = name;
  run().collector = "java";
  run().log.emplace();
}

void RunBuilder::has_words_of(const Vocabulary& vocabulary) {
  if (!other_collector_.empty() && vocabulary.collector == other_collector_) refuse_as_mixed();
  if (collector_named_ || vocabulary.collector.empty()) return;
  if (vocabulary_ != nullptr && vocabulary_ >= &vocabulary) return;
  vocabulary_ = &vocabulary;
  run().collector = vocabulary.collector;
}

void RunBuilder::collector_is(std::string collector) {
  const bool follows_another =
      collector_named_ && timeline_.at_start() && collector != run().collector;
  other_collector_ = follows_another ? run().collector : "";
  run().collector = std::move(collector);
  collector_named_ = true;
}

void RunBuilder::refuse(std::string_view why) const {
  throw BadInput(fmt::format("{}, line {}: {}", file_.log.run.workload, file_.log.lines, why));
}

void RunBuilder::refuse_long_line() const {
  const std::string why =
      fmt::format("a line longer than the limit of 1 MB (line {})", file_.log.lines);
  if (is_gc_log_) throw BadInput(fmt::format("{} has {}", file_.log.run.workload, why));
  throw NotALog(fmt::format("{} is no GC log: it has {}", file_.log.run.workload, why));
}

void RunBuilder::refuse_as_folded() const {
  refuse(
      "a long line was folded in two, as by a mail or a terminal, so collections cannot be read. "
      "Use the file that the JVM wrote");
}

void RunBuilder::refuse_as_mixed() const {
  refuse(
      "the log mixes the lines of two JVMs. Keep one JVM's lines, as with grep for its process id "
      "or prefix");
}

void RunBuilder::event(std::optional<std::uint64_t> id) {
  is_gc_log();
  const bool oldest_first = timeline_.event(id);
  if (timeline_.mixes_jvms()) refuse_as_mixed();
  if (oldest_first) return;
  refuse("the lines are out of order, with the newest first. Reverse them, as with tac");
}

void RunBuilder::add(Collection& collection, std::optional<std::uint64_t> id,
                     double before_stamp_ms) {
  Pause& pause = collection.pause;
  event(pause.kind == PauseKind::cycle ? std::nullopt : id);
  if (id) timeline_.completed(*id);
  if (collection.upgraded_to_full) pause.kind = PauseKind::full;
  if (pause.cause.empty()) pause.cause = trigger;
  find(&Vocabulary::causes, pause.cause);
  if (collection.changes.heap) heap_changed(*collection.changes.heap, true);
  if (pause.kind == PauseKind::cycle && last_pause() != nullptr) {
    collection.changes.divide_heap_like(last_pause()->after);
  }
  collection.size_regions(region_bytes);
  collection.changes.apply_to(pause);
  pause.start_ms = timeline_.now_ms() - before_stamp_ms;
  run().pauses.push_back(std::move(pause));
  collection = {};
  phase_was_last_ = false;
  const bool has_serial_rules = run().collector == "java-serial" || run().collector == "java-cms";
  if (run().runtime.starts_with("gclab ") && has_serial_rules) fold_young_attempt();
}

// gclab's Serial and CMS record a young collection that turned full as one pause, and log two.
// Only the second has lines for the spaces.
void RunBuilder::fold_young_attempt() {
  std::vector<Pause>& pauses = run().pauses;
  if (pauses.size() < 2) return;
  Pause& young = pauses[pauses.size() - 2];
  Pause& full = pauses.back();
  const bool lacks_spaces = young.after.size() < full.before.size();
  if (young.kind != PauseKind::young || full.kind != PauseKind::full || !lacks_spaces) return;
  full.start_ms = young.start_ms;
  full.duration_ms += young.duration_ms;
  full.promotion_failed = young.promotion_failed;
  pauses.erase(pauses.end() - 2);
}

Pause RunBuilder::take_last_pause() {
  Pause pause = std::move(run().pauses.back());
  run().pauses.pop_back();
  timeline_.forget_last_event();
  return pause;
}

void RunBuilder::add_concurrent(std::string_view name, double duration_ms, double cpu_ms) {
  run().concurrent.push_back(
      {std::string(name), timeline_.now_ms() - duration_ms, duration_ms, cpu_ms});
  phase_was_last_ = true;
}

void RunBuilder::add_stall(double duration_ms, bool for_relocation) {
  run().stalls.push_back({timeline_.now_ms() - duration_ms, duration_ms, for_relocation});
}

void RunBuilder::heap_changed(const Change& heap, bool in_pause) {
  allocated(minus_or_zero(heap.before, heap_used_.value_or(heap.before)));
  heap_used_ = heap.after;
  frees_between_pauses_ |= !in_pause;
}

// A JVM's pause begins once the threads have stopped. One of gclab's includes the wait.
void RunBuilder::safepoint_took(double wait_ms, double total_ms) {
  std::vector<Pause>& pauses = run().pauses;
  const std::size_t first = std::exchange(first_pause_of_safepoint_, pauses.size());
  const std::span inside = std::span(pauses).subspan(std::min(first, pauses.size()));
  double outside_ms = total_ms;
  for (const Pause& pause : inside) outside_ms -= pause.duration_ms;
  constexpr double rounding_ms = 0.001;
  const bool included =
      !inside.empty() && std::abs(outside_ms) < rounding_ms * static_cast<double>(inside.size());
  if (!inside.empty()) inside.front().safepoint_ms = wait_ms;
  if (included) return;
  facts().safepoint_wait_ms += wait_ms;
  facts().longest_safepoint_wait_ms = std::max(facts().longest_safepoint_wait_ms, wait_ms);
  facts().other_stops_ms += std::max(0.0, outside_ms - wait_ms);
}

void RunBuilder::cpu_took(double user_ms, double system_ms) {
  if (phase_was_last_) {
    // A JVM gives the whole process's time here, so a thread's own figure is kept if there is one.
    double& cpu_ms = run().concurrent.back().cpu_ms;
    if (cpu_ms == 0) cpu_ms = user_ms + system_ms;
  } else if (Pause* pause = last_pause()) {
    pause->user_ms = user_ms;
    pause->system_ms = system_ms;
  }
}

void RunBuilder::ran_out_of(std::string_view what) {
  constexpr std::size_t longest = 200;
  if (!std::exchange(run().out_of_memory, true)) facts().exhausted = what.substr(0, longest);
}

void RunBuilder::unreadable_collections(std::size_t count) {
  if (file_.unreadable == 0) first_unreadable_line_ = file_.log.lines;
  file_.unreadable += count;
}

void RunBuilder::escaped_collection() {
  skip_lines();
  unreadable_collections(1);
  file_.has_json_escapes = true;
}

void RunBuilder::check_readable() const {
  const Run& run = file_.log.run;
  const std::size_t read = run.pauses.size() + run.log->cycles.size();
  if (file_.unreadable > read) {
    throw BadInput(
        fmt::format("{} has {} that cannot be read, and {} that can; see line {}. {}", run.workload,
                    counted(file_.unreadable, "collection"), read, first_unreadable_line_,
                    file_.has_json_escapes ? json_escapes_cause
                                           : "Its lines were cut, joined or escaped, as by a web "
                                             "page or a mail. Use the file that the JVM wrote"));
  }
  if (lacks_pause_lines_ && read == 0) {
    throw BadInput(run.workload +
                   " tells of collections but not how long they took. Add the tag gc: -Xlog:gc*");
  }
  if (is_gc_log_ && stamped_lines_ > 0 && read == 0) {
    throw NoCollections(
        fmt::format("{} has no collection that can be read, but {} with the JVM's time stamp that "
                    "cannot. They seem to be cut short; use the file that the JVM wrote",
                    run.workload, counted(stamped_lines_, "line")));
  }
  if (is_gc_log_ || file_.ends_in_collection) return;
  if (file_.log.lines == 0) throw NotALog(run.workload + " is no GC log: it is empty");
  throw NotALog(
      fmt::format("{} is no GC log: none of its {} tells of a collection or a heap. gclab reads "
                  "the output of -Xlog:gc* or -XX:+PrintGCDetails",
                  run.workload, counted(file_.log.lines, "line")));
}

LogFile RunBuilder::finish() && {
  check_readable();
  timeline_.finish();
  if (frees_between_pauses_) run().allocated_bytes = allocated_bytes_;
  return std::move(file_);
}

}  // namespace gclab::gc_log
