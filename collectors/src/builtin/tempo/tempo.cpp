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
    : limits_{std::min(least_capacity_for(options), options.initial_heap_bytes),
              options.max_heap_bytes},
      heap_({.capacity = options.initial_heap_bytes,
             .max_capacity = limits_.most,
             .young_workers = young_workers,
             .full_workers = options.gc_threads,
             .pages = {options.huge_pages, options.pre_touch},
             .launcher = options.launcher,
             .techniques = options.techniques}) {}

Request Tempo::allocation_failure(std::string_view space, std::size_t bytes) {
  return {Request::Scope::young, "Allocation Failure",
          fmt::format("{} had no room for {}", space, format_size(bytes))};
}

std::byte* Tempo::compact_and_allocate(Stop& stop, const Request& failure, std::size_t bytes,
                                       bool was_full) {
  for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
    if (was_full && scope == Request::Scope::full) continue;
    compact(stop, {scope, failure.cause, "even after a collection " + failure.reason}, bytes);
    if (std::byte* room = allocate_after_collection(bytes)) return room;
  }
  return nullptr;
}

bool Tempo::is_time_to_give_back(double cost_ms, double since_last_ms) const {
  return heap_.capacity() > limits_.least && since_last_ms > 100 * cost_ms;
}

std::string Tempo::why_give_back(std::string_view collection) {
  return fmt::format(
      "{} now costs under 1% of the time since the last, and may let the heap shrink", collection);
}

void Tempo::arrange(Stop& stop, const Decision<std::size_t>& capacity, std::size_t nursery_bytes) {
  const std::size_t before = heap_.capacity();
  heap_.arrange(limits_.nearest(capacity.value), nursery_bytes);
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
