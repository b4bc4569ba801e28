// After Ellis, Kovac and Boehm's GCBench: building a tree top down stores young into older objects.
#pragma once

#include <cmath>
#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class GcBench {
 public:
  static Workload describe() {
    return {"gcbench",
            "trees built top down and bottom up: stores into older objects, mixed lifetimes",
            {{"depth", 18, 0, 26, "of the long-lived tree"}},
            [](const Arguments& given) {
              return 24 * std::exp2(given.at("depth") + 3) + 8 * number_count;
            }};
  }

  GcBench(M& model, const Member& member)
      : m_(model), depth_(static_cast<int>(member.argument("depth"))) {}

  std::uint64_t run() {
    kept_ = bottom_up(depth_ + 2);  // the stretch tree
    std::uint64_t sum = total(kept_.get());
    release(kept_.get());
    kept_ = nullptr;
    kept_ = top_down(depth_);
    numbers_ = m_.template make_array<std::int64_t>(number_count);
    for (std::size_t i = 0; i < number_count; ++i)
      numbers_->at(i) = static_cast<std::int64_t>(3 * i);
    for (int depth = 4; depth <= depth_; depth += 2) {
      const int repeats = 1 << (depth_ - depth + 3);
      for (int i = 0; i < repeats; ++i) sum = mix(sum, consume(top_down(depth)));
      for (int i = 0; i < repeats; ++i) sum = mix(sum, consume(bottom_up(depth)));
    }
    return mix(mix(sum, total(kept_.get())), static_cast<std::uint64_t>(numbers_->at(1000)));
  }

 private:
  static constexpr std::size_t number_count = 500'000;

  struct Node {
    FieldIn<M, Node> left, right;
    std::int32_t depth, spare;
  };
  using NodeRef = RefIn<M, Node>;

  NodeRef top_down(int depth) {
    const RootIn<M, Node> root{m_, m_.make(node_)};
    populate(root.get(), depth);
    return root.get();
  }

  // Both recursions test for a leaf in the caller, so that half of all nodes cost no call.
  [[gnu::always_inline]] void populate(NodeRef node, int depth) {
    if (depth != 0) populate_branch(node, depth);
  }
  [[gnu::always_inline]] NodeRef bottom_up(int depth) {
    return depth == 0 ? m_.make(node_) : bottom_up_branch(depth);
  }

  void populate_branch(NodeRef parent, int depth) {
    const RootIn<M, Node> node{m_, parent};
    node->depth = depth;
    const NodeRef left = m_.make(node_);
    m_.store(node->left, left);
    const NodeRef right = m_.make(node_);
    m_.store(node->right, right);
    populate(m_.load(node->left), depth - 1);
    populate(m_.load(node->right), depth - 1);
  }

  NodeRef bottom_up_branch(int depth) {
    const RootIn<M, Node> left{m_, bottom_up(depth - 1)};
    const NodeRef right = bottom_up(depth - 1);
    return m_.make(node_, left.get(), right, depth);
  }

  // Sums the left spine, and releases the tree.
  std::uint64_t consume(NodeRef tree) {
    std::uint64_t sum = 0;
    for (NodeRef node = tree; node; node = m_.load(node->left)) {
      sum = mix(sum, static_cast<std::uint64_t>(node->depth));
    }
    release(tree);
    return sum;
  }

  // The upper levels poll, or a stop would wait for the whole walk.
  std::uint64_t total(NodeRef tree) {
    constexpr int unpolled_depth = 12;
    if (tree->depth <= unpolled_depth) return total_unpolled(tree);
    const RootIn<M, Node> node{m_, tree};
    m_.poll();
    std::uint64_t sum = static_cast<std::uint64_t>(node->depth);
    sum += total(m_.load(node->left));
    return sum + total(m_.load(node->right));
  }

  std::uint64_t total_unpolled(NodeRef node) {
    if (!node) return 0;
    return static_cast<std::uint64_t>(node->depth) + total_unpolled(m_.load(node->left)) +
           total_unpolled(m_.load(node->right));
  }

  void release(NodeRef node) {
    if (!M::frees || !node) return;
    release(m_.load(node->left));
    release(m_.load(node->right));
    m_.release(node);
  }

  M& m_;
  const int depth_;
  const TypeIn<M, Node> node_ = m_.template define<Node>("Node", {"left", "right"});
  RootIn<M, Node> kept_{m_};
  RootIn<M, LongsIn<M>> numbers_{m_};
};

}  // namespace gclab::programs
