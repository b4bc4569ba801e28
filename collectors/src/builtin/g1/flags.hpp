// G1's own flags, with HotSpot's names and defaults.
#pragma once

#include <limits>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/units.hpp>

namespace gclab::g1 {

inline constexpr FlagRange<int> percentage{0, 100};
inline constexpr FlagRange<int> any_count{0, std::numeric_limits<int>::max()};

inline constexpr SizeFlag region_size{
    "G1HeapRegionSize",
    0,
    {0, 32 * MB},
    "Rounded up to a power of two, and to 1m. 0 is a 2048th of `-Xmx`"};
inline constexpr NumberFlag new_percent{"G1NewSizePercent", 5, percentage,
                                        "The least share of the heap that young gets"};
inline constexpr NumberFlag max_new_percent{"G1MaxNewSizePercent", 60, percentage,
                                            "The greatest share of the heap that young gets"};
inline constexpr NumberFlag reserve_percent{
    "G1ReservePercent", 10, {0, 50}, "The share of the heap that eden leaves free for copies"};
inline constexpr NumberFlag pause_interval{
    "GCPauseIntervalMillis",
    0,
    {1, any_count.max},
    "The time in which pauses may add up to `MaxGCPauseMillis`. Without it, 1 ms more than that"};
inline constexpr NumberFlag confidence_percent{
    "G1ConfidencePercent", 50, {1, 100}, "The share of its deviation that a prediction adds"};
inline constexpr NumberFlag ihop_percent{
    "InitiatingHeapOccupancyPercent", 45, percentage,
    "A cycle starts when old and humongous regions take more than this share of the heap"};
inline constexpr ToggleFlag adaptive_ihop{
    "G1UseAdaptiveIHOP", true, "After three cycles, start each so that it should end just in time"};
inline constexpr NumberFlag marking_threads{
    "ConcGCThreads",
    0,
    {0, max_gc_threads},
    "Threads that mark beside the program. 0 is a quarter of `ParallelGCThreads`"};
inline constexpr NumberFlag live_threshold_percent{
    "G1MixedGCLiveThresholdPercent", 85, percentage,
    "Only an old region with less than this share live is collected"};
inline constexpr NumberFlag waste_percent{
    "G1HeapWastePercent", 5, percentage,
    "Garbage up to this share of the heap is not worth collecting"};
inline constexpr NumberFlag mixed_count_target{"G1MixedGCCountTarget", 8, any_count,
                                               "The most mixed collections that follow a cycle"};
inline constexpr NumberFlag old_set_percent{
    "G1OldCSetRegionThresholdPercent", 10, percentage,
    "The share of the heap up to which a mixed collection adds old regions while time allows"};
inline constexpr NumberFlag eager_reclaim_cards{
    "G1EagerReclaimRemSetThreshold", -1, any_count,
    "A humongous array that more cards of old refer to is left to marking. Without it, 8 for each "
    "MB of a region"};
inline constexpr NumberFlag dead_percent{
    "MarkSweepDeadRatio", 5, percentage,
    "A full collection leaves alone a region with less than this share not live"};
inline constexpr NumberFlag expand_percent{
    "G1ExpandByPercentOfAvailable", 20, percentage,
    "The share of the uncommitted heap that is added when pauses take too much of the time"};
inline constexpr ToggleFlag explicit_is_concurrent{
    "ExplicitGCInvokesConcurrent", false,
    "`System.gc()` runs a cycle instead of a full collection"};
inline constexpr NumberFlag periodic_interval{
    "G1PeriodicGCInterval", 0, any_count, "Collect after so many ms without a pause; 0 for never"};
inline constexpr ToggleFlag periodic_is_concurrent{
    "G1PeriodicGCInvokesConcurrent", true, "A periodic collection is a cycle, and not a full one"};

inline std::size_t count_of(const Options& options, const NumberFlag& flag) {
  return static_cast<std::size_t>(options.get(flag));
}

inline unsigned pause_goal_ms(const Options& options) {
  return options.max_gc_pause_millis.value_or(200);
}

}  // namespace gclab::g1
