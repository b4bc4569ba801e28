// The work of a young or mixed pause.
//
// 1. Prepare. Young and the chosen old regions become the collection set. The slots in the set are
//    forgotten, since its objects are traced instead.
// 2. Evacuate, from the roots and the remembered slots. References into other tracked regions are
//    traced too, but only so that their slots are remembered where the copy lies, and so that a
//    humongous array is known to be in use.
// 3. Free the set, and the watched arrays that nothing reached. A region in which an object had to
//    stay becomes old instead, with fillers over the rest.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <gclab/collectors/trace/evacuation.hpp>

#include "builtin/g1/heap.hpp"

namespace gclab::g1 {

struct CollectionSet {
  std::span<Region* const> old = {};
  std::size_t ranks = 0;  // the candidates that are collected so far, with these
  std::size_t survivor_limit = 0;
  unsigned tenuring_threshold = 0;
  std::size_t promotion_allowance = Plab::unlimited;
};

struct Evacuated {
  EvacuationResult result;
  std::size_t survivor_bytes = 0;
  std::size_t old_bytes = 0;
  std::size_t kept_bytes = 0;
  std::span<Region* const> failed = {};  // until the next evacuation
  std::size_t reclaimed_regions = 0;     // of humongous arrays
};

class Evacuation {
 public:
  Evacuation(RegionHeap& heap, std::size_t most_cards);
  ~Evacuation();

  Evacuated run(Collection& collection, const CollectionSet& set);
  std::size_t table_bytes() const;

 private:
  struct Tracing;

  void prepare(std::span<Region* const> old);
  void retain(Region* last);
  void free_set();
  void repair(Region& failed);
  std::size_t reclaim_arrays();

  RegionHeap& heap_;
  const std::size_t most_cards_;
  std::unique_ptr<Tracing> tracing_;
  std::vector<Region*> set_;  // once freed, those that failed
  std::vector<Region*> watched_;
};

}  // namespace gclab::g1
