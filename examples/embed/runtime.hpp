// How the values of a small Lisp lie on a gclab heap. Every type is described at run time.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include <gclab/heap/mutator.hpp>

namespace lisp {

using Value = gclab::Ref<void>;  // goes stale at any allocation; null is the empty list, and false
using Held = gclab::Root<void>;  // follows its value for a scope
using Type = gclab::Type<void>;

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reading, evaluating and printing recurse on the C++ stack, this far.
inline constexpr int max_depth = 2000;
void check_depth(int depth);

class Runtime {
 public:
  explicit Runtime(gclab::Heap& heap);

  Value get(Value object, std::size_t index) { return mutator.load(gclab::field(object, index)); }
  void set(Value object, std::size_t index, Value value) {
    mutator.store(gclab::field(object, index), value);
  }
  Value expect(Type type, Value value);  // or throws

  Value cons(Value head, Value tail) { return mutator.make(pair, head, tail); }
  Value car(Value list) { return get(expect(pair, list), 0); }
  Value cdr(Value list) { return get(expect(pair, list), 1); }
  Value nth(Value list, std::size_t index);
  Value reverse(Value list);  // in place

  Value make_integer(std::int64_t number);
  std::int64_t number_of(Value value);

  // The one symbol of this name, for as long as anything refers to it.
  Value intern(const std::string& name);
  std::string name_of(Value value);

  std::string print(Value value, int depth = 0);

  gclab::Mutator<> mutator;
  gclab::TypeTable& types;
  const Type integer = types.define({"integer", {}, sizeof(std::int64_t)});
  const Type symbol = types.define({"symbol", {"name"}});
  const Type pair = types.define({"pair", {"car", "cdr"}});
  const Type environment = types.define({"environment", {"bindings", "parent"}});
  const Type closure = types.define({"closure", {"parameters", "body", "environment"}});
  const Type primitive = types.define({"primitive", {}, sizeof(std::size_t)});

 private:
  Value symbol_behind(const gclab::Global<gclab::Weak<void>>& entry);

  std::map<std::string, gclab::Global<gclab::Weak<void>>> symbols_;
};

}  // namespace lisp
