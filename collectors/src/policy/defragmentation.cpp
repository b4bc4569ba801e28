#include <gclab/collectors/policy/defragmentation.hpp>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {

Decision<bool> is_fragmented(const Fragments& heap, int threshold_percent) {
  const std::size_t room = heap.wasted + heap.free;
  const bool is_over = heap.wasted * 100 > room * static_cast<std::size_t>(threshold_percent);
  return {is_over, fmt::format("{} of the {} outside live objects is wasted in partly used lines, "
                               "which is {} {}%",
                               format_size(heap.wasted), format_size(room),
                               is_over ? "over" : "not over", threshold_percent)};
}

Decision<std::size_t> capacity_leaving_free(const Fragments& heap, std::size_t wanted_bytes,
                                            int free_percent) {
  const std::size_t taken = heap.live + heap.wasted + wanted_bytes;
  return {taken * 100 / static_cast<std::size_t>(100 - free_percent),
          fmt::format("{} is taken, and {}% should be free", format_size(taken), free_percent)};
}

}  // namespace gclab
