// How much garbage a cycle has left, which only a trace with the world stopped can tell.
#pragma once

#include <cstddef>
#include <vector>

#include <gclab/heap/heap_view.hpp>

namespace gclab::cms {

// The bytes of the objects in `old` that the roots reach. It changes nothing, and is for --explain.
inline std::size_t reachable_bytes_in(const Space& old, const HeapView& heap,
                                      const Reservation& memory) {
  const Codec codec = heap.codec();
  std::vector<bool> is_reached(codec.encode(memory.end()));
  std::vector<Narrow> pending;
  const auto reach = [&](Narrow object) {
    if (object == 0 || is_reached[object]) return;
    is_reached[object] = true;
    pending.push_back(object);
  };
  heap.for_each_root(
      [&](Object* root, const MutatorThread* /*owner*/) { reach(codec.encode(root)); });
  std::size_t bytes = 0;
  while (!pending.empty()) {
    Object* const object = codec.decode(pending.back());
    pending.pop_back();
    if (old.contains(object)) bytes += object->header().size_bytes();
    if (object->header().is_weak()) continue;
    for (const Narrow target : object->slots()) reach(target);
  }
  return bytes;
}

}  // namespace gclab::cms
