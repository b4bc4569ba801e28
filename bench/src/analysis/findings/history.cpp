#include "analysis/findings/history.hpp"

#include <algorithm>
#include <string_view>

namespace gclab::findings {
namespace {

Trigger trigger_of(const Pause& pause) {
  const std::string_view cause = pause.cause;
  if (cause == "System.gc()" || cause == "Diagnostic Command" ||
      cause.starts_with("Heap Inspection") || cause.starts_with("Heap Dump") ||
      cause.starts_with("JvmtiEnv")) {
    return Trigger::request;
  }
  // JDK 6 logs no cause, but shows the permanent generation full.
  const auto& metadata = pause.metadata_before;
  if (cause.starts_with("Metadata GC") || cause == "Permanent Generation Full" ||
      cause == "Last ditch collection" ||
      (cause.empty() && metadata && metadata->used > metadata->capacity / 200 * 199)) {
    return Trigger::metadata;
  }
  return Trigger::heap;
}

// A JVM does not say whom it waited for. gclab's heap does, and if for nobody, the time is its own.
double wait_for_mutators_ms(const Pause& pause) {
  return pause.workers.empty() || !pause.last_to_stop.empty() ? pause.safepoint_ms : 0;
}

PauseRow row_of(const Pause& pause) {
  const auto narrow = [](auto value) { return static_cast<float>(value); };
  PauseRow row{.start_ms = pause.start_ms,
               .duration_ms = narrow(pause.duration_ms),
               .wait_ms = narrow(wait_for_mutators_ms(pause)),
               .used_before = narrow(total_used(pause.before)),
               .used_after = narrow(total_used(pause.after)),
               .capacity = narrow(total_capacity(pause.after)),
               .promoted = narrow(pause.promoted_bytes),
               .kind = pause.kind,
               .trigger = trigger_of(pause)};
  const SpaceUsage* before = find_space(pause.before, "old");
  const SpaceUsage* after = find_space(pause.after, "old");
  if (before != nullptr && after != nullptr) {
    row.old_before = narrow(before->used);
    row.old_after = narrow(after->used);
    row.old_capacity = narrow(after->capacity);
  }
  return row;
}

// Whether some worker took part and yet none could steal. One that lacks a core takes no part.
bool had_nothing_to_steal(const Pause& pause) {
  bool tried = false;
  for (const WorkerRecord& worker : pause.workers) {
    if (worker.steals > 0) return false;
    tried |= worker.objects == 0 && !worker.spans.empty();
  }
  return tried;
}

void add_workers(WorkerTotals& totals, const Pause& pause) {
  constexpr std::uint64_t objects_worth_sharing = 10'000;
  std::uint64_t most = 0;
  std::uint64_t all = 0;
  for (const WorkerRecord& worker : pause.workers) {
    most = std::max(most, worker.objects);
    all += worker.objects;
  }
  if (pause.workers.size() < 2 || all < objects_worth_sharing) return;
  ++totals.collections;
  totals.with_nothing_to_steal += had_nothing_to_steal(pause) ? 1 : 0;
  totals.duration_ms += pause.duration_ms;
  totals.objects_of_busiest += most;
  totals.objects_of_each_other += (all - most) / (pause.workers.size() - 1);
}

}  // namespace

void History::add(const Pause& pause) {
  const PauseRow& row = pauses.emplace_back(row_of(pause));
  paused_ms += pause.duration_ms;
  add_workers(workers, pause);
  if (row.is_full() && row.trigger == Trigger::request) last_request = pause.cause;
  if (row.is_full() && row.trigger == Trigger::metadata && pause.metadata_before) {
    metadata_bytes = pause.metadata_before->used;
  }
  if (row.wait_ms > longest_wait_ms) {
    longest_wait_ms = row.wait_ms;
    slowest_mutator = pause.last_to_stop;
  }
}

}  // namespace gclab::findings
