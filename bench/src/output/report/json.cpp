#include "output/report/json.hpp"

#include <fmt/format.h>

#include <cmath>

#include <gclab/bench/run_json.hpp>

namespace gclab::report {

Json::Json(double value) {
  if (!std::isfinite(value)) return;
  text_ = fmt::format("{:.6f}", value);
  text_.erase(text_.find_last_not_of('0') + 1);
  if (text_.back() == '.') text_.pop_back();
}

Json::Json(std::string_view value) : text_() {
  for (const char c : json_string(value)) {
    if (c == '<') {
      text_ += "\\u003c";
    } else {
      text_ += c;
    }
  }
}

Json Json::object(std::initializer_list<Member> members) {
  Json result;
  result.text_ = "{}";
  for (const Member& member : members) result.set(member.first, member.second);
  return result;
}

Json Json::array(std::initializer_list<Json> elements) {
  Json result;
  result.text_ = "[]";
  for (const Json& element : elements) result.push_back(element);
  return result;
}

void Json::push_back(const Json& element) { append_inside("", element); }

void Json::set(std::string_view key, const Json& member) {
  if (member.text_ != "null") append_inside(Json(key).text_ + ':', member);
}

void Json::append_inside(std::string_view prefix, const Json& value) {
  const char closing = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(prefix).append(value.text_).push_back(closing);
}

}  // namespace gclab::report
