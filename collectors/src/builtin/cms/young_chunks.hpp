// Young, cut at the starts of objects into chunks that workers can walk side by side.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include <gclab/collectors/generations.hpp>

namespace gclab::cms {

class YoungChunks {
 public:
  YoungChunks(const Generations& generations, std::size_t young_max_bytes)
      : generations_(generations), starts_(divide_up(young_max_bytes, chunk_bytes)) {
    chunks_.reserve(starts_.size() + 3);  // so that no pause asks for memory
  }

  // An object is about to be made here. Relaxed: any start will do, and only a stop reads them.
  void note_start(std::byte* room) {
    const Space& eden = generations_.eden();
    if (!eden.contains(room)) return;
    const auto offset = static_cast<std::size_t>(room - eden.bottom());
    std::atomic_ref start(starts_[offset / chunk_bytes]);
    if (start.load(std::memory_order_relaxed) == nullptr)
      start.store(room, std::memory_order_relaxed);
  }
  void forget_starts() { std::ranges::fill(starts_, nullptr); }  // once eden's objects have moved

  // The survivor spaces are a chunk each, and come first because they may be the longest.
  std::span<const std::span<std::byte>> cut() {
    chunks_ = {generations_.from().extent(), generations_.to().extent()};
    std::byte* begin = generations_.eden().bottom();
    for (std::byte* start : starts_) {
      if (start != nullptr) chunks_.emplace_back(std::exchange(begin, start), start);
    }
    chunks_.emplace_back(begin, generations_.eden().top());
    return chunks_;
  }

 private:
  static constexpr std::size_t chunk_bytes = 256 * KB;

  const Generations& generations_;
  std::vector<std::byte*> starts_;  // one in each chunk_bytes of eden, or null
  std::vector<std::span<std::byte>> chunks_;
};

}  // namespace gclab::cms
