// Gathers a dump's objects, which come in any order and refer to each other by address, and makes a
// HeapGraph of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include <gclab/workloads/heap_dump.hpp>
#include <gclab/workloads/hprof.hpp>

namespace gclab::heap_dump {

using hprof::Id;

// Every function throws BadInput if the dump is too large, or makes no sense.
class GraphBuilder {
 public:
  explicit GraphBuilder(std::size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  // Counts memory that reading needs against the limit.
  void charge(std::size_t bytes);

  // Returns the layout's number. It may be wider than any type of a heap.
  std::uint32_t add_layout(TypeDescription layout);

  // An object's edges follow it, one for each reference.
  void add_instance(Id id, std::uint32_t layout);
  void add_reference_array(Id id, std::size_t length);
  void add_data_array(Id id, std::size_t length, std::size_t element_bytes);
  void add_edge(Id target) { edges_.push_back(target); }
  void add_root(Id id);

  HeapGraph finish() &&;

 private:
  using Index = HeapGraph::Index;

  struct Item {
    Id id;
    std::size_t first_edge;
    std::uint32_t kind;    // a built-in array's TypeId, or builtin::count + a layout's number
    std::uint32_t length;  // of an array
  };

  void add(Id id, std::uint32_t kind, std::size_t length, std::size_t edges,
           std::size_t data_bytes);
  std::size_t edge_count(const Item& item) const;
  void sort_by_address();
  Index find(Id id) const;
  std::vector<Index> find_roots() const;
  std::vector<bool> trace(const std::vector<Index>& roots);
  std::vector<HeapGraph::Node> choose_types(const std::vector<bool>& is_live,
                                            std::vector<TypeDescription>& types) const;

  const std::size_t memory_bytes_;
  std::size_t charged_bytes_ = 0;
  std::size_t heap_bytes_ = 0;
  std::vector<TypeDescription> layouts_;
  std::vector<Item> items_;
  std::vector<Id> addresses_;  // of the sorted items, packed for searching
  std::deque<Id> edges_;       // once traced, a live item's are indices
  std::vector<Id> roots_;
};

}  // namespace gclab::heap_dump
