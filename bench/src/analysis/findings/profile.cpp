#include "analysis/findings/profile.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

namespace gclab::findings {
namespace {

Family family_of(std::string_view collector) {
  constexpr std::pair<std::string_view, Family> families[] = {{"java", Family::generational},
                                                              {"serial", Family::generational},
                                                              {"parallel", Family::generational},
                                                              {"parnew", Family::generational},
                                                              {"cms", Family::cms},
                                                              {"g1", Family::g1},
                                                              {"zgc", Family::zgc},
                                                              {"shenandoah", Family::shenandoah}};
  if (collector.starts_with("java-")) collector.remove_prefix(std::string_view("java-").size());
  const auto* found = std::ranges::find(families, collector, [](auto& each) { return each.first; });
  return found == std::end(families) ? Family::other : found->second;
}

Exhausted exhausted_in(const Run& run) {
  if (!run.out_of_memory) return Exhausted::nothing;
  const std::string& message = run.log ? run.log->exhausted : run.error;
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("irect buffer memory")) return Exhausted::direct_buffers;
  if (says("Metaspace") || says("class space") || says("PermGen")) return Exhausted::metadata;
  const bool heap = !run.log || says("Java heap space") || says("GC overhead limit");
  return heap ? Exhausted::heap : Exhausted::other;
}

// Calls `take` with each pause and a sample of what it left.
template <class Take>
void for_each_sample(const Profile& profile, Take take) {
  double paused_ms = 0;
  double allocated = 0;
  for (std::size_t i = 0; const PauseRow& row : profile.history.pauses) {
    allocated += row.allocated;
    const double progress = profile.run.has_instants ? row.start_ms - paused_ms : allocated;
    take(row, LiveSample{row.start_ms, progress, row.used_after, row.capacity, i++});
    paused_ms += row.duration_ms;
  }
}

}  // namespace

Profile::Profile(const Run& of_run, const History& of_history)
    : run(of_run),
      history(of_history),
      family(family_of(run.collector)),
      exhausted(exhausted_in(run)) {
  measure_rates();
  sample_collections();
  measure_live_data();
}

// Boehm's collector sweeps lazily, and tells only of blocks that are wholly free.
bool Profile::counts_holes() const { return run.collector == "boehm"; }

bool Profile::live_is_exact() const {
  if (!live_is_measured || counts_holes()) return false;
  const std::optional<std::size_t> peak = std::ranges::max(collected, {}, &LiveSample::bytes).pause;
  return peak && history.pauses[*peak].is_full();
}

double Profile::heap_limit() const {
  return std::max(static_cast<double>(run.max_heap_bytes), peak_capacity);
}

void Profile::measure_rates() {
  double collections = 0;
  for (const PauseRow& row : history.pauses) {
    allocated += row.allocated;
    peak_capacity = std::max<double>(peak_capacity, row.capacity);
    if (!row.collects_young()) continue;
    ++collections;
    if (row.old_capacity > 0) young_capacity = row.capacity - row.old_capacity;
  }
  if (collections > 0) eden = allocated / collections;
  if (run.allocated_bytes) allocated = static_cast<double>(*run.allocated_bytes);
  if (!run.has_instants) return;
  elapsed_ms = run.wall_ms.value_or(history.pauses.empty() ? 0 : history.pauses.back().end_ms());
  if (elapsed_ms > history.paused_ms) {
    allocation_rate = 1000 * allocated / (elapsed_ms - history.paused_ms);
  }
}

// A cycle frees old some time after its remark, by sweeping or by mixed collections. So its sample
// is the least that any pause leaves until the next remark. The last may not have got that far.
void Profile::sample_collections() {
  std::optional<LiveSample> cycle;
  bool after_remark = false;
  double at_remark = 0;
  const auto end_cycle = [&] {
    if (cycle) collected.push_back(*std::exchange(cycle, std::nullopt));
  };
  const std::span<const CycleEnd> ends = run.log ? run.log->cycles : std::span<const CycleEnd>{};
  auto next_end = ends.begin();
  double paused_ms = 0;
  const auto take_ends_until = [&](double time_ms) {
    for (; next_end != ends.end() && next_end->time_ms <= time_ms; ++next_end) {
      const auto capacity = static_cast<double>(next_end->capacity);
      peak_capacity = std::max(peak_capacity, capacity);
      collected.push_back({next_end->time_ms, next_end->time_ms - paused_ms,
                           static_cast<double>(next_end->live_bytes), capacity, std::nullopt});
    }
  };
  for_each_sample(*this, [&](const PauseRow& row, const LiveSample& sample) {
    take_ends_until(row.start_ms);
    paused_ms += row.duration_ms;
    if (row.is_remark) {
      end_cycle();
      after_remark = true;
    } else if (row.capacity == 0) {
      return;
    } else if (row.is_full()) {
      cycle.reset();
      after_remark = false;
      collected.push_back(sample);
    } else if (after_remark && row.collects_young()) {
      if (!cycle) at_remark = sample.bytes;
      if (!cycle || sample.bytes < cycle->bytes) cycle = sample;
    }
  });
  if (cycle && cycle->bytes < at_remark) end_cycle();
  take_ends_until(HUGE_VAL);
}

void Profile::measure_live_data() {
  for (const LiveSample& sample : collected) live = std::max(live, sample.bytes);
  const std::span<const PauseRow> pauses = history.pauses;
  live_is_measured = !collected.empty() &&
                     (pauses.empty() || collected.back().time_ms >= pauses.back().start_ms / 2);
  if (live_is_measured) return;
  double bound = HUGE_VAL;
  for (const PauseRow& row : pauses.subspan(pauses.size() * 3 / 4)) {
    if (row.capacity > 0) bound = std::min<double>(bound, row.used_after);
  }
  if (bound < HUGE_VAL) live = std::max(live, bound);
}

std::vector<LiveSample> Profile::after_every_pause() const {
  std::vector<LiveSample> samples;
  for_each_sample(*this, [&](const PauseRow& row, const LiveSample& sample) {
    if (row.capacity > 0 && row.kind != PauseKind::cycle) samples.push_back(sample);
  });
  return samples;
}

}  // namespace gclab::findings
