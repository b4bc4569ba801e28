// From text to lists, integers and symbols.
#pragma once

#include <istream>
#include <string>

#include "runtime.hpp"

namespace lisp {

class Reader {
 public:
  Reader(Runtime& runtime, std::istream& in) : rt_(runtime), in_(in) {}

  bool at_end();  // skips blanks and comments
  Value read(int depth = 0);

 private:
  Value read_list(int depth);
  Value read_atom();

  Runtime& rt_;
  std::istream& in_;
};

}  // namespace lisp
