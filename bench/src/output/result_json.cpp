// Writes a run as a stored result, with the figures that are derived from it.
#include <algorithm>

#include <fmt/format.h>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>

#include "output/json_document.hpp"
#include "record/schema.hpp"

namespace gclab {
namespace schema {

void fields(auto& io, const Finding& finding) {
  io.always("id", finding.id);
  io.always("title", finding.title);
  io.always("evidence", finding.evidence);
  io.always("remedy", finding.remedy);
  io.if_set("flags", finding.flags);
  io.if_set("pauses", finding.pauses);
  io.if_set("instants_ms", finding.instants_ms);
}

}  // namespace schema

namespace {

// Collects the members that the schema lists for one record.
class RecordWriter {
 public:
  using Value = JsonDocument::Value;

  // An ordered object copies its members whenever it grows.
  RecordWriter(const Run& run, std::size_t capacity) : run_(run) { members_.reserve(capacity); }

  JsonDocument::Members take() { return std::move(members_); }

  void always(std::string_view key, const auto& field) { members_.emplace_back(key, value(field)); }
  void required(std::string_view key, const auto& field) { always(key, field); }
  void if_set(std::string_view key, const auto& field) {
    if (is_set(field)) always(key, field);
  }
  void known(std::string_view key, const auto& field) {
    if (!is_from_log(run_) || is_set(field)) always(key, field);
  }
  void instant(std::string_view key, double field) {
    if (run_.has_instants) always(key, field);
  }
  void hexadecimal(std::string_view key, const std::optional<std::uint64_t>& field) {
    if (field) always(key, fmt::format("{:016x}", *field));
  }
  void remaining(const auto& entries, auto /*listed_keys*/) {
    for (const auto& [key, field] : entries) always(key, field);
  }
  template <class T>
  void by_name(std::string_view key, const std::vector<T>& entries, std::size_t T::*figure) {
    if (entries.empty()) return;
    RecordWriter figures(run_, entries.size());
    for (const T& entry : entries) figures.always(schema::name_in(entry), entry.*figure);
    members_.emplace_back(key, figures.take());
  }
  void by_name_if_set(std::string_view key, const Occupancy& spaces, auto figure) {
    if (std::ranges::any_of(spaces, is_set<std::size_t>, figure)) by_name(key, spaces, figure);
  }

  Value value(double field) const { return JsonDocument::number(field); }
  Value value(const WorkerSpan& span) const {
    Value::array_t items;
    items.reserve(3);
    schema::items(span, [&](const auto& item) { items.push_back(value(item)); });
    return items;
  }
  template <class T>
  Value value(const std::optional<T>& field) const {
    return field ? value(*field) : Value();
  }
  template <class T>
  Value value(const std::vector<T>& field) const {
    Value::array_t items;
    items.reserve(field.size());
    for (const T& item : field) items.push_back(value(item));
    return items;
  }
  template <class T>
  Value value(const T& field) const {
    if constexpr (std::is_enum_v<T>) {
      return schema::names_of(field)[static_cast<std::size_t>(field)];
    } else if constexpr (std::is_constructible_v<Value, T>) {
      return field;
    } else {
      RecordWriter record(run_, std::is_same_v<T, Pause> ? 32 : 8);
      schema::fields(record, field);
      return record.take();
    }
  }

 private:
  template <class T>
  static bool is_set(const T& field) {
    if constexpr (std::is_same_v<T, std::optional<SpaceUsage>>) {
      return field && (field->used != 0 || field->capacity != 0);
    } else if constexpr (requires { field.empty(); }) {
      return !field.empty();
    } else if constexpr (requires { *field; }) {
      return field.has_value();
    } else {
      return field != T{};
    }
  }

  const Run& run_;
  JsonDocument::Members members_;
};

}  // namespace

void write_json(std::ostream& out, const Run& run) {
  RecordWriter head(run, 64);
  head.always("format", result_format);
  schema::fields(head, run);
  head.always("summary", summarise(run));
  head.always("findings", diagnose(run));
  JsonDocument document(out, head.take(), "pauses");
  for (const Pause& pause : run.pauses) document.add(head.value(pause));
  document.finish();
}

}  // namespace gclab
