// Builds a heap of one shape, drops some of it, and asks for a full collection. Shapes.java is its
// twin, and the microbenchmarks collect the same shapes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Shapes {
 public:
  static std::vector<std::string> names() { return {"tree", "graph", "list", "bytes", "array"}; }

  static Workload describe() {
    return {.name = "shapes",
            .description = "full collections of a heap with one shape, and a set share of it dead",
            .parameters = {choice("shape", names(), "tree"),
                           {"mb", 64, 1, 16'384, "built in a round"},
                           {"dead", 0, 0, 100, "percent of it, dropped before the collection"},
                           {"rounds", 5, 0, 1'000'000, "each with one System.gc()"},
                           {"mutators", 1, 1, 1, "only one"}},
            .live_bytes =
                [](const Arguments& given) { return static_cast<double>(given.at("mb")) * MB; },
            .needs_collector = "it exists to measure collections",
            .is_in_suite = false};
  }

  Shapes(M& model, const Member& member)
      : m_(model),
        shape_(static_cast<Shape>(member.argument("shape"))),
        bytes_(member.count("mb") * MB),
        dead_(member.count("dead")),
        rounds_(member.count("rounds")),
        random_(member.random()) {}

  std::uint64_t run() {
    std::uint64_t sum = 0;
    for (std::size_t round = 0; round < rounds_; ++round) {
      build();
      drop_dead();
      m_.collect();
      sum = mix(sum, checksum());
    }
    return sum;
  }

  // Drops the last round's heap, and returns the number of objects in the new one's shape.
  std::size_t build() {
    table_ = nullptr;
    const std::size_t nodes = bytes_ / node_bytes;
    const std::size_t entries = bytes_ / (node_bytes + sizeof(Narrow));
    switch (shape_) {
      case Shape::tree:
        return tree_nodes *
               fill(nodes / tree_nodes, [this](auto) { return make_tree(tree_depth); });
      case Shape::graph:
        fill(entries, [this](std::size_t i) { return make_node(i); });
        return link_at_random();
      case Shape::list:
        return build_lists(nodes);
      case Shape::bytes:
        return fill(bytes_ / MB, [this](std::size_t i) { return make_bytes(i); });
      case Shape::array:
        return fill(entries, [this](std::size_t i) { return make_node(i); });
    }
    return 0;
  }

  void drop_dead() {
    for (std::size_t i = 0; i < table_->size(); ++i) {
      if (is_dead(i)) m_.store(table_->at(i), nullptr);
    }
    if (dead_ == 100) table_ = nullptr;
  }

 private:
  enum class Shape : std::uint8_t { tree, graph, list, bytes, array };

  struct Node {
    FieldIn<M, Node> left, right;
    std::uint32_t id;
  };
  using NodeRef = RefIn<M, Node>;

  static constexpr std::size_t node_bytes = 24;  // here and on HotSpot
  static constexpr int tree_depth = 7;
  static constexpr std::size_t tree_nodes = (2 << tree_depth) - 1;

  // Spreads the dead evenly, in a pattern that repeats every hundred.
  bool is_dead(std::size_t index) const { return index * dead_ % 100 < dead_; }

  NodeRef make_node(std::size_t id, NodeRef left = nullptr, NodeRef right = nullptr) {
    return m_.make(node_, left, right, static_cast<std::uint32_t>(id));
  }
  NodeRef node_at(std::size_t index) { return M::template cast<Node>(m_.load(table_->at(index))); }

  NodeRef make_tree(int depth) {
    if (depth == 0) return make_node(0);
    const RootIn<M, Node> left{m_, make_tree(depth - 1)};
    const NodeRef right = make_tree(depth - 1);
    return make_node(static_cast<std::size_t>(depth), left.get(), right);
  }

  RefIn<M, BytesIn<M>> make_bytes(std::size_t id) {
    const auto bytes = m_.template make_array<std::uint8_t>(MB);
    bytes->at(MB - 1) = id & 127;
    return bytes;
  }

  template <class Make>
  std::size_t fill(std::size_t count, Make make) {
    table_ = m_.template make_array<FieldIn<M, void>>(count);
    for (std::size_t i = 0; i < count; ++i) {
      const RefIn<M, void> entry = make(i);
      m_.store(table_->at(i), entry);
    }
    return count;
  }

  // An edge spans whole hundreds, so both of its ends have the same fate.
  std::size_t link_at_random() {
    const std::size_t count = table_->size();
    for (std::size_t i = 0; i < count; ++i) {
      m_.poll();
      m_.store(node_at(i)->left, node_at(random_.below(count / 100) * 100 + i % 100));
      m_.store(node_at(i)->right, node_at(random_.below(count / 100) * 100 + i % 100));
    }
    return count;
  }

  // Two lists, interleaved in memory. Entry 0 dies if any does, and entry 1 only if all do.
  std::size_t build_lists(std::size_t count) {
    table_ = m_.template make_array<FieldIn<M, void>>(2);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t list = is_dead(i) ? 0 : 1;
      const NodeRef cell = make_node(i, node_at(list));
      m_.store(table_->at(list), cell);
    }
    return count;
  }

  std::uint64_t checksum() {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; table_ && i < table_->size(); ++i) {
      m_.poll();
      if (const RefIn<M, void> entry = m_.load(table_->at(i))) sum = mix(sum, value_of(entry));
    }
    return sum;
  }

  std::uint64_t value_of(RefIn<M, void> entry) {
    if (shape_ == Shape::bytes) return M::template cast<BytesIn<M>>(entry)->at(MB - 1);
    NodeRef node = M::template cast<Node>(entry);
    if (shape_ == Shape::graph) return mix(m_.load(node->left)->id, m_.load(node->right)->id);
    std::uint64_t sum = 0;
    for (; node; node = m_.load(node->left)) sum = mix(sum, node->id);
    return sum;
  }

  M& m_;
  const Shape shape_;
  const std::size_t bytes_;
  const std::size_t dead_;
  const std::size_t rounds_;
  Random random_;
  const TypeIn<M, Node> node_ = m_.template define<Node>("Node", {"left", "right"});
  RootIn<M, RefsIn<M, void>> table_{m_};
};

}  // namespace gclab::programs
