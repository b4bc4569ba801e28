// One thread's way of telling the marker about references into old.
#pragma once

#include <atomic>
#include <span>

#include <gclab/collectors/trace/marker.hpp>

namespace gclab::cms {

class Shader {
 public:
  Shader(Marker& marker, const MarkBitmap& marks, GenerationBoundary boundary)
      : marks_(marks), old_references_(boundary.first_young() - 1), buffer_(marker) {}
  ~Shader() { buffer_.flush(); }
  Shader(const Shader&) = delete;
  Shader& operator=(const Shader&) = delete;

  // Acquire pairs with store_beside_marker(). One comparison rules out both null and young.
  void shade(Narrow& slot) {
    const Narrow target = std::atomic_ref(slot).load(std::memory_order_acquire);
    if (target - 1 < old_references_ && !marks_.is_marked(target)) buffer_.push(target);
  }
  void shade(std::span<Narrow> slots) {
    for (Narrow& slot : slots) shade(slot);
  }

 private:
  const MarkBitmap& marks_;
  const Narrow old_references_;
  ShadeBuffer buffer_;
};

}  // namespace gclab::cms
