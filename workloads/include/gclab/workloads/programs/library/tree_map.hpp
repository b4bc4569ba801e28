// A red-black tree with parent pointers, keyed by strings, like Java's TreeMap.
//
// No red node has a red child, and every path down from a node passes equally many black nodes.
#pragma once

#include <string_view>
#include <utility>

#include <gclab/workloads/programs/library/strings.hpp>

namespace gclab::programs {

// It owns neither its keys nor its values. Only insert() allocates.
template <class M, class Value>
class TreeMap {
 public:
  struct Node {
    FieldIn<M, StringIn<M>> key;
    FieldIn<M, Value> value;
    FieldIn<M, Node> left, right, parent;
    bool is_red;
  };
  using NodeRef = RefIn<M, Node>;
  using KeyRef = RefIn<M, StringIn<M>>;
  using ValueRef = RefIn<M, Value>;

  TreeMap(M& model, Strings<M>& strings) : m_(model), strings_(strings) {}

  ValueRef find(KeyRef key) {
    const Place place = search(key);
    return place.order == 0 ? m_.load(place.node->value) : nullptr;
  }

  // The first node whose key is not before `key`, or null.
  NodeRef ceiling(KeyRef key) {
    const Place place = search(key);
    return place.node && place.order > 0 ? next(place.node) : place.node;
  }

  NodeRef first() { return root_ ? leftmost(root_.get()) : nullptr; }

  NodeRef next(NodeRef node) {
    if (const NodeRef after = child(node, right)) return leftmost(after);
    while (parent(node) && side_of(node) == right) node = parent(node);
    return parent(node);
  }

  // `key` is not in the map.
  void insert(KeyRef key, ValueRef value) {
    const NodeRef node = m_.make(node_, key, value, nullptr, nullptr, nullptr, true);
    const Place place = search(m_.load(node->key));
    if (place.node) {
      link(place.node, place.order > 0, node);
    } else {
      root_ = node;
    }
    balance_after_insert(node);
  }

  // Returns the value that the key had, or null.
  ValueRef erase(KeyRef key) {
    auto [node, order] = search(key);
    if (order != 0) return nullptr;
    const ValueRef value = m_.load(node->value);
    if (child(node, left) && child(node, right)) {
      const NodeRef successor = next(node);
      m_.store(node->key, m_.load(successor->key));
      m_.store(node->value, m_.load(successor->value));
      node = successor;
    }
    unlink(node);
    return value;
  }

 private:
  using Side = bool;
  static constexpr Side left = false;
  static constexpr Side right = true;

  // Where a search ended, and how the key compares with that node's. An empty tree has no node.
  struct Place {
    NodeRef node = nullptr;
    int order = -1;
  };

  Place search(KeyRef key) {
    const std::string_view text = strings_.view(key);
    Place place;
    for (NodeRef at = root_.get(); at && place.order != 0; at = child(at, place.order > 0)) {
      place = {at, text.compare(strings_.view(m_.load(at->key)))};
    }
    return place;
  }

  NodeRef child(NodeRef node, Side side) { return m_.load(side ? node->right : node->left); }
  NodeRef parent(NodeRef node) { return m_.load(node->parent); }
  Side side_of(NodeRef node) { return child(parent(node), right) == node; }
  static bool is_red(NodeRef node) { return node && node->is_red; }

  NodeRef leftmost(NodeRef node) {
    while (const NodeRef before = child(node, left)) node = before;
    return node;
  }

  void link(NodeRef above, Side side, NodeRef below) {
    m_.store(side ? above->right : above->left, below);
    if (below) m_.store(below->parent, above);
  }

  void replace(NodeRef old, NodeRef fresh) {
    if (parent(old)) return link(parent(old), side_of(old), fresh);
    root_ = fresh;
    if (fresh) m_.store(fresh->parent, nullptr);
  }

  // Moves `node` down to `side`.
  void rotate(NodeRef node, Side side) {
    const NodeRef pivot = child(node, !side);
    link(node, !side, child(pivot, side));
    replace(node, pivot);
    link(pivot, side, node);
  }

  void balance_after_insert(NodeRef node) {
    while (is_red(parent(node))) {
      const Side side = side_of(parent(node));
      const NodeRef grandparent = parent(parent(node));
      const NodeRef uncle = child(grandparent, !side);
      grandparent->is_red = true;
      if (!is_red(uncle)) {
        if (side_of(node) != side) rotate(parent(node), side);
        child(grandparent, side)->is_red = false;
        rotate(grandparent, !side);
        break;
      }
      parent(node)->is_red = uncle->is_red = false;
      node = grandparent;
    }
    root_->is_red = false;
  }

  // `node` has at most one child, which is then red.
  void unlink(NodeRef node) {
    const NodeRef only = child(node, child(node, left) ? left : right);
    if (only) {
      only->is_red = false;
    } else {
      balance_before_erase(node);
    }
    replace(node, only);
    m_.release(node);
  }

  // Gives the paths through `node` one black node to spare.
  void balance_before_erase(NodeRef node) {
    for (; !node->is_red && parent(node); node = parent(node)) {
      const NodeRef above = parent(node);
      const Side side = side_of(node);
      if (is_red(child(above, !side))) rotate_and_swap_colours(above, side);
      const NodeRef sibling = child(above, !side);
      if (is_red(child(sibling, left)) || is_red(child(sibling, right))) {
        if (!is_red(child(sibling, !side))) rotate_and_swap_colours(sibling, !side);
        rotate_and_swap_colours(above, side);
        child(parent(above), !side)->is_red = false;
        return;
      }
      sibling->is_red = true;
    }
    node->is_red = false;
  }

  void rotate_and_swap_colours(NodeRef node, Side side) {
    rotate(node, side);
    std::swap(node->is_red, parent(node)->is_red);
  }

  M& m_;
  Strings<M>& strings_;
  const TypeIn<M, Node> node_ =
      m_.template define<Node>("TreeMap.Node", {"key", "value", "left", "right", "parent"});
  RootIn<M, Node> root_{m_};
};

}  // namespace gclab::programs
