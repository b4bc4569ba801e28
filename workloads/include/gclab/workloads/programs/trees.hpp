// Short-lived trees of many sizes beside one long-lived tree.
#pragma once

#include <cmath>
#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Trees {
 public:
  static Workload describe() {
    return {"trees",
            "binary trees of many sizes: allocation, and copying many small objects",
            {{"depth", 20, 0, 28, "of the long-lived tree"}},
            [](const Arguments& given) { return 16 * std::exp2(given.at("depth") + 2); }};
  }

  Trees(M& model, const Member& member)
      : m_(model), depth_(static_cast<int>(member.argument("depth"))) {}

  std::uint64_t run() {
    std::uint64_t sum = consume(build(depth_ + 1), depth_ + 1);
    kept_ = build(depth_);
    for (int depth = 4; depth <= depth_; depth += 4) {
      for (int i = 1 << (depth_ - depth + 3); i > 0; --i)
        sum = mix(sum, consume(build(depth), depth));
    }
    return mix(sum, consume(kept_.get(), depth_));
  }

 private:
  struct Node {
    FieldIn<M, Node> left, right;
  };
  using NodeRef = RefIn<M, Node>;

  // Both recursions test for a leaf in the caller, so that half of all nodes cost no call.
  [[gnu::always_inline]] NodeRef build(int depth) {
    return depth == 0 ? m_.make(node_) : build_branch(depth);
  }

  NodeRef build_branch(int depth) {
    const RootIn<M, Node> left{m_, build(depth - 1)};
    const NodeRef right = build(depth - 1);
    return m_.make(node_, left.get(), right);
  }

  // Counts a tree and releases it. The upper levels poll, or a stop would wait for the whole walk.
  std::uint64_t consume(NodeRef tree, int depth) {
    constexpr int unpolled_depth = 12;
    if (depth <= unpolled_depth) return consume_unpolled(tree);
    const RootIn<M, Node> node{m_, tree};
    m_.poll();
    std::uint64_t count = 1 + consume(m_.load(node->left), depth - 1);
    count += consume(m_.load(node->right), depth - 1);
    m_.release(node.get());
    return count;
  }

  [[gnu::always_inline]] std::uint64_t consume_unpolled(NodeRef node) {
    const NodeRef left = m_.load(node->left);
    const std::uint64_t below = left ? consume_children(left, m_.load(node->right)) : 0;
    m_.release(node);
    return 1 + below;
  }

  std::uint64_t consume_children(NodeRef left, NodeRef right) {
    const std::uint64_t count = consume_unpolled(left);
    return count + consume_unpolled(right);
  }

  M& m_;
  const int depth_;
  const TypeIn<M, Node> node_ = m_.template define<Node>("Node", {"left", "right"});
  RootIn<M, Node> kept_{m_};
};

}  // namespace gclab::programs
