// A heap with its world stopped, for the verifier, histograms and dumps.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gclab/heap/heap.hpp>

namespace gclab {

class HeapView {
 public:
  Heap& heap() const { return heap_; }
  Codec codec() const { return heap_.collector().codec(); }
  const TypeTable& types() const { return heap_.types(); }

  // Visits each root that is not null, with the mutator whose Root it is, or null for a Global.
  void for_each_root(const std::function<void(Object*&, const MutatorThread*)>& visit) const;

  // Visits every object that the collector has not found dead. Each refers only to others of them.
  template <class Visit>
  void for_each_object(Visit visit) const {
    Collector& collector = heap_.collector();
    collector.for_each_extent([&](std::string_view /*space*/, std::span<std::byte> extent) {
      for_each_object_in(extent, [&](Object* object) {
        if (!collector.is_known_dead(object)) visit(object);
      });
    });
  }

 private:
  friend class Stop;
  explicit HeapView(Heap& heap) : heap_(heap) {}

  Heap& heap_;
};

// Checks every header, root and reference, with no tracing code of any collector, and then the
// collector's own invariants. Returns a line for each fault.
std::vector<std::string> verify(const HeapView& heap);

}  // namespace gclab
