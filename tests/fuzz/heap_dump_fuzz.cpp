// Any bytes are either refused as bad input, or read into a graph that survives its collections.
#include <cstddef>
#include <cstdint>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/heap_dump.hpp>

#include "support/memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gclab;
  const MemoryFile file({reinterpret_cast<const char*>(data), size});
  HeapGraph graph;
  try {
    graph = read_heap_dump(file.path(), 1 * MB);
  } catch (const BadInput&) {
    return 0;
  }
  run_heap_dump(graph, {{"young", 1}, {"full", 1}}, *make_heap("-Xmx8m -XX:+UseSerialGC --verify"));
  return 0;
}
