#include "analysis/findings/history.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>

namespace gclab::findings {
namespace {

Trigger trigger_of(const Pause& pause) {
  const std::string_view cause = pause.cause;
  if (cause == "System.gc()") return Trigger::system_gc;
  if (cause == "G1 Humongous Allocation") return Trigger::humongous;
  if (cause.starts_with("CodeCache GC")) return Trigger::code_cache;
  if (cause == "Diagnostic Command" || cause.starts_with("Heap Inspection") ||
      cause.starts_with("Heap Dump") || cause.starts_with("JvmtiEnv")) {
    return Trigger::tool;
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

Setback setback_of(const Pause& pause) {
  if (pause.reason.starts_with("concurrent mode failure")) return Setback::mode_failure;
  if (pause.reason.starts_with("concurrent mode interrupted")) return Setback::mode_interrupted;
  return pause.name.starts_with("Pause Degenerated") ? Setback::degenerated : Setback::none;
}

// Young's gain counts even while a concurrent sweep shrinks old.
float allocated_between(const PauseRow& last, const PauseRow& next) {
  const float gain = next.used_before - last.used_after;
  const bool by_space = last.old_capacity > 0 && next.old_capacity > 0;
  return std::max(0.0F, gain + (by_space ? std::max(0.0F, last.old_after - next.old_before) : 0));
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
               .cpu_ms = narrow(pause.user_ms + pause.system_ms),
               .used_before = narrow(total_used(pause.before)),
               .used_after = narrow(total_used(pause.after)),
               .capacity = narrow(total_capacity(pause.after)),
               .promoted = narrow(pause.promoted_bytes),
               .kind = pause.kind,
               .trigger = trigger_of(pause),
               .setback = setback_of(pause),
               .promotion_failed = pause.promotion_failed,
               .is_remark = pause.kind == PauseKind::cycle && pause.name.ends_with("Remark")};
  for (const SpaceUsage& space : pause.after) row.wasted_after += narrow(space.wasted);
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

// Returns whether the others did little beside the busiest.
bool add_workers(WorkerTotals& totals, const Pause& pause) {
  constexpr std::uint64_t objects_worth_sharing = 10'000;
  std::uint64_t most = 0;
  std::uint64_t all = 0;
  for (const WorkerRecord& worker : pause.workers) {
    most = std::max(most, worker.objects);
    all += worker.objects;
  }
  if (pause.workers.size() < 2 || all < objects_worth_sharing) return false;
  ++totals.collections;
  totals.with_nothing_to_steal += had_nothing_to_steal(pause) ? 1 : 0;
  totals.duration_ms += pause.duration_ms;
  totals.objects_of_busiest += most;
  const std::uint64_t each_other = (all - most) / (pause.workers.size() - 1);
  totals.objects_of_each_other += each_other;
  return each_other <= most / 4;
}

}  // namespace

void History::add(const Pause& pause) {
  PauseRow& row = pauses.emplace_back(row_of(pause));
  if (row.capacity > 0) {
    if (last_measured_) row.allocated = allocated_between(*last_measured_, row);
    last_measured_ = row;
  }
  tells_cpu |= row.cpu_ms > 0;
  paused_ms += pause.duration_ms;
  row.is_unbalanced = add_workers(workers, pause);
  if (row.is_full() && row.trigger == Trigger::tool) last_tool = pause.cause;
  if (row.is_full() && row.trigger == Trigger::metadata) {
    if (pause.metadata_before) metadata_bytes = pause.metadata_before->used;
    has_permanent_generation = pause.cause.empty() || pause.cause.starts_with("Permanent");
  }
  for (const SpaceUsage& space : pause.before) {
    if (space.name != "eden" && space.name != "survivor") continue;
    region_bytes = std::gcd(region_bytes, std::gcd(space.used, space.capacity));
  }
  if (row.wait_ms > longest_wait_ms) {
    longest_wait_ms = row.wait_ms;
    slowest_mutator = pause.last_to_stop;
  }
}

}  // namespace gclab::findings
