#include <gclab/collectors/policy/defragmentation.hpp>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Decision<bool> should_evacuate(const Fragments& heap, int threshold_percent) {
  const std::size_t room = heap.wasted + heap.free;
  const std::size_t scattered = room - heap.in_free_blocks;
  const bool is_over = scattered * 100 > room * static_cast<std::size_t>(threshold_percent);
  return {is_over, fmt::format("{} of the {} outside live objects lay in partly used blocks, which "
                               "is {} {}%",
                               format_size(scattered), format_size(room),
                               is_over ? "over" : "not over", threshold_percent)};
}

Decision<bool> should_compact(const Fragments& heap) {
  const std::size_t capacity = heap.live + heap.wasted + heap.free;
  return {heap.free < capacity / 16 && heap.wasted > 2 * heap.free,
          fmt::format("only {} is free, and {} is wasted in partly used lines",
                      format_size(heap.free), format_size(heap.wasted))};
}

Decision<std::size_t> capacity_leaving_free(const Fragments& heap, std::size_t wanted_bytes,
                                            int free_percent) {
  const std::size_t taken = heap.live + heap.wasted + wanted_bytes;
  return {taken * 100 / static_cast<std::size_t>(100 - free_percent),
          fmt::format("{} is taken, and {}% should be free", format_size(taken), free_percent)};
}

}  // namespace gclab
