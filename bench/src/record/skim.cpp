#include "record/skim.hpp"

#include <algorithm>
#include <array>

namespace gclab {
namespace {

constexpr auto pause_details = std::to_array<std::string_view>(
    {"cause", "reason", "promotion_failed", "capacity_before", "capacity_after", "safepoint_ms",
     "metadata_before", "metadata_after", "young_attempt", "tenuring", "phases", "workers"});

// The content of the first string in `json`, with its escapes as they stand.
std::string_view first_string(std::string_view json) {
  std::size_t begin = 0;
  while (begin < json.size() && json[begin++] != '"') {
  }
  std::size_t end = begin;
  while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2U : 1U;
  return json.substr(begin, end - begin);
}

bool starts_with_detail(std::string_view members) {
  const std::size_t key = members.find_first_not_of(" \t\r\n");
  return key != members.npos && members[key] == '"' &&
         std::ranges::count(pause_details, first_string(members)) != 0;
}

}  // namespace

// A member is dropped with the comma before it, so the first of an object always stays.
std::string without_pause_details(std::string_view json) {
  constexpr std::ptrdiff_t depth_of_a_pause = 3;
  std::string kept;
  std::size_t undecided = 0;  // where the text begins that is neither kept nor dropped yet
  std::ptrdiff_t depth = 0;
  bool in_pauses = false;
  bool in_detail = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char letter = json[at];
    if (letter == '"') {
      const std::string_view text = first_string(json.substr(at));
      if (depth == 1) in_pauses = text == "pauses";
      at += text.size() + 1;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == ',' || letter == '}' || letter == ']') {
      if (depth == depth_of_a_pause && in_pauses) {
        if (!in_detail) kept += json.substr(undecided, at - undecided);
        undecided = at;
        in_detail = letter == ',' && starts_with_detail(json.substr(at + 1));
      }
      if (letter != ',') --depth;
    }
  }
  return kept.append(json.substr(undecided));
}

}  // namespace gclab
