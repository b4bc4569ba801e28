// G1's entry in the registry, and the defaults that follow from other flags.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>

#include "builtin/builtin.hpp"
#include "builtin/g1/collector.hpp"
#include "builtin/g1/flags.hpp"

namespace gclab::g1 {
namespace {

void check_flags(const Options& options) {
  if (options.get(new_percent) > options.get(max_new_percent)) {
    throw BadInput(fmt::format("G1NewSizePercent ({}) must be at most G1MaxNewSizePercent ({})",
                               options.get(new_percent), options.get(max_new_percent)));
  }
  if (options.given(pause_interval) &&
      count_of(options, pause_interval) <= pause_goal_ms(options)) {
    throw BadInput(fmt::format("GCPauseIntervalMillis ({}) must be above MaxGCPauseMillis ({})",
                               options.get(pause_interval), pause_goal_ms(options)));
  }
}

void size_regions(Options& options) {
  const std::size_t given = options.get(region_size);
  const std::size_t bytes = std::clamp(
      std::bit_ceil(given != 0 ? given : options.max_heap_bytes / 2048), 1 * MB, 32 * MB);
  options.set(region_size, bytes);
  options.log_dialect.region_bytes = bytes;
  for (std::size_t* size :
       {&options.min_heap_bytes, &options.initial_heap_bytes, &options.max_heap_bytes})
    *size = round_up(*size, bytes);
  if (!options.given(eager_reclaim_cards))
    options.set(eager_reclaim_cards, static_cast<int>(8 * bytes / MB));
}

void complete(Options& options, std::vector<std::string>& warnings) {
  check_flags(options);
  size_regions(options);
  if (!options.given("GCTimeRatio")) options.gc_time_ratio = 12;
  const auto workers = static_cast<int>(options.gc_threads);
  if (options.get(marking_threads) > workers) {
    warnings.push_back(fmt::format("ConcGCThreads ({}) is lowered to ParallelGCThreads ({})",
                                   options.get(marking_threads), workers));
    options.set(marking_threads, workers);
  }
  if (options.get(marking_threads) == 0)
    options.set(marking_threads, std::max(1, (workers + 2) / 4));
}

}  // namespace
}  // namespace gclab::g1

gclab::CollectorEntry gclab::g1_entry() {
  using namespace g1;
  return {.name = "g1",
          .description = "Garbage-first: regions, concurrent marking and mixed collections",
          .make = make_collector,
          .chosen_by = {"-XX:+UseG1GC"},
          .flags = {region_size, new_percent, max_new_percent, reserve_percent, pause_interval,
                    confidence_percent, ihop_percent, adaptive_ihop, marking_threads,
                    live_threshold_percent, waste_percent, mixed_count_target, old_set_percent,
                    eager_reclaim_cards, dead_percent, expand_percent, explicit_is_concurrent,
                    periodic_interval, periodic_is_concurrent},
          .heeds = FlagGroups{FlagGroup::collections, FlagGroup::young_size, FlagGroup::tenuring,
                              FlagGroup::age_table, FlagGroup::resizing, FlagGroup::goals,
                              FlagGroup::promotion_failure},
          .complete = complete,
          .log = g1_dialect()};
}
