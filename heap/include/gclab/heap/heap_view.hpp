// A heap with its world stopped, for the verifier, histograms and dumps.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gclab/heap/heap.hpp>

namespace gclab {

class HeapView {
 public:
  Codec codec() const { return heap_.collector().codec(); }
  const TypeTable& types() const { return heap_.types(); }
  std::vector<NamedSpace> spaces() const { return heap_.collector().spaces(); }
  const RememberedSet* remembered_set() const { return heap_.collector().remembered_set(); }

  // Visits each root that is not null, with the mutator whose Root it is, or null for a Global.
  void for_each_root(const std::function<void(Object*&, const MutatorThread*)>& visit) const;

  // Visits every object, dead or alive.
  template <class Visit>
  void for_each_object(Visit visit) const {
    for (const NamedSpace& named : spaces()) named.space->for_each_object(std::ref(visit));
  }

 private:
  friend class Stop;
  explicit HeapView(Heap& heap) : heap_(heap) {}

  Heap& heap_;
};

// Checks every header, root and reference, and the remembered set, with no code of any collector.
// Returns a line for each fault.
std::vector<std::string> verify(const HeapView& heap);

}  // namespace gclab
