// What the checks need of a run's pauses: a short row for each, and some totals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gclab/heap/events.hpp>

namespace gclab::findings {

// What asked for a collection. Only `heap` and `humongous` are a lack of room in it.
enum class Trigger : std::uint8_t { heap, humongous, system_gc, tool, metadata, code_cache };

// How a concurrent cycle ended in a pause.
enum class Setback : std::uint8_t { none, mode_failure, mode_interrupted, degenerated };

// Sizes are bytes, and 0 where the record does not tell. Seven digits are enough to judge by.
struct PauseRow {
  double start_ms = 0;
  float duration_ms = 0;
  float wait_ms = 0;  // for mutators to stop
  float cpu_ms = 0;
  float allocated = 0;  // since the pause before
  float used_before = 0;
  float used_after = 0;
  float wasted_after = 0;
  float capacity = 0;
  float old_before = 0;
  float old_after = 0;
  float old_capacity = 0;
  float promoted = 0;
  PauseKind kind = PauseKind::young;
  Trigger trigger = Trigger::heap;
  Setback setback = Setback::none;
  bool promotion_failed = false;
  bool is_remark = false;
  bool is_unbalanced = false;  // one worker traced most of many objects

  double end_ms() const { return start_ms + duration_ms; }
  bool is_full() const { return kind == PauseKind::full; }
  bool is_for_room() const { return trigger == Trigger::heap || trigger == Trigger::humongous; }
  bool is_full_for_room() const { return is_full() && is_for_room(); }
  bool collects_young() const { return kind == PauseKind::young || kind == PauseKind::mixed; }
};
static_assert(sizeof(PauseRow) <= 64);

// Of the collections that several workers had enough objects to share.
struct WorkerTotals {
  std::size_t collections = 0;
  std::size_t with_nothing_to_steal = 0;
  double duration_ms = 0;
  std::uint64_t objects_of_busiest = 0;
  std::uint64_t objects_of_each_other = 0;
};

struct History {
  std::vector<PauseRow> pauses;
  double paused_ms = 0;
  WorkerTotals workers;
  std::string last_tool;           // the cause of the last full collection that one asked for
  std::size_t metadata_bytes = 0;  // at the last full collection for metadata
  std::size_t region_bytes = 0;    // under G1: the greatest size that divides young's spaces
  bool has_permanent_generation = false;
  bool tells_cpu = false;
  double longest_wait_ms = 0;
  std::string slowest_mutator;  // in that wait

  void add(const Pause& pause);

 private:
  std::optional<PauseRow> last_measured_;
};

}  // namespace gclab::findings
