#include "heap_dump/replica.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/workloads/random.hpp>

namespace gclab::heap_dump {
namespace {

constexpr std::size_t piece_length = 1024;
constexpr std::size_t piece_bytes = Header::reference_array(piece_length).size_bytes();

// Each batch costs a full collection. Past this many, time would grow as the square of the size.
constexpr std::size_t max_batches = 64;
constexpr std::size_t without_end = std::numeric_limits<std::size_t>::max();

// An object's data is all this byte, so that a collector which loses some is found out.
std::byte filling(std::size_t index) { return static_cast<std::byte>(1 + index % 251); }

std::span<std::byte> payload(Ref<void> object) {
  const std::span<std::byte> padded = data(object);
  const Header header = object.object()->header();
  return padded.first(header.body_bytes() - header.slot_count() * sizeof(Narrow));
}

// Of capacity 0 if the collector has none.
SpaceUsage eden_of(const Heap& heap) {
  const Occupancy spaces = heap.occupancy();
  const auto eden = std::ranges::find(spaces, "eden", &SpaceUsage::name);
  return eden == spaces.end() ? SpaceUsage{} : *eden;
}

std::size_t free_in(const SpaceUsage& space) {
  return space.capacity - std::min(space.used + space.wasted, space.capacity);
}

[[noreturn]] void report_damage(std::size_t index, const char* part) {
  throw HeapDamaged(fmt::format("the {} of the dump's object {} changed in the heap", part, index));
}

}  // namespace

std::size_t building_bytes(const HeapGraph& graph) {
  return graph.bytes() + divide_up(graph.nodes.size(), piece_length) * piece_bytes;
}

Replica::Replica(const HeapGraph& graph, Mutator<>& mutator) : graph_(graph), mutator_(mutator) {
  for (const TypeDescription& type : graph.types) {
    types_.push_back(mutator.heap().types().define(type));
  }
}

void Replica::build() {
  if (!roots_.empty()) {
    roots_.clear();
    compact();
  }
  allocate_all();
  link_all();
  for (const Index root : graph_.roots)
    roots_.emplace_back(mutator_, mutator_.load(table_slot(root)));
  // A piece that is old, though dead, would be a scavenge's root.
  for (Index index = 0; index < graph_.nodes.size(); ++index) {
    mutator_.store(table_slot(index), nullptr);
  }
  table_.clear();
}

void Replica::compact() {
  mutator_.collect({.scope = Request::Scope::maximal, .reason = "a heap dump is being rebuilt"});
}

void Replica::allocate_all() {
  std::size_t bytes_to_come = building_bytes(graph_);
  const bool has_batches = bytes_to_come <= max_batches * eden_of(mutator_.heap()).capacity;
  unwatched_bytes_ = has_batches ? 0 : without_end;
  for (Index index = 0; index < graph_.nodes.size(); ++index) {
    const bool starts_piece = index % piece_length == 0;
    const std::size_t bytes =
        graph_.bytes_of(graph_.nodes[index]) + (starts_piece ? piece_bytes : 0);
    if (bytes > unwatched_bytes_) make_room(bytes, bytes_to_come);
    unwatched_bytes_ -= std::min(bytes, unwatched_bytes_);
    bytes_to_come -= bytes;
    if (starts_piece) table_.emplace_back(mutator_, mutator_.make_refs(piece_length));
    const Ref<void> object = allocate(index);
    mutator_.store(table_slot(index), object);
  }
}

void Replica::make_room(std::size_t bytes, std::size_t bytes_to_come) {
  const SpaceUsage eden = eden_of(mutator_.heap());
  const std::size_t step = eden.capacity / 32;  // and as much again for what TLABs waste
  unwatched_bytes_ = step;
  const bool is_last_batch = bytes_to_come + 4 * step <= eden.capacity;
  const std::size_t wanted = is_last_batch ? bytes_to_come : bytes;
  if (eden.used == 0 || wanted + 2 * step <= free_in(eden)) return;
  compact();
  // Once old is full, more collections would gain nothing.
  if (eden_of(mutator_.heap()).used > step) unwatched_bytes_ = without_end;
}

Ref<void> Replica::allocate(Index index) {
  const HeapGraph::Node& node = graph_.nodes[index];
  Ref<void> object;
  switch (node.type) {
    case builtin::bytes:
      object = mutator_.make_bytes(node.length);
      break;
    case builtin::longs:
      object = mutator_.make_array<std::int64_t>(node.length);
      break;
    case builtin::references:
      object = mutator_.make_refs(node.length);
      break;
    default:
      object = mutator_.make(types_[node.type - builtin::count]);
  }
  std::ranges::fill(payload(object), filling(index));
  return object;
}

void Replica::link_all() {
  for (Index index = 0; index < graph_.nodes.size(); ++index) {
    mutator_.poll();
    const Ref<void> object = mutator_.load(table_slot(index));
    const std::span<const Index> edges = graph_.edges_of(graph_.nodes[index]);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (edges[i] == HeapGraph::null) continue;
      mutator_.store(field(object, i), mutator_.load(table_slot(edges[i])));
    }
  }
}

Field<void>& Replica::table_slot(Index index) const {
  return table_[index / piece_length].get(mutator_)->at(index % piece_length);
}

void Replica::require_intact(Index index, Ref<void> object) const {
  const HeapGraph::Node& node = graph_.nodes[index];
  const Header header = object.object()->header();
  if (header.size_bytes() != graph_.bytes_of(node) || header.slot_count() < node.edge_count) {
    report_damage(index, "size");
  }
  const std::span<std::byte> bytes = payload(object);
  if (std::ranges::count(bytes, filling(index)) != std::ssize(bytes)) report_damage(index, "data");
}

// It does not poll, so the Refs stay valid.
std::uint64_t Replica::checksum() const {
  struct Visit {
    Index index;
    Ref<void> object;
  };
  std::vector<Visit> visits;
  visits.reserve(graph_.nodes.size());
  std::vector<Index> numbers(graph_.nodes.size());  // of each one's visit, from 1
  std::uint64_t sum = 0;
  const auto reach = [&](Index index, Ref<void> object) {
    if (index == HeapGraph::null || !object) return index == HeapGraph::null && !object;
    if (numbers[index] == 0) {
      visits.push_back({index, object});
      numbers[index] = static_cast<Index>(visits.size());
    }
    sum += numbers[index];
    return visits[numbers[index] - 1].object == object;
  };

  for (std::size_t i = 0; i < roots_.size(); ++i) {
    if (!reach(graph_.roots[i], roots_[i].get(mutator_))) report_damage(graph_.roots[i], "root");
  }
  for (std::size_t next = 0; next < visits.size(); ++next) {
    const auto [index, object] = visits[next];
    require_intact(index, object);
    sum = mix(sum, object.object()->header().size_bytes());
    const std::span<const Index> edges = graph_.edges_of(graph_.nodes[index]);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      sum = mix(sum, 1);
      if (!reach(edges[i], mutator_.load(field(object, i)))) report_damage(index, "references");
    }
  }
  return sum;
}

}  // namespace gclab::heap_dump
