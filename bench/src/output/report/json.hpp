// A JSON value held as its text, for output that is only ever written.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace gclab::report {

class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  Json() = default;    // null
  Json(double value);  // to six decimals, so milliseconds keep their nanoseconds
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  // '<' is escaped, so that the value can stand in an HTML <script> element.
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view{value}) {}
  Json(const char* value) : Json(std::string_view{value}) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  // Members that are null are left out.
  static Json object(std::initializer_list<Member> members = {});
  static Json array(std::initializer_list<Json> elements = {});
  static Json array_of(const auto& range, const auto& convert) {
    Json result = array();
    for (const auto& element : range) result.push_back(convert(element));
    return result;
  }
  static Json array_of(const auto& range) {
    return array_of(range, [](const auto& element) { return Json(element); });
  }

  void push_back(const Json& element);                 // to an array
  void set(std::string_view key, const Json& member);  // a new key of an object

  const std::string& text() const { return text_; }
  Json or_null_if_empty() && { return text_.size() == 2 ? Json() : std::move(*this); }

 private:
  void append_inside(std::string_view prefix, const Json& value);

  std::string text_ = "null";
};

}  // namespace gclab::report
