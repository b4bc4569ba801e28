#include <gclab/workloads/heap_dump.hpp>

#include <gclab/workloads/random.hpp>

#include "heap_dump/replica.hpp"

namespace gclab {

std::size_t HeapGraph::bytes_of(const Node& node) const {
  switch (node.type) {
    case builtin::bytes:
      return Header::byte_array(node.length).size_bytes();
    case builtin::longs:
      return Header::long_array(node.length).size_bytes();
    case builtin::references:
      return Header::reference_array(node.length).size_bytes();
    default:
      return word_bytes + round_up(types[node.type - builtin::count].body_bytes(), word_bytes);
  }
}

std::size_t HeapGraph::bytes() const {
  std::size_t sum = 0;
  for (const Node& node : nodes) sum += bytes_of(node);
  return sum;
}

std::uint64_t HeapGraph::fingerprint() const {
  std::uint64_t sum = 0;
  const auto add = [&sum](std::uint64_t value) { sum = Random{sum + value}.next(); };
  for (const Node& node : nodes) {
    add(bytes_of(node));
    add(node.edge_count);
  }
  for (const Index edge : edges) add(edge);
  for (const Index root : roots) add(root);
  return sum;
}

Workload heap_dump_workload(const HeapGraph& graph) {
  constexpr std::int64_t most = 1'000'000;
  const auto bytes = static_cast<double>(heap_dump::building_bytes(graph));
  return {"a heap dump",
          "a program's heap, rebuilt and collected",
          {{"young", 3, 0, most, "scavenges, each of the graph built anew in eden"},
           {"full", 5, 0, most, "full collections, of the graph packed in old"}},
          // Eden is at least a quarter of a heap, and a scavenge wants the whole graph there.
          [bytes](const Arguments& given) { return given.at("young") > 0 ? 1.7 * bytes : bytes; }};
}

std::uint64_t run_heap_dump(const HeapGraph& graph, const Arguments& arguments, Heap& heap,
                            const HeapDumpHost& host) {
  Mutator<> mutator{heap};
  heap_dump::Replica replica{graph, mutator};
  const auto measure = [&](Request::Scope scope) {
    host.measure([&] { mutator.collect({.scope = scope, .reason = "it is being measured"}); });
  };
  for (std::int64_t left = arguments.at("young"); left > 0; --left) {
    replica.build();
    measure(Request::Scope::young);
    if (left == 1) replica.checksum();  // for the damage that it may find
  }
  replica.build();
  replica.compact();
  for (std::int64_t left = arguments.at("full"); left > 0; --left) measure(Request::Scope::full);
  const std::uint64_t checksum = replica.checksum();
  host.at_end(mutator);
  return checksum;
}

}  // namespace gclab
