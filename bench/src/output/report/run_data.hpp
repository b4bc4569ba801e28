// What the page shows of one run.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include <gclab/bench/run.hpp>

namespace gclab::report {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json array_of(const auto& range, const auto& convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// To six decimals, so milliseconds keep their nanoseconds and the page stays small.
double rounded(double value);

std::string pause_name(const Pause& pause);

// Its curves, totals and findings are of all its events. Of the pauses, concurrent phases and
// stalls themselves it holds as many as fit in about `budget_bytes`, and the longest always.
Json run_data(const Run& run, std::size_t budget_bytes);

}  // namespace gclab::report
