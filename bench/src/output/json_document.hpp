// The layout of a stored result and of a list of cells: each key starts a line, and so does each
// entry of the list that ends the document. That list may have millions, so it is never held whole.
#pragma once

#include <cmath>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

namespace gclab {

class JsonDocument {
 public:
  using Value = nlohmann::ordered_json;
  using Members = Value::object_t;

  // Nine decimals are finer than any clock, and leave out the noise of binary arithmetic.
  static Value number(double value) {
    if (std::abs(value) < 1e6) value = std::round(value * 1e9) / 1e9;
    const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
    return is_whole ? Value(static_cast<std::int64_t>(value)) : Value(value);
  }

  JsonDocument(std::ostream& out, const Members& head, std::string_view list_key) : out_(out) {
    out_ << "{\n";
    for (const auto& [key, value] : head) out_ << "  \"" << key << "\": " << text(value) << ",\n";
    out_ << "  \"" << list_key << "\": [";
  }

  void add(const Value& entry) { out_ << std::exchange(separator_, ",\n    ") << text(entry); }
  void finish() { out_ << "\n  ]\n}\n"; }

 private:
  static std::string text(const Value& value) {
    return value.dump(-1, ' ', false, Value::error_handler_t::replace);
  }

  std::ostream& out_;
  const char* separator_ = "\n    ";
};

}  // namespace gclab
