// HotSpot's policies, as the flags set them.
#pragma once

#include <gclab/collectors/options/geometry.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/collectors/policy/adaptive_sizing.hpp>
#include <gclab/collectors/policy/overhead_limit.hpp>
#include <gclab/collectors/policy/serial_sizing.hpp>

namespace gclab {

inline SerialSizing serial_sizing_of(const Options& options) {
  return {geometry_of(options, Family::serial), free_ratios(options, Family::serial),
          options.new_ratio};
}

inline AdaptiveSizing adaptive_sizing_of(const Options& options) {
  return {geometry_of(options, Family::parallel),
          {.free = free_ratios(options, Family::parallel),
           .min_survivor_ratio = options.min_survivor_ratio,
           .pause_goal_ms = options.max_gc_pause_millis,
           .cost_goal = 1 / (1.0 + options.gc_time_ratio),
           .average_weight = options.average_weight,
           .survivor_padding = options.survivor_padding}};
}

inline OverheadLimit overhead_limit_of(const Options& options) {
  return {options.gc_overhead_limit, options.gc_time_limit, options.gc_heap_free_limit};
}

}  // namespace gclab
