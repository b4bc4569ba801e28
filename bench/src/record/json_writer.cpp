// Writes a run a pause at a time, with no document tree: a run may have millions.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include <fmt/format.h>

#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>

#include "record/schema.hpp"

namespace gclab {
namespace {

class JsonWriter {
 public:
  JsonWriter(std::ostream& out, const Run& run) : out_(out), run_(run) {}

  void write() {
    text_ = "{";
    always("format", result_format);
    schema::fields(*this, run_);
    write_summary(summarise(run_));
    write_key("pauses");
    text_ += '[';
    for (const Pause& pause : run_.pauses) {
      text_ += &pause == run_.pauses.data() ? "\n    " : ",\n    ";
      write_value(pause);
      out_ << text_;
      text_.clear();
    }
    out_ << text_ << (run_.pauses.empty() ? "]\n}\n" : "\n  ]\n}\n");
  }

  void always(std::string_view key, const auto& value) {
    write_key(key);
    write_value(value);
  }
  void required(std::string_view key, const auto& value) { always(key, value); }
  void if_set(std::string_view key, const auto& value) {
    if (is_set(value)) always(key, value);
  }
  void known(std::string_view key, const auto& value) {
    if (!is_from_log(run_) || is_set(value)) always(key, value);
  }
  void instant(std::string_view key, double value) {
    if (run_.has_instants) always(key, value);
  }
  void hexadecimal(std::string_view key, const std::optional<std::uint64_t>& value) {
    if (value) always(key, fmt::format("{:016x}", *value));
  }
  void remaining(const auto& entries) {
    for (const auto& [key, value] : entries) always(key, value);
  }
  void spaces(std::string_view key, const Occupancy& spaces, std::size_t SpaceUsage::*figure) {
    const bool untold = figure == &SpaceUsage::capacity && total_capacity(spaces) == 0;
    if (spaces.empty() || untold) return;
    write_key(key);
    write_object([&] {
      for (const SpaceUsage& space : spaces) always(space.name, space.*figure);
    });
  }

 private:
  static bool is_set(const std::optional<SpaceUsage>& space) {
    return space && (space->used != 0 || space->capacity != 0);
  }
  template <class T>
  static bool is_set(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return !value.empty();
    } else if constexpr (requires { *value; }) {
      return static_cast<bool>(value);
    } else {
      return value != T{};
    }
  }

  void write_summary(const RunSummary& summary) {
    write_key("summary");
    write_object([&] {
      always("young", summary.young.count);
      always("full", summary.full.count);
      always("total_ms", summary.stops.total_ms);
      always("max_ms", summary.stops.max_ms);
      always("p50_ms", summary.stops.p50_ms);
      always("p99_ms", summary.stops.p99_ms);
      if_set("throughput", summary.throughput);
    });
  }

  // The run's own keys each start a line.
  void write_key(std::string_view key) {
    const bool first = text_.back() == '{';
    if (depth_ == 0) {
      text_ += first ? "\n  " : ",\n  ";
    } else if (!first) {
      text_ += ", ";
    }
    write_value(key);
    text_ += ": ";
  }

  void write_object(const auto& write_members) {
    text_ += '{';
    ++depth_;
    write_members();
    --depth_;
    text_ += '}';
  }

  void write_item(const auto& value) {
    if (text_.back() != '[') text_ += ", ";
    write_value(value);
  }

  void write_number(auto value) {
    std::array<char, 32> digits;
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  }

  void write_value(bool value) { text_ += value ? "true" : "false"; }
  void write_value(const std::string& value) { write_value(std::string_view(value)); }
  void write_value(std::string_view value) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::all_of(value.begin(), value.end(), is_plain)) {
      text_.append(1, '"').append(value).append(1, '"');
    } else {
      text_ += json_string(value);
    }
  }
  void write_value(double value) {
    // Nine decimals are finer than any clock, and leave out the noise of binary arithmetic.
    if (std::abs(value) < 1e6) value = std::round(value * 1e9) / 1e9;
    if (std::isfinite(value)) return write_number(value);
    text_ += "null";
  }
  void write_value(const WorkerSpan& span) {
    text_ += '[';
    schema::items(span, [this](const auto& item) { write_item(item); });
    text_ += ']';
  }
  template <class T>
  void write_value(const std::optional<T>& value) {
    write_value(*value);
  }
  template <class T>
  void write_value(const std::map<std::string, T>& entries) {
    write_object([&] { remaining(entries); });
  }
  template <class T>
  void write_value(const std::vector<T>& values) {
    text_ += '[';
    for (const T& value : values) write_item(value);
    text_ += ']';
  }
  template <class T>
  void write_value(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      write_value(schema::names_of(value)[static_cast<std::size_t>(value)]);
    } else if constexpr (std::is_integral_v<T>) {
      write_number(value);
    } else {
      write_object([&] { schema::fields(*this, value); });
    }
  }

  std::ostream& out_;
  const Run& run_;
  std::string text_;  // not yet written
  int depth_ = 0;
};

}  // namespace

void write_json(std::ostream& out, const Run& run) { JsonWriter(out, run).write(); }

}  // namespace gclab
