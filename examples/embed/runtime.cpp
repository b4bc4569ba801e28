#include "runtime.hpp"

#include <algorithm>

namespace lisp {

void check_depth(int depth) {
  if (depth > max_depth) throw Error("nested more than " + std::to_string(max_depth) + " deep");
}

Runtime::Runtime(gclab::Heap& heap) : mutator(heap), types(heap.types()) {
  mutator.before_each_stop([this] {
    std::erase_if(symbols_, [this](const auto& entry) { return !symbol_behind(entry.second); });
  });
}

Value Runtime::expect(Type type, Value value) {
  if (type.describes(value)) return value;
  throw Error(print(value) + " is no " + types[type_id(type)].name);
}

Value Runtime::nth(Value list, std::size_t index) {
  for (; index > 0; --index) list = cdr(list);
  return car(list);
}

Value Runtime::reverse(Value list) {
  Value reversed;
  while (list) {
    const Value rest = cdr(list);
    set(list, 1, reversed);
    reversed = std::exchange(list, rest);
  }
  return reversed;
}

Value Runtime::make_integer(std::int64_t number) {
  const Value value = mutator.make(integer);
  gclab::write_data(value, number);
  return value;
}

std::int64_t Runtime::number_of(Value value) {
  return gclab::read_data<std::int64_t>(expect(integer, value));
}

Value Runtime::symbol_behind(const gclab::Global<gclab::Weak<void>>& entry) {
  return mutator.load(entry.get(mutator)->referent);
}

Value Runtime::intern(const std::string& name) {
  if (const auto entry = symbols_.find(name); entry != symbols_.end()) {
    if (const Value known = symbol_behind(entry->second)) return known;
  }
  const auto text = mutator.make_bytes(name.size());
  std::copy(name.begin(), name.end(), text->begin());
  const Held fresh{mutator, mutator.make(symbol, text)};
  const auto weak = mutator.make_weak(fresh.get());
  symbols_[name].set(mutator, weak);
  return fresh.get();
}

std::string Runtime::name_of(Value value) {
  const auto text = get(expect(symbol, value), 0).as<gclab::Bytes>();
  return {text->begin(), text->end()};
}

std::string Runtime::print(Value value, int depth) {
  check_depth(depth);
  if (!value) return "()";
  if (integer.describes(value)) return std::to_string(number_of(value));
  if (symbol.describes(value)) return name_of(value);
  if (!pair.describes(value)) return "#<" + types[type_id(value)].name + ">";
  std::string text = "(" + print(car(value), depth + 1);
  for (value = cdr(value); pair.describes(value); value = cdr(value)) {
    text += " " + print(car(value), depth + 1);
  }
  return text + (value ? " . " + print(value, depth + 1) : "") + ")";
}

}  // namespace lisp
