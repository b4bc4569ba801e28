// A HeapGraph's objects in a heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <gclab/heap/mutator.hpp>
#include <gclab/workloads/heap_dump.hpp>

namespace gclab::heap_dump {

// What building takes in the heap: the graph, and a table that holds its objects meanwhile.
std::size_t building_bytes(const HeapGraph& graph);

class Replica {
 public:
  Replica(const HeapGraph& graph, Mutator<>& mutator);

  // Drops any earlier objects, and allocates them anew in the graph's order. A scavenge would undo
  // that order, so full collections make room in eden. As many as fit are left there.
  void build();

  // A full collection, which leaves the objects packed in the same order.
  void compact();

  // Walks the objects breadth first. Throws HeapDamaged where they differ from the graph.
  std::uint64_t checksum() const;

 private:
  using Index = HeapGraph::Index;

  void allocate_all();
  void make_room(std::size_t bytes, std::size_t bytes_to_come);
  Ref<void> allocate(Index index);
  void link_all();
  Field<void>& table_slot(Index index) const;
  void require_intact(Index index, Ref<void> object) const;

  const HeapGraph& graph_;
  Mutator<>& mutator_;
  std::vector<Type<void>> types_;
  std::vector<Global<void>> roots_;
  std::vector<Global<Refs<>>> table_;  // in pieces, each as young as the objects in it
  std::size_t unwatched_bytes_ = 0;    // that may be allocated before eden is looked at again
};

}  // namespace gclab::heap_dump
