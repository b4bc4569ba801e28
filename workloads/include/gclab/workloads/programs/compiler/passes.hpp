// The compiler's passes, in the order in which they run. One that rewrites returns the node that
// takes the place of the given one.
#pragma once

#include <cstdint>
#include <vector>

#include <gclab/workloads/programs/compiler/syntax_tree.hpp>

namespace gclab::programs::compiler {

template <class M>
class Passes {
 public:
  using NodeRef = RefIn<M, void>;
  using Scope = typename SyntaxTrees<M>::Scope;

  Passes(M& model, SyntaxTrees<M>& trees) : m_(model), trees_(trees) {}

  // Turns each `for` into a `while`.
  NodeRef lower(NodeRef given) {
    const Held node{m_, given};
    trees_.rewrite_children(node, [this](NodeRef child) { return lower(child); });
    if (trees_.kind(node.get()) != Kind::for_loop) return node.get();
    const Held start{m_, trees_.take_child(node.get(), 0)};
    const Held condition{m_, trees_.take_child(node.get(), 1)};
    const Held step{m_, trees_.take_child(node.get(), 2)};
    const Held body{m_, trees_.take_child(node.get(), 3)};
    trees_.release(node.get());
    const Held round{m_, trees_.make_block(body, step)};
    const Held loop{m_, trees_.make(Kind::while_loop, condition, round)};
    return trees_.make_block(start, loop);
  }

  // Gives each block its scope, and each name its symbol.
  void resolve(NodeRef given, const RootIn<M, Scope>& outer) {
    const Held node{m_, given};
    const Kind kind = trees_.kind(given);
    const RootIn<M, Scope> scope{m_, kind == Kind::block ? trees_.make_scope(outer) : outer.get()};
    trees_.for_each_child(node, [&](NodeRef child) { resolve(child, scope); });
    if (kind == Kind::block) {
      trees_.set(node.get(), scope_of_block, scope.get());
    } else if (kind == Kind::declaration) {
      const auto symbol = trees_.declare(scope, trees_.name(node.get()), node.get());
      trees_.set_symbol(node.get(), symbol);
    } else if (kind == Kind::variable || kind == Kind::call) {
      const auto symbol = trees_.look_up(scope.get(), trees_.name(node.get()));
      ++symbol->uses;
      trees_.set_symbol(node.get(), symbol);
    }
  }

  // Evaluates what is constant, and drops the branches that cannot be taken.
  NodeRef fold(NodeRef given) {
    const Held node{m_, given};
    trees_.rewrite_children(node, [this](NodeRef child) { return fold(child); });
    const NodeRef simpler = simplify(node.get());
    if (!simpler) return node.get();
    trees_.release(node.get());
    return simpler;
  }

  // Changes the order of branches and operands, as a profile might advise.
  void reorder(NodeRef given, Random& profile) {
    const Held node{m_, given};
    trees_.for_each_child(node, [&](NodeRef child) { reorder(child, profile); });
    const Kind kind = trees_.kind(node.get());
    if (kind == Kind::binary && trees_.value(node.get()) < subtract && profile.below(2) == 0) {
      swap_children(node.get(), 0);
    } else if (kind == Kind::if_else && profile.below(2) == 0) {
      const NodeRef condition = opposite(trees_.child_at(node.get(), 0));
      trees_.set_child(node.get(), 0, condition);
      swap_children(node.get(), 1);
    }
  }

  // Appends code for a stack machine: two bytes for each node, after those of its children.
  void emit(NodeRef node, std::vector<std::uint8_t>& code) {
    for (std::size_t i = 0, count = trees_.child_count(node); i < count; ++i) {
      emit(trees_.child_at(node, i), code);
    }
    code.push_back(static_cast<std::uint8_t>(trees_.kind(node)));
    code.push_back(static_cast<std::uint8_t>(operand(node)));
  }

 private:
  using Held = RootIn<M, void>;

  // Null if the node is as simple as it can be.
  NodeRef simplify(NodeRef node) {
    const auto is_constant = [&](std::size_t i) {
      return trees_.kind(trees_.child_at(node, i)) == Kind::literal;
    };
    const auto constant = [&](std::size_t i) { return trees_.value(trees_.child_at(node, i)); };
    const Kind kind = trees_.kind(node);
    if (kind == Kind::unary && is_constant(0)) {
      return evaluate(trees_.value(node), constant(0), 0);
    }
    if (kind == Kind::binary && is_constant(0) && is_constant(1)) {
      return evaluate(trees_.value(node), constant(0), constant(1));
    }
    if ((kind == Kind::conditional || kind == Kind::if_else) && is_constant(0)) {
      return trees_.take_child(node, constant(0) != 0 ? 1 : 2);
    }
    return nullptr;
  }

  // Results wrap round to 32 bits.
  NodeRef evaluate(std::int32_t operation, std::int64_t a, std::int64_t b) {
    const auto literal = [this](std::int64_t value) {
      return trees_.make_with_value(Kind::literal, static_cast<std::int32_t>(value));
    };
    switch (operation) {
      case negate:
        return literal(-a);
      case logical_not:
        return literal(a == 0);
      case add:
        return literal(a + b);
      case multiply:
        return literal(a * b);
      case exclusive_or:
        return literal(a ^ b);
      case subtract:
        return literal(a - b);
      default:
        return literal(a < b);
    }
  }

  NodeRef opposite(NodeRef condition) {
    if (trees_.kind(condition) != Kind::unary || trees_.value(condition) != logical_not) {
      const Held operand{m_, condition};
      return trees_.make_with_value(Kind::unary, logical_not, operand);
    }
    const NodeRef operand = trees_.take_child(condition, 0);
    trees_.release(condition);
    return operand;
  }

  // With the one after it.
  void swap_children(NodeRef node, std::size_t index) {
    const NodeRef first = trees_.child_at(node, index);
    trees_.set(node, 1 + index, trees_.child_at(node, index + 1));
    trees_.set(node, 2 + index, first);
  }

  std::int64_t operand(NodeRef node) {
    if (trees_.layout(node).has_value) return trees_.value(node);
    if (trees_.layout(node).name != 0) return trees_.symbol(node)->slot;
    if (trees_.kind(node) != Kind::return_value) return 0;
    std::int64_t blocks_to_leave = 0;
    for (; node; node = trees_.parent(node)) blocks_to_leave += trees_.kind(node) == Kind::block;
    return blocks_to_leave;
  }

  M& m_;
  SyntaxTrees<M>& trees_;
};

}  // namespace gclab::programs::compiler
