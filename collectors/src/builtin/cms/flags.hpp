// The flags of CMS, and the rules that they set.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/cms_schedule.hpp>
#include <gclab/heap/units.hpp>

namespace gclab::cms {

inline constexpr int unbounded = std::numeric_limits<int>::max();

inline constexpr NumberFlag initiating_fraction{
    "CMSInitiatingOccupancyFraction",
    -1,
    {-1, unbounded},
    "A cycle begins when old is more than this per cent full. At -1, CMSTriggerRatio decides"};
inline constexpr ToggleFlag occupancy_only{
    "UseCMSInitiatingOccupancyOnly", false,
    "No cycle begins earlier because of timings, or because old has grown"};
inline constexpr NumberFlag trigger_ratio{
    "CMSTriggerRatio",
    80,
    {0, 100},
    "A cycle begins when this share of MinHeapFreeRatio is used up"};
inline constexpr NumberFlag bootstrap_occupancy{
    "CMSBootstrapOccupancy",
    50,
    {0, 100},
    "Until there are timings, a cycle begins at this per cent"};
inline constexpr NumberFlag wait_duration{
    "CMSWaitDuration",
    2000,
    {-1, unbounded},
    "Without a pause, milliseconds between looks at whether a cycle is due. -1 means 1000"};
inline constexpr NumberFlag trigger_interval{
    "CMSTriggerInterval",
    -1,
    {-1, unbounded},
    "A cycle is due this many milliseconds after the last began. -1 means never"};
inline constexpr NumberFlag max_preclean_time{
    "CMSMaxAbortablePrecleanTime",
    5000,
    {0, unbounded},
    "Abortable precleaning ends after this many milliseconds"};
inline constexpr NumberFlag max_preclean_loops{
    "CMSMaxAbortablePrecleanLoops", 0, {0, unbounded}, "Or after this many rounds, unless it is 0"};
inline constexpr SizeFlag remark_eden_size{
    "CMSScheduleRemarkEdenSizeThreshold",
    2 * MB,
    {0, 1024 * GB},
    "With no more than this in eden, the remark comes at once"};
inline constexpr NumberFlag remark_eden_percent{
    "CMSScheduleRemarkEdenPenetration",
    50,
    {0, 100},
    "Otherwise it waits for eden to pass this per cent"};
inline constexpr ToggleFlag scavenge_before_remark{"CMSScavengeBeforeRemark", false,
                                                   "A remark begins with a young collection"};
inline constexpr ToggleFlag explicit_is_concurrent{
    "ExplicitGCInvokesConcurrent", false, "System.gc() is a young collection and a whole cycle"};
inline constexpr ToggleFlag explicit_unloads_classes{"ExplicitGCInvokesConcurrentAndUnloadsClasses",
                                                     false, "The same"};
inline constexpr ToggleFlag compact_at_full{
    "UseCMSCompactAtFullCollection", true,
    "If it is off, a full collection only marks and sweeps old, except as a last resort"};
inline constexpr NumberFlag full_before_compaction{
    "CMSFullGCsBeforeCompaction",
    0,
    {0, unbounded},
    "This many full collections after a cycle only mark and sweep, if nothing calls for more"};
inline constexpr ToggleFlag class_unloading{
    "CMSClassUnloadingEnabled", true,
    "Metadata that passes its mark begins a cycle, not a full pause"};
inline constexpr NumberFlag concurrent_threads{
    "ConcGCThreads",
    0,
    {0, max_gc_threads},
    "Threads that mark beside the program. 0 means a quarter of ParallelGCThreads, rounded up"};
inline constexpr ToggleFlag parallel_young{"UseParNewGC", true,
                                           "If it is off, all pauses run on one thread"};

std::vector<CollectorFlag> all_flags();

// CMS's own defaults for the common flags, and its warnings.
void complete(Options& options, std::vector<std::string>& warnings);

CmsTrigger::Rules trigger_rules(const Options& options);
RemarkRules remark_rules(const Options& options);
unsigned concurrent_workers(const Options& options);
double look_period_ms(const Options& options);

}  // namespace gclab::cms
