#include <gclab/collectors/policy/serial_sizing.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

std::size_t capacity_with_free(std::size_t used, unsigned free_percent) {
  return free_percent < 100 ? used * 100 / (100 - free_percent) : 1024 * GB;
}

SerialSizing::SerialSizing(Geometry geometry, FreeRatios free, unsigned new_ratio)
    : geometry_(std::move(geometry)), free_(free), new_ratio_(new_ratio) {}

Decision<std::size_t> SerialSizing::old_capacity(std::size_t used, std::size_t capacity,
                                                 std::size_t grown) {
  const std::size_t low = std::max(capacity_with_free(used, free_.min), geometry_.old.initial);
  const std::size_t high = std::max(capacity_with_free(used, free_.max), geometry_.old.initial);
  const unsigned percent = std::exchange(shrink_percent_, 0);

  if (capacity < low) {
    const std::size_t step = low - capacity < geometry_.min_delta_bytes ? 0 : low - capacity;
    return {std::min(capacity + round_up(step, geometry_.old_grain), geometry_.old.max),
            fmt::format("it holds {}, and MinHeapFreeRatio wants {}% free", format_size(used),
                        free_.min)};
  }

  // Shrinking is damped, because a program between two phases soon needs the memory again.
  Decision<std::size_t> cut{0, fmt::format("it holds {}", format_size(used))};
  if (capacity > high) {
    shrink_percent_ = percent == 0 ? 10 : std::min(4 * percent, 100U);
    cut.value = (capacity - high) * percent / 100;
    cut.reason += fmt::format(", MaxHeapFreeRatio allows {}% free, and {}% of the excess goes now",
                              free_.max, percent);
  }
  if (const std::size_t spare = std::min(grown, capacity - low); spare > cut.value) {
    cut = {spare, fmt::format("it grew by {} for promotion in this pause, and holds only {}",
                              format_size(grown), format_size(used))};
  }
  if (cut.value < geometry_.min_delta_bytes) cut.value = 0;
  return {capacity - round_down(cut.value, geometry_.old_grain), cut.reason};
}

Decision<std::size_t> SerialSizing::young_size(std::size_t size, std::size_t old_capacity,
                                               bool eden_empty) const {
  constexpr std::size_t per_thread_bytes = 5320;  // HotSpot's NewSizeThreadIncrease
  const std::size_t share = round_up(old_capacity / new_ratio_ + per_thread_bytes, geometry_.grain);
  const std::size_t target = std::clamp(share, geometry_.young.initial, geometry_.young.max);
  return {eden_empty ? target : std::max(target, size),
          fmt::format("old's capacity is {}, and NewRatio is {}", format_size(old_capacity),
                      new_ratio_)};
}

}  // namespace gclab
