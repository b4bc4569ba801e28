#include <gclab/collectors/options/geometry.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr std::size_t default_new_size = 13 * MB / 10;

// NewSize and MaxNewSize, made to agree with the grain, the heap and each other.
struct YoungBounds {
  std::size_t new_size = 0;
  std::size_t max = 0;
};

std::size_t young_share(const Options& options, std::size_t heap, std::size_t grain) {
  return round_down(heap / (std::size_t{options.new_ratio} + 1), grain);
}

YoungBounds young_bounds(const Options& options, std::size_t grain,
                         std::vector<std::string>& warnings) {
  const std::size_t heap = options.max_heap_bytes;
  const auto aligned = [grain](std::size_t size) {
    return std::max(round_down(size, grain), 3 * grain);
  };
  const std::size_t new_size = aligned(options.new_size.value_or(default_new_size));
  std::size_t max = options.max_new_size ? aligned(*options.max_new_size)
                                         : std::max(young_share(options, heap, grain), new_size);
  if (max < heap && options.new_size && new_size > max) {
    warnings.push_back(
        fmt::format("NewSize ({}k) is greater than MaxNewSize ({}k), which is raised",
                    new_size / KB, max / KB));
    max = new_size;
  }
  if (max >= heap) {
    warnings.push_back(fmt::format(
        "{} ({}k) leaves old no room in a heap of {}k; young will be at most {}k",
        options.max_new_size ? "MaxNewSize" : "NewSize", max / KB, heap / KB, (heap - grain) / KB));
    max = heap - grain;
  }
  return {std::min(new_size, max), max};
}

}  // namespace

Geometry geometry_of(const Options& options, Family family) {
  const bool serial = family == Family::serial;
  Geometry g;
  g.grain = options.space_alignment.value_or(serial ? 64 * KB : 512 * KB);
  g.old_grain = serial ? 4 * KB : g.grain;
  g.min_delta_bytes = round_up(options.min_heap_delta_bytes.value_or(166 * KB), g.grain);
  g.survivor_divisor = serial ? options.survivor_ratio + 2 : options.initial_survivor_ratio;

  const YoungBounds bounds = young_bounds(options, g.grain, g.warnings);
  g.young.max = bounds.max;
  g.old.max = options.max_heap_bytes - bounds.max;

  const auto young_in = [&](std::size_t heap) {
    if (heap == options.max_heap_bytes) return bounds.max;
    const std::size_t share = options.new_size ? 0 : young_share(options, heap, g.grain);
    return std::min({std::max(share, bounds.new_size), heap - g.grain, bounds.max});
  };
  g.young.initial = young_in(options.initial_heap_bytes);
  g.old.initial = std::min(options.initial_heap_bytes - g.young.initial, g.old.max);

  // Serial never goes below its start. Parallel may, unless -Xms forbids it.
  const std::size_t smallest = std::max({options.min_heap_bytes, 8 * MB, 4 * g.grain});
  const std::size_t min_heap =
      serial ? options.initial_heap_bytes : std::min(smallest, options.initial_heap_bytes);
  g.young.min = std::max(young_in(min_heap), std::min(bounds.new_size, g.young.initial));
  g.old.min = std::min(min_heap - young_in(min_heap), g.old.initial);
  return g;
}

FreeRatios free_ratios(const Options& options, Family family) {
  const bool adaptive = family == Family::parallel && options.adaptive_size_policy;
  return {options.min_heap_free_ratio.value_or(adaptive ? 0 : 40),
          options.max_heap_free_ratio.value_or(adaptive ? 100 : 70)};
}

}  // namespace gclab
