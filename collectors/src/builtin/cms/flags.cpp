#include "builtin/cms/flags.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/options/geometry.hpp>

namespace gclab::cms {
namespace {

// So that a young collection of a large heap stays short.
void cap_young(Options& options) {
  if (options.max_new_size || options.given("NewRatio")) return;
  const std::size_t cap = std::min(options.max_heap_bytes / (options.new_ratio + 1),
                                   64 * MB * options.gc_threads * 13 / 10);
  options.max_new_size = std::max(cap, options.new_size.value_or(0));
  if (!options.new_size && options.min_heap_bytes > cap) options.new_size = cap;
}

void default_tenuring(Options& options) {
  if (options.given("SurvivorRatio")) return;
  if (!options.given("MaxTenuringThreshold")) options.max_tenuring_threshold = 6;
  if (options.max_tenuring_threshold == 0) options.survivor_ratio = 1024;
}

}  // namespace

std::vector<CollectorFlag> all_flags() {
  return {initiating_fraction,      occupancy_only,         trigger_ratio,
          bootstrap_occupancy,      wait_duration,          trigger_interval,
          max_preclean_time,        max_preclean_loops,     remark_eden_size,
          remark_eden_percent,      scavenge_before_remark, explicit_is_concurrent,
          explicit_unloads_classes, compact_at_full,        full_before_compaction,
          class_unloading,          concurrent_threads,     parallel_young};
}

void complete(Options& options, std::vector<std::string>& warnings) {
  cap_young(options);
  default_tenuring(options);
  if (options.get(explicit_unloads_classes)) options.set(explicit_is_concurrent, true);
  if (!options.get(parallel_young)) {
    options.gc_threads = 1;
    options.log_dialect.young = serial_dialect().young;
  }
  for (const std::string_view name : {compact_at_full.name, full_before_compaction.name}) {
    if (!options.given(name)) continue;
    warnings.push_back(
        fmt::format("{} is deprecated and will likely be removed in a future release.", name));
  }
}

CmsTrigger::Rules trigger_rules(const Options& options) {
  const double min_free = free_ratios(options, Family::serial).min;
  CmsTrigger::Rules rules{
      .initiating_percent = 100 - min_free * (100 - options.get(trigger_ratio)) / 100,
      .occupancy_only = options.get(occupancy_only),
      .bootstrap_percent = static_cast<double>(options.get(bootstrap_occupancy))};
  if (options.get(initiating_fraction) >= 0)
    rules.initiating_percent = options.get(initiating_fraction);
  if (options.get(trigger_interval) >= 0) rules.interval_ms = options.get(trigger_interval);
  return rules;
}

RemarkRules remark_rules(const Options& options) {
  return {.eden_threshold_bytes = options.get(remark_eden_size),
          .penetration_percent = static_cast<unsigned>(options.get(remark_eden_percent)),
          .max_ms = static_cast<double>(options.get(max_preclean_time)),
          .max_rounds = static_cast<std::size_t>(options.get(max_preclean_loops))};
}

unsigned concurrent_workers(const Options& options) {
  const auto given = static_cast<unsigned>(options.get(concurrent_threads));
  return given != 0 ? given : (options.gc_threads + 3) / 4;
}

double look_period_ms(const Options& options) {
  const int period_ms = options.get(wait_duration);
  return period_ms < 0 ? 1000 : std::max(period_ms, 1);
}

}  // namespace gclab::cms
