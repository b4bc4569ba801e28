#include "evaluator.hpp"

#include <iostream>

namespace lisp {
namespace {

enum EnvironmentField { bindings, parent };
enum ClosureField { parameters, body, captured };

}  // namespace

Evaluator::Evaluator(Runtime& runtime)
    : rt_(runtime), top_level_(rt_.mutator, rt_.mutator.make(rt_.environment)) {
  define_primitives();
}

// Whatever is needed after a call that allocates is Held, and fetched again afterwards.
Value Evaluator::evaluate(Value first_expression, Value first_scope, int depth) {
  check_depth(depth);
  Held expression{rt_.mutator, first_expression};
  Held scope{rt_.mutator, first_scope};
  const auto part = [&](std::size_t index) { return rt_.nth(expression.get(), index); };
  const auto value_of = [&](std::size_t i) { return evaluate(part(i), scope.get(), depth + 1); };

  while (rt_.pair.describes(expression.get())) {
    const std::string form = rt_.symbol.describes(part(0)) ? rt_.name_of(part(0)) : "";
    if (form == "quote") return part(1);
    if (form == "lambda") return rt_.mutator.make(rt_.closure, part(1), part(2), scope.get());
    if (form == "record") {
      define_record(rt_.cdr(expression.get()));
      return nullptr;
    }
    if (form == "define") {
      const Value value = value_of(2);
      bind(scope, rt_.expect(rt_.symbol, part(1)), value);
      return nullptr;
    }
    if (form == "if") {
      expression = part(value_of(1) ? 2 : 3);
      continue;
    }
    const Held callee{rt_.mutator, value_of(0)};
    const Value arguments = evaluate_each(rt_.cdr(expression.get()), scope, depth);
    if (rt_.primitive.describes(callee.get())) {
      return primitives_[gclab::read_data<std::size_t>(callee.get())](arguments);
    }
    scope = enter(callee, arguments);
    expression = rt_.get(callee.get(), body);
  }
  const Value atom = expression.get();
  return rt_.symbol.describes(atom) ? look_up(atom, scope.get()) : atom;
}

Value Evaluator::evaluate_each(Value list, const Held& scope, int depth) {
  Held values{rt_.mutator};
  for (Held rest{rt_.mutator, list}; rest; rest = rt_.cdr(rest.get())) {
    const Value value = evaluate(rt_.car(rest.get()), scope.get(), depth + 1);
    values = rt_.cons(value, values.get());
  }
  return rt_.reverse(values.get());
}

Value Evaluator::look_up(Value name, Value scope) {
  for (; scope; scope = rt_.get(scope, parent)) {
    for (Value rest = rt_.get(scope, bindings); rest; rest = rt_.cdr(rest)) {
      if (rt_.car(rt_.car(rest)) == name) return rt_.cdr(rt_.car(rest));
    }
  }
  throw Error(rt_.name_of(name) + " is not defined");
}

void Evaluator::bind(const Held& scope, Value name, Value value) {
  const Value binding = rt_.cons(name, value);
  const Value longer = rt_.cons(binding, rt_.get(scope.get(), bindings));
  rt_.set(scope.get(), bindings, longer);
}

// The scope in which a call's body runs.
Value Evaluator::enter(const Held& closure, Value arguments) {
  Held values{rt_.mutator, arguments};
  Held names{rt_.mutator, rt_.get(rt_.expect(rt_.closure, closure.get()), parameters)};
  const Held scope{rt_.mutator,
                   rt_.mutator.make(rt_.environment, Value{}, rt_.get(closure.get(), captured))};
  for (; names && values; names = rt_.cdr(names.get()), values = rt_.cdr(values.get())) {
    bind(scope, rt_.car(names.get()), rt_.car(values.get()));
  }
  if (names || values) throw Error("a call has the wrong number of arguments");
  return scope.get();
}

void Evaluator::define_primitive(const std::string& name, Primitive primitive) {
  const Held symbol{rt_.mutator, rt_.intern(name)};
  const Value value = rt_.mutator.make(rt_.primitive);
  gclab::write_data(value, primitives_.size());
  primitives_.push_back(std::move(primitive));
  bind(top_level_, symbol.get(), value);
}

void Evaluator::define_primitives() {
  const auto number = [this](Value list, std::size_t i) { return rt_.number_of(rt_.nth(list, i)); };
  define_primitive("+", [this, number](Value list) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(number(list, 0), number(list, 1), &sum)) throw Error("+ overflows");
    return rt_.make_integer(sum);
  });
  define_primitive("<", [this, number](Value list) {
    return number(list, 0) < number(list, 1) ? rt_.intern("true") : nullptr;
  });
  define_primitive("cons",
                   [this](Value list) { return rt_.cons(rt_.car(list), rt_.nth(list, 1)); });
  define_primitive("car", [this](Value list) { return rt_.car(rt_.car(list)); });
  define_primitive("cdr", [this](Value list) { return rt_.cdr(rt_.car(list)); });
  define_primitive("print", [this](Value list) {
    std::cout << rt_.print(rt_.car(list)) << '\n';
    return nullptr;
  });
  define_primitive("gc", [this](Value /*list*/) {
    rt_.mutator.collect();
    return nullptr;
  });
  define_primitive("weak", [this](Value list) { return rt_.mutator.make_weak(rt_.car(list)); });
  define_primitive("weak-value", [this](Value list) {
    const Value weak = rt_.car(list);
    if (!weak || type_id(weak) != gclab::builtin::weak_reference) throw Error("no weak reference");
    return rt_.mutator.load(weak.as<gclab::Weak<void>>()->referent);
  });
}

// (record point x y) adds a type to the heap, and the primitives point, point-x and point-y.
void Evaluator::define_record(Value names) {
  gclab::TypeDescription record{rt_.name_of(rt_.car(names)), {}};
  while ((names = rt_.cdr(names))) record.references.push_back(rt_.name_of(rt_.car(names)));
  const Type type = rt_.types.define(record);
  const std::size_t size = record.references.size();

  define_primitive(record.name, [this, type, size](Value list) {
    const Held values{rt_.mutator, list};
    const Value instance = rt_.mutator.make(type);
    for (std::size_t i = 0; i < size; ++i) rt_.set(instance, i, rt_.nth(values.get(), i));
    return instance;
  });
  for (std::size_t i = 0; i < size; ++i) {
    define_primitive(record.name + "-" + record.references[i], [this, type, i](Value list) {
      return rt_.get(rt_.expect(type, rt_.car(list)), i);
    });
  }
}

}  // namespace lisp
