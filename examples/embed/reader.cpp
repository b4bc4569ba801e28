#include "reader.hpp"

#include <cctype>
#include <charconv>
#include <limits>

namespace lisp {

bool Reader::at_end() {
  while ((in_ >> std::ws).peek() == ';') {
    in_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return in_.peek() == EOF;
}

Value Reader::read(int depth) {
  check_depth(depth);
  if (at_end()) throw Error("the text ends within an expression");
  if (in_.peek() == ')') throw Error("a ) closes nothing");
  return in_.peek() == '(' ? read_list(depth) : read_atom();
}

Value Reader::read_list(int depth) {
  in_.get();
  Held items{rt_.mutator};
  while (at_end() || in_.peek() != ')') {
    const Value item = read(depth + 1);  // first: it may move `items`
    items = rt_.cons(item, items.get());
  }
  in_.get();
  return rt_.reverse(items.get());
}

Value Reader::read_atom() {
  const auto ends_word = [](int c) {
    return c == EOF || std::isspace(c) || c == '(' || c == ')' || c == ';';
  };
  std::string word;
  while (!ends_word(in_.peek())) word += static_cast<char>(in_.get());
  std::int64_t number = 0;
  const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
  if (parsed.ptr != word.data() + word.size()) return rt_.intern(word);
  if (parsed.ec != std::errc{}) throw Error(word + " does not fit 64 bits");
  return rt_.make_integer(number);
}

}  // namespace lisp
