// The forms quote, if, define, lambda and record, and a few primitives. Tail calls take no stack.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "runtime.hpp"

namespace lisp {

class Evaluator {
 public:
  explicit Evaluator(Runtime& runtime);

  Value evaluate(Value expression) { return evaluate(expression, top_level_.get(), 0); }

 private:
  using Primitive = std::function<Value(Value arguments)>;

  Value evaluate(Value first_expression, Value first_scope, int depth);
  Value evaluate_each(Value list, const Held& scope, int depth);
  Value look_up(Value name, Value scope);
  void bind(const Held& scope, Value name, Value value);
  Value enter(const Held& closure, Value arguments);

  void define_primitive(const std::string& name, Primitive primitive);
  void define_primitives();
  void define_record(Value names);

  Runtime& rt_;
  Held top_level_;
  std::deque<Primitive> primitives_;
};

}  // namespace lisp
