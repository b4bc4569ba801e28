// A heap dump as a workload: its graph is rebuilt in a heap, and collected there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gclab/heap/heap.hpp>
#include <gclab/heap/mutator_thread.hpp>
#include <gclab/heap/types.hpp>
#include <gclab/support/machine.hpp>
#include <gclab/workloads/workload.hpp>

namespace gclab {

// What a dump's roots reach, laid out as gclab's objects. It has the sizes of data, not its values.
struct HeapGraph {
  using Index = std::uint32_t;  // into `nodes`
  static constexpr Index null = ~Index{0};

  struct Node {
    std::size_t first_edge = 0;
    std::uint32_t edge_count = 0;  // any further elements of an array are null
    std::uint32_t length = 0;      // of an array
    TypeId type = 0;               // a built-in array's, or builtin::count + an index into `types`
  };

  std::vector<TypeDescription> types;  // few and narrow enough for one heap
  std::vector<Node> nodes;             // in the order of their addresses
  std::vector<Index> edges;
  std::vector<Index> roots;  // each once

  std::span<const Index> edges_of(const Node& node) const {
    return std::span(edges).subspan(node.first_edge, node.edge_count);
  }
  std::size_t bytes_of(const Node& node) const;  // with its header
  std::size_t bytes() const;
  // Tells graphs apart, and so do their orders of addresses.
  std::uint64_t fingerprint() const;
};

// Reads an HPROF file, plain or gzipped, in one pass. Throws BadInput if it is damaged, or if its
// objects and the tables that describe them would take more than `memory_bytes`.
HeapGraph read_heap_dump(const std::string& path,
                         std::size_t memory_bytes = available_memory_bytes());

// The parameters and the default heap of run_heap_dump().
Workload heap_dump_workload(const HeapGraph& graph);

// A scavenge before a full collection would undo the order of addresses.
inline constexpr const char* heap_dump_flag = "-XX:-ScavengeBeforeFullGC";

struct HeapDumpHost {
  // Runs a collection that counts. All others only serve to build the graph.
  std::function<void(const std::function<void()>&)> measure = [](auto& collect) { collect(); };
  // The graph is in the heap for the last time.
  std::function<void(MutatorThread&)> at_end = [](MutatorThread&) {};
};

// Returns a checksum of the graph's sizes and edges, whatever its addresses. Throws HeapDamaged if
// the collections have changed the graph, and OutOfMemory if it does not fit.
std::uint64_t run_heap_dump(const HeapGraph& graph, const Arguments& arguments, Heap& heap,
                            const HeapDumpHost& host = {});

}  // namespace gclab
