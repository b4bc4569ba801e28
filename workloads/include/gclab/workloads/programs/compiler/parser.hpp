// Builds syntax trees as a recursive-descent parser does, with random numbers for its tokens.
#pragma once

#include <cstdint>

#include <gclab/workloads/programs/compiler/syntax_tree.hpp>

namespace gclab::programs::compiler {

// The first words name variables, and those after them functions.
inline constexpr std::size_t variable_names = 16;

template <class M>
class Parser {
 public:
  using NodeRef = RefIn<M, void>;

  Parser(M& model, Strings<M>& strings, SyntaxTrees<M>& trees, Random& random,
         std::size_t functions)
      : m_(model), strings_(strings), trees_(trees), random_(random), functions_(functions) {}

  NodeRef function() {
    const Held body{m_, block(statement_depth)};
    return trees_.make(Kind::function, body);
  }

 private:
  using Held = RootIn<M, void>;

  static constexpr int statement_depth = 2;
  static constexpr int expression_depth = 3;

  template <class Parse>
  NodeRef list(std::size_t count, Parse parse) {
    const RootIn<M, RefsIn<M, void>> items{m_, m_.template make_array<FieldIn<M, void>>(count)};
    for (std::size_t i = 0; i < count; ++i) {
      const NodeRef item = parse();
      m_.store(items->at(i), item);
    }
    return items.get();
  }

  NodeRef block(int depth) {
    const Held statements{m_, list(1 + random_.below(4), [&] { return statement(depth); })};
    return trees_.make(Kind::block, statements);
  }

  NodeRef statement(int depth) {
    const std::size_t token = random_.below(depth == 0 ? 5 : 8);
    if (token < 2) return declaration();
    if (token < 4) return assignment();
    if (token == 7) return for_loop(depth - 1);
    const Held value{m_, expression(expression_depth)};
    if (token == 4) return trees_.make(Kind::return_value, value);
    const Held body{m_, block(depth - 1)};
    if (token == 5) return trees_.make(Kind::while_loop, value, body);
    const Held otherwise{m_, block(depth - 1)};
    return trees_.make(Kind::if_else, value, body, otherwise);
  }

  NodeRef declaration() {
    const Held name{m_, strings_.word(random_.below(variable_names))};
    const Held value{m_, expression(expression_depth)};
    return trees_.make(Kind::declaration, value, name);
  }

  NodeRef assignment() {
    const Held target{m_, variable()};
    const Held value{m_, expression(expression_depth)};
    return trees_.make(Kind::assignment, target, value);
  }

  NodeRef for_loop(int depth) {
    const Held start{m_, declaration()};
    const Held condition{m_, expression(expression_depth)};
    const Held step{m_, assignment()};
    const Held body{m_, block(depth)};
    return trees_.make(Kind::for_loop, start, condition, step, body);
  }

  NodeRef expression(int depth) {
    const std::size_t token = random_.below(depth == 0 ? 3 : 10);
    if (token == 0) return trees_.make_with_value(Kind::literal, between(0, 99));
    if (token < 3) return variable();
    if (token == 3) return call(depth - 1);
    const Held first{m_, expression(depth - 1)};
    if (token == 4) return trees_.make_with_value(Kind::unary, between(negate, logical_not), first);
    const Held second{m_, expression(depth - 1)};
    if (token < 9) return trees_.make_with_value(Kind::binary, between(add, less), first, second);
    const Held third{m_, expression(depth - 1)};
    return trees_.make(Kind::conditional, first, second, third);
  }

  NodeRef variable() {
    const Held name{m_, strings_.word(random_.below(variable_names))};
    return trees_.make(Kind::variable, name);
  }

  NodeRef call(int depth) {
    const Held name{m_, strings_.word(variable_names + zipf_below(random_, functions_))};
    const Held arguments{m_, list(random_.below(4), [&] { return expression(depth); })};
    return trees_.make(Kind::call, arguments, name);
  }

  std::int32_t between(std::size_t least, std::size_t most) {
    return static_cast<std::int32_t>(least + random_.below(most - least + 1));
  }

  M& m_;
  Strings<M>& strings_;
  SyntaxTrees<M>& trees_;
  Random& random_;
  const std::size_t functions_;
};

}  // namespace gclab::programs::compiler
