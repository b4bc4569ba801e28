// Reads a stored result. Its pauses are nearly all of its text, and gclab gives each a line. Those
// lines are parsed one at a time as they arrive, and all that remains as one document.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>

#include "record/schema.hpp"

namespace gclab {
namespace {

namespace dom = simdjson::dom;

// A value, and the key under which messages name it.
struct Entry {
  std::string_view key;
  dom::element value;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw BadInput(fmt::format("\"{}\" should be {}", key, expected));
  }

  template <class T>
  T as(std::string_view expected) const {
    T result{};
    if (value.get(result) != simdjson::SUCCESS) refuse(expected);
    return result;
  }
};

// Fills a record from the members that the schema lists. Other members are ignored.
class RecordReader {
 public:
  explicit RecordReader(const Entry& entry, std::string_view expected = "an object")
      : object_(entry.as<dom::object>(expected)) {}

  // A null is as good as none.
  std::optional<Entry> find(std::string_view key) const {
    dom::element value;
    if (object_[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
    return Entry{key, value};
  }

  void if_set(std::string_view key, auto& field) {
    if (const auto entry = find(key)) read(*entry, field);
  }
  void always(std::string_view key, auto& field) { if_set(key, field); }
  void known(std::string_view key, auto& field) { if_set(key, field); }
  void instant(std::string_view key, double& field) { if_set(key, field); }
  void required(std::string_view key, auto& field) {
    const auto entry = find(key);
    if (!entry) throw BadInput(fmt::format("\"{}\" is missing", key));
    read(*entry, field);
  }
  void hexadecimal(std::string_view key, std::optional<std::uint64_t>& field) const {
    const auto entry = find(key);
    if (!entry) return;
    const auto digits = entry->as<std::string_view>("a string");
    const auto parsed = std::from_chars(digits.begin(), digits.end(), field.emplace(), 16);
    if (parsed.ec != std::errc{} || parsed.ptr != digits.end()) entry->refuse("hexadecimal");
  }
  void remaining(std::map<std::string, std::string>& entries, auto listed_keys) const {
    for (const auto [key, value] : object_) {
      if (std::ranges::count(listed_keys, key) != 0) continue;
      entries.emplace(key, value.is_string() ? std::string(value.get_string().value())
                                             : simdjson::minify(value));
    }
  }
  template <class T>
  void by_name(std::string_view key, std::vector<T>& entries, std::size_t T::*figure) {
    const auto entry = find(key);
    if (!entry) return;
    const auto figures = entry->as<dom::object>("an object");
    entries.reserve(figures.size());
    for (const auto [name, value] : figures) {
      auto named = std::ranges::find(
          entries, name, [](const T& each) -> std::string_view { return schema::name_in(each); });
      if (named == entries.end()) named = entries.insert(named, {std::string(name)});
      read({name, value}, *named.*figure);
    }
  }
  void by_name_if_set(std::string_view key, Occupancy& spaces, auto figure) {
    by_name(key, spaces, figure);
  }

 private:
  static void read(const Entry& entry, bool& field) { field = entry.as<bool>("true or false"); }
  static void read(const Entry& entry, std::string& field) {
    field = entry.as<std::string_view>("a string");
  }
  static void read(const Entry& entry, double& field) {
    field = entry.as<double>("a number");
    if (field < 0 && entry.key == "duration_ms") entry.refuse("0 or more");
  }
  static void read(const Entry& entry, WorkerSpan& span) {
    const auto items = entry.as<dom::array>("a list of lists");
    auto item = items.begin();
    schema::items(span, [&](auto& field) {
      if (item == items.end()) entry.refuse("a list of triples");
      read({entry.key, *item++}, field);
    });
  }
  template <class T>
  static void read(const Entry& entry, std::optional<T>& field) {
    read(entry, field.emplace());
  }
  template <class T>
  static void read(const Entry& entry, std::map<std::string, T>& field) {
    for (const auto [key, value] : entry.as<dom::object>("an object")) {
      read({key, value}, field[std::string(key)]);
    }
  }
  template <class T>
  static void read(const Entry& entry, std::vector<T>& field) {
    const auto items = entry.as<dom::array>("a list");
    field.reserve(items.size());
    for (const dom::element item : items) read({entry.key, item}, field.emplace_back());
  }
  template <class T>
  static void read(const Entry& entry, T& field) {
    if constexpr (std::is_enum_v<T>) {
      constexpr auto names = schema::names_of(T{});
      const auto name = std::ranges::find(names, entry.as<std::string_view>("a name"));
      if (name == names.end()) entry.refuse(fmt::format("one of {}", fmt::join(names, ", ")));
      field = static_cast<T>(name - names.begin());
    } else if constexpr (std::is_integral_v<T>) {
      const std::int64_t number = whole_number(entry);
      if (!std::in_range<T>(number)) entry.refuse("within range");
      field = static_cast<T>(number);
    } else {
      RecordReader reader(entry);
      schema::fields(reader, field);
    }
  }

  // Other programs may write 2 as 2.0.
  static std::int64_t whole_number(const Entry& entry) {
    if (!entry.value.is_int64()) {
      const auto real = entry.as<double>("a whole number");
      if (real == std::floor(real) && std::abs(real) < 0x1p53) return std::llround(real);
    }
    return entry.as<std::int64_t>("a whole number");
  }

  dom::object object_;
};

class RunReader {
 public:
  RunReader(const std::string& source, bool keeps_pauses)
      : source_(source), keeps_pauses_(keeps_pauses) {}

  Run read(std::streambuf& bytes) && {
    std::istream in(&bytes);
    in.exceptions(std::ios::badbit);
    bool in_list = false;
    for (std::string line; std::getline(in, line);) {
      if (in_list && take_line(line)) continue;
      in_list = line == R"(  "pauses": [)" && taken_bytes_ == 0;
      rest_.append(line).push_back('\n');
    }
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.replace(0, 3, 3, ' ');
    read_rest();
    if (!keeps_pauses_) run_.digest = std::make_shared<Digest>(std::move(summariser_).digest(run_));
    return std::move(run_);
  }

 private:
  // The list stays well-formed without an entry and its comma. A line that is at fault stays in it,
  // since only the whole document can tell whether it is damaged or of a newer format.
  bool take_line(const std::string& line) {
    dom::element pause;
    if (!line.ends_with("},") ||
        parser_.parse(line.data(), line.size() - 1).get(pause) != simdjson::SUCCESS)
      return false;
    try {
      add_pause(pause);
    } catch (const BadInput&) {
      return false;
    }
    taken_bytes_ += line.size() + 1;
    return true;
  }

  void add_pause(dom::element value) {
    RecordReader reader({"pauses", value}, "a list of objects");
    Pause pause;
    pause.stop = pauses_;  // unless the file says otherwise
    schema::fields(reader, pause);
    if (pause.name.empty()) pause.name = default_pause_name(pause.kind);
    if (!reader.find("start_ms")) run_.has_instants = false;
    keeps_pauses_ ? run_.pauses.push_back(std::move(pause)) : summariser_.add(pause);
    ++pauses_;
  }

  void read_rest() {
    dom::element document;
    if (const auto error = parser_.parse(rest_).get(document))
      refuse_as_damaged(fault_in_rest(error));
    Entry pauses{"pauses", {}};
    if (document["pauses"].get(pauses.value) != simdjson::SUCCESS) {
      throw NotAResult(
          fmt::format("'{}' is JSON, but not the result of a run: it has no \"pauses\"", source_));
    }
    if (double format = 0;
        document["format"].get(format) == simdjson::SUCCESS && format > result_format) {
      throw BadInput(
          fmt::format("'{}' has result format {}, and this gclab reads up to format {}; "
                      "use a newer gclab",
                      source_, format, result_format));
    }
    try {
      RecordReader reader({"", document});
      unsigned format = 0;
      reader.required("format", format);
      schema::fields(reader, run_);
      for (const dom::element pause : pauses.as<dom::array>("a list of objects")) add_pause(pause);
    } catch (const BadInput& error) {
      refuse_as_damaged(error.what());
    }
  }

  // simdjson does not say where a text is broken.
  std::string fault_in_rest(simdjson::error_code error) const {
    try {
      std::ignore = nlohmann::json::parse(rest_, [](auto&&...) { return false; });
    } catch (const nlohmann::json::parse_error& broken) {
      return fmt::format("its JSON is cut short or broken at byte {}", broken.byte + taken_bytes_);
    } catch (const nlohmann::json::out_of_range&) {
      return "it has a number that is too large";
    }
    return simdjson::error_message(error);
  }

  [[noreturn]] void refuse_as_damaged(std::string_view cause) const {
    throw BadInput(fmt::format("'{}' is a damaged result: {}", source_, cause));
  }

  const std::string& source_;
  bool keeps_pauses_;
  dom::parser parser_;
  std::string rest_;
  std::size_t taken_bytes_ = 0;
  std::uint64_t pauses_ = 0;
  Summariser summariser_;
  Run run_;
};

}  // namespace

Run read_run(std::istream& json, const std::string& source) {
  return RunReader(source, true).read(*json.rdbuf());
}

Run read_digest(std::istream& json, const std::string& source) {
  return RunReader(source, false).read(*json.rdbuf());
}

Run parse_run(std::string_view json, const std::string& source) {
  std::istringstream in{std::string(json)};
  return read_run(in, source);
}

Run parse_digest(std::string_view json, const std::string& source) {
  std::istringstream in{std::string(json)};
  return read_digest(in, source);
}

}  // namespace gclab
