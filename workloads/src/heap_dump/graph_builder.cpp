#include "heap_dump/graph_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab::heap_dump {
namespace {

// The most that this builder and the graph hold at once, with the room that vectors keep to grow.
constexpr std::size_t table_bytes_per_object = 96;
constexpr std::size_t table_bytes_per_edge = 16;

// HotSpot refers to the archived classes that it has not loaded, yet leaves them out of a dump. In
// the smallest heaps they have about 5% of the references.
constexpr std::size_t tolerated_dangling_percent = 20;

// The same number of bytes, for a layout that gets no type.
HeapGraph::Node as_array(const TypeDescription& layout) {
  if (layout.references.empty()) {
    return {.length = static_cast<std::uint32_t>(layout.data_bytes), .type = builtin::bytes};
  }
  return {.length = static_cast<std::uint32_t>(divide_up(layout.body_bytes(), sizeof(Narrow))),
          .type = builtin::references};
}

}  // namespace

void GraphBuilder::charge(std::size_t bytes) {
  charged_bytes_ += bytes;
  if (charged_bytes_ <= memory_bytes_) return;
  throw BadInput(
      fmt::format("it is too large: it needs more than the {} of memory that there is here",
                  format_size(memory_bytes_)));
}

std::uint32_t GraphBuilder::add_layout(TypeDescription layout) {
  if (layout.body_bytes() > max_array_length) {
    throw BadInput(fmt::format("it is damaged: class {} has instances of {}", layout.name,
                               format_size(layout.body_bytes())));
  }
  for (const std::string& name : layout.references) charge(sizeof(std::string) + name.size());
  charge(sizeof layout + layout.name.size());
  layouts_.push_back(std::move(layout));
  return static_cast<std::uint32_t>(layouts_.size() - 1);
}

void GraphBuilder::add_instance(Id id, std::uint32_t layout) {
  const TypeDescription& type = layouts_[layout];
  add(id, builtin::count + layout, 0, type.references.size(), type.data_bytes);
}

void GraphBuilder::add_reference_array(Id id, std::size_t length) {
  add(id, builtin::references, length, length, 0);
}

void GraphBuilder::add_data_array(Id id, std::size_t length, std::size_t element_bytes) {
  const std::size_t bytes = length * element_bytes;
  if (element_bytes == word_bytes || bytes > max_array_length) {
    add(id, builtin::longs, divide_up(bytes, word_bytes), 0, bytes);
  } else {
    add(id, builtin::bytes, bytes, 0, bytes);
  }
}

void GraphBuilder::add(Id id, std::uint32_t kind, std::size_t length, std::size_t edges,
                       std::size_t data_bytes) {
  if (id == 0) throw BadInput("it is damaged: an object has the address 0");
  if (length > max_array_length) {
    throw BadInput(fmt::format("it is too large: an array of {} elements is past the limit of {}",
                               length, max_array_length));
  }
  const std::size_t bytes = word_bytes + round_up(edges * sizeof(Narrow) + data_bytes, word_bytes);
  heap_bytes_ += bytes;
  if (heap_bytes_ > max_heap_bytes) {
    throw BadInput("it is too large: its objects pass the limit of 32 GB for a heap");
  }
  charge(bytes + table_bytes_per_object + edges * table_bytes_per_edge);
  items_.push_back({id, edges_.size(), kind, static_cast<std::uint32_t>(length)});
}

void GraphBuilder::add_root(Id id) {
  charge(table_bytes_per_edge);
  roots_.push_back(id);
}

std::size_t GraphBuilder::edge_count(const Item& item) const {
  if (item.kind >= builtin::count) return layouts_[item.kind - builtin::count].references.size();
  return item.kind == builtin::references ? item.length : 0;
}

void GraphBuilder::sort_by_address() {
  std::ranges::stable_sort(items_, {}, &Item::id);  // the faster on long sorted runs
  addresses_.reserve(items_.size());
  for (const Item& item : items_) addresses_.push_back(item.id);
  if (const auto twin = std::ranges::adjacent_find(addresses_); twin != addresses_.end()) {
    throw BadInput(fmt::format("it is damaged: two objects have the address {:#x}", *twin));
  }
}

HeapGraph::Index GraphBuilder::find(Id id) const {
  if (id == 0) return HeapGraph::null;
  const auto found = std::ranges::lower_bound(addresses_, id);
  if (found == addresses_.end() || *found != id) return HeapGraph::null;
  return static_cast<Index>(found - addresses_.begin());
}

std::vector<HeapGraph::Index> GraphBuilder::find_roots() const {
  std::vector<Index> roots;
  std::vector<bool> is_root(items_.size());
  for (const Id id : roots_) {
    const Index root = find(id);
    if (root == HeapGraph::null || is_root[root]) continue;
    is_root[root] = true;
    roots.push_back(root);
  }
  if (roots.empty()) throw BadInput("no root in it leads to an object");
  return roots;
}

// Returns which items the roots reach. The references of the others may well be stale.
std::vector<bool> GraphBuilder::trace(const std::vector<Index>& roots) {
  std::vector<bool> is_live(items_.size());
  for (const Index root : roots) is_live[root] = true;
  std::size_t references = 0;
  std::size_t dangling = 0;
  for (std::vector<Index> stack = roots; !stack.empty();) {
    const Item& item = items_[stack.back()];
    stack.pop_back();
    for (std::size_t i = 0, count = edge_count(item); i < count; ++i) {
      Id& edge = edges_[item.first_edge + i];
      const Index target = find(edge);
      references += edge != 0;
      dangling += edge != 0 && target == HeapGraph::null;
      edge = target;
      if (target == HeapGraph::null || is_live[target]) continue;
      is_live[target] = true;
      stack.push_back(target);
    }
  }
  if (100 * dangling > tolerated_dangling_percent * references) {
    throw BadInput(fmt::format("it is damaged: {} of its {} references lead to no object in it",
                               dangling, references));
  }
  return is_live;
}

// Returns the type and length for each layout. If types run short, the commonest layouts get them.
std::vector<HeapGraph::Node> GraphBuilder::choose_types(const std::vector<bool>& is_live,
                                                        std::vector<TypeDescription>& types) const {
  std::vector<std::size_t> instances(layouts_.size());
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (is_live[i] && items_[i].kind >= builtin::count)
      ++instances[items_[i].kind - builtin::count];
  }
  std::vector<std::size_t> ranking(layouts_.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater{}, [&](std::size_t i) { return instances[i]; });

  std::vector<HeapGraph::Node> chosen(layouts_.size());
  for (const std::size_t i : ranking) {
    if (instances[i] == 0) break;
    const std::size_t type = builtin::count + types.size();
    if (type < max_types && layouts_[i].references.size() < Header::irregular) {
      chosen[i].type = static_cast<TypeId>(type);
      types.push_back(layouts_[i]);
    } else {
      chosen[i] = as_array(layouts_[i]);
    }
  }
  return chosen;
}

HeapGraph GraphBuilder::finish() && {
  sort_by_address();
  HeapGraph graph;
  graph.roots = find_roots();
  const std::vector<bool> is_live = trace(graph.roots);
  const std::vector<HeapGraph::Node> by_layout = choose_types(is_live, graph.types);

  std::vector<Index> renumbered(items_.size());
  graph.nodes.reserve(items_.size());
  graph.edges.reserve(edges_.size());
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (!is_live[i]) continue;
    const Item& item = items_[i];
    renumbered[i] = static_cast<Index>(graph.nodes.size());
    HeapGraph::Node& node = graph.nodes.emplace_back(
        item.kind >= builtin::count
            ? by_layout[item.kind - builtin::count]
            : HeapGraph::Node{.length = item.length, .type = static_cast<TypeId>(item.kind)});
    node.first_edge = graph.edges.size();
    node.edge_count = static_cast<std::uint32_t>(edge_count(item));
    for (std::size_t edge = 0; edge < node.edge_count; ++edge) {
      graph.edges.push_back(static_cast<Index>(edges_[item.first_edge + edge]));
    }
  }
  for (Index& root : graph.roots) root = renumbered[root];
  for (Index& edge : graph.edges) {
    if (edge != HeapGraph::null) edge = renumbered[edge];
  }
  return graph;
}

}  // namespace gclab::heap_dump
