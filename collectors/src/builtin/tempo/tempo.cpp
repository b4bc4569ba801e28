#include "builtin/tempo/tempo.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "builtin/builtin.hpp"

namespace gclab {
namespace {

constexpr FractionFlag pause_goal{
    "MaxGCPauseMillis",
    0,
    {0.01, 1e6},
    "The longest stop, which may be a fraction. Without it, the whole run is made short instead"};

std::size_t least_capacity_for(const Options& options) {
  return options.min_heap_bytes != 0 ? options.min_heap_bytes
                                     : std::min(options.max_heap_bytes, 16 * MB);
}

// Unless it is told otherwise, it starts small.
void choose_initial_heap(Options& options, std::vector<std::string>& /*warnings*/) {
  if (options.min_heap_bytes != 0 || options.given("InitialHeapSize") ||
      options.given("InitialRAMPercentage"))
    return;
  options.initial_heap_bytes = least_capacity_for(options);
}

}  // namespace

Tempo::Tempo(const Options& options, unsigned young_workers)
    : least_capacity_(std::min(least_capacity_for(options), options.initial_heap_bytes)),
      max_capacity_(options.max_heap_bytes),
      heap_({.capacity = options.initial_heap_bytes,
             .max_capacity = max_capacity_,
             .young_workers = young_workers,
             .full_workers = options.gc_threads,
             .pages = {options.huge_pages, options.pre_touch},
             .launcher = options.launcher,
             .techniques = options.techniques}) {}

std::size_t Tempo::allowed_capacity(std::size_t bytes) const {
  return std::clamp(round_up(bytes, huge_page_bytes), least_capacity_, max_capacity_);
}

void Tempo::arrange(Stop& stop, const Decision<std::size_t>& capacity, std::size_t nursery_bytes) {
  const std::size_t before = heap_.capacity();
  heap_.arrange(allowed_capacity(capacity.value), nursery_bytes);
  if (heap_.capacity() == before) return;
  stop.notice(
      Notice::Kind::resize,
      fmt::format("The heap {} from {} to {}: {}.", heap_.capacity() > before ? "grows" : "shrinks",
                  format_size(before), format_size(heap_.capacity()), capacity.reason));
}

CollectorEntry tempo_entry() {
  const auto make = [](const Options& options) {
    const double goal_ms = options.get(pause_goal);
    return goal_ms > 0 ? make_paced_tempo(options, goal_ms) : make_throughput_tempo(options);
  };
  return {.name = "tempo",
          .description = "gclab's own: the shortest run, or else stops within MaxGCPauseMillis",
          .make = make,
          .flags = {pause_goal},
          .heeds = FlagGroups{FlagGroup::collections},
          .complete = choose_initial_heap,
          .log = {.style = LogDialect::Style::parallel,
                  .title = "Tempo",
                  .young = {"Nursery", "nursery"},
                  .old = {"Mature", "mature"}}};
}

}  // namespace gclab
