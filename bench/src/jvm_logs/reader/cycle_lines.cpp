#include "jvm_logs/reader/cycle_lines.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gclab::gc_log {
namespace {

// A row of ZGC's tables: "-  13M (21%)  13M (21%)  13M (21%)". A dash is 0.
struct TableRow {
  enum Column : std::uint8_t { mark_start, mark_end, relocate_start, relocate_end };

  explicit TableRow(Cursor in) {
    for (std::size_t& cell : bytes) {
      in.skip_spaces();
      if (in.skip("-")) continue;
      cell = in.size().value_or(0);
      in.skip_past(")");
    }
    in.skip_spaces();
    is_of_whole_heap = in.size().has_value();  // only that table goes on, with High and Low
  }

  std::array<std::size_t, 4> bytes{};
  bool is_of_whole_heap = false;
};

}  // namespace

bool CycleLines::read(std::optional<std::uint64_t> id, char generation, std::string_view message) {
  if (builder_.find(&Vocabulary::cycles, message)) {
    read_cycle(id, EventLine(message));
  } else if (begins(message, "Concurrent ")) {
    read_phase(id, EventLine(message));
  } else {
    return read_table(generation, Cursor{trim(message)});
  }
  return true;
}

void CycleLines::read_phase(std::optional<std::uint64_t> id, const EventLine& line) {
  if (!line.duration_ms) return;
  const auto inner = look_up(&Vocabulary::inner_phases, line.name);
  if (inner && inner.vocabulary->collector == builder_.run().collector) return;
  builder_.add_concurrent(line.name, *line.duration_ms);
  if (id) builder_.timeline().completed(*id);
  ended_ = id;
  last_with_phases_ = std::max(id, last_with_phases_);
  if (!line.heap) return;

  // Shenandoah's. It frees memory in two cleanups, of which the second may be missing.
  builder_.allocated(minus_or_zero(line.heap->after, line.heap->before));
  builder_.heap_changed(*line.heap, false);
  const bool young = std::ranges::count(line.remarks(), "Young") > 0;
  if (line.name != "Concurrent cleanup" || young) return;
  std::vector<CycleEnd>& cycles = builder_.facts().cycles;
  const CycleEnd end{builder_.timeline().now_ms(), line.heap->after, line.heap->capacity_after};
  if (std::exchange(last_cleaned_, id) == id && id) {
    cycles.back() = end;
  } else {
    cycles.push_back(end);
  }
}

// The whole cycle stands in for its phases where they are not logged.
void CycleLines::read_cycle(std::optional<std::uint64_t> id, const EventLine& line) {
  const bool minor = line.name == "Minor Collection";
  if (line.rest.starts_with("Aborted") || line.name.ends_with("Aborted")) return;
  if (!line.heap && !line.duration_ms) {
    if (!line.is_start()) builder_.unreadable_collections(1);
    if (line.remarks().empty()) return;
    builder_.trigger = line.remarks().front();
    if (!minor) major_cause_ = builder_.trigger;
    return;
  }
  if (line.heap) {
    builder_.event(std::nullopt);
    if (line.heap->capacity_after > 0) implied_capacity_ = line.heap->capacity_after;
  }
  if (id) builder_.timeline().completed(*id);
  if (line.duration_ms && last_with_phases_ < id) {
    builder_.add_concurrent(line.name, *line.duration_ms);
    ended_ = id;
  }
  if (!line.heap) return;

  if (minor || last_minor_ < id) builder_.heap_changed(*line.heap, false);  // else they overlap
  if (minor) {
    last_minor_ = id;
    builder_.trigger = major_cause_;
    return;
  }
  const std::size_t live = std::exchange(live_, std::nullopt).value_or(line.heap->after);
  builder_.facts().cycles.push_back(
      {builder_.timeline().now_ms(), live, capacity_ > 0 ? capacity_ : implied_capacity_});
}

bool CycleLines::read_table(char generation, Cursor in) {
  if (in.skip("Max Capacity: ")) {
    builder_.run().max_heap_bytes = in.size().value_or(0);
  } else if (in.skip("Capacity:")) {
    capacity_ = TableRow(in).bytes[TableRow::relocate_end];
  } else if (in.skip("Used:")) {
    const TableRow used(in);
    if (used.is_of_whole_heap && generation != 'O') give_pauses_occupancy(used.bytes);
  } else if (in.skip("Live:")) {
    const std::size_t live = TableRow(in).bytes[TableRow::relocate_end];
    if (generation == 'Y' || generation == 'y') {
      young_live_ = live;
    } else {
      live_ = live + young_live_;
    }
  } else if (in.skip("Allocated:")) {
    if (generation != 'O') builder_.allocated(TableRow(in).bytes[TableRow::relocate_end]);
  } else {
    return false;
  }
  return true;
}

// ZGC's pauses change nothing, and the table tells what was in use at each.
void CycleLines::give_pauses_occupancy(std::span<const std::size_t> used) {
  constexpr std::string_view by_column[] = {"Pause Mark Start", "Pause Mark End",
                                            "Pause Relocate Start"};
  std::vector<Pause>& pauses = builder_.run().pauses;
  for (auto pause = pauses.rbegin(); pause != pauses.rend() && pause->before.empty(); ++pause) {
    const auto column = std::ranges::find(by_column, pause->name) - by_column;
    if (column == std::ssize(by_column)) return;
    pause->before = pause->after = {{"heap", used[static_cast<std::size_t>(column)], capacity_}};
    if (column == TableRow::mark_start) return;
  }
}

}  // namespace gclab::gc_log
