// Reads a stored result. Its pauses are nearly all of its text, so each is parsed by itself, and no
// tree of the whole document is ever built.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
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
  explicit RecordReader(const Entry& entry) : object_(entry.as<dom::object>("an object")) {}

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

struct NoPauses {};
struct NewerFormat {
  unsigned format;
};

class RunReader {
 public:
  RunReader(std::string json, bool keeps_pauses)
      : json_(std::move(json)), keeps_pauses_(keeps_pauses) {
    if (json_.starts_with("\xEF\xBB\xBF")) json_.replace(0, 3, 3, ' ');
    json_.reserve(json_.size() + simdjson::SIMDJSON_PADDING);
  }

  Run read() && {
    try {
      read_document();
      return std::move(run_);
    } catch (const simdjson::simdjson_error& error) {
      require_well_formed();
      if (error.error() != simdjson::NO_SUCH_FIELD && error.error() != simdjson::INCORRECT_TYPE) {
        throw BadInput(error.what());
      }
      if (has_pauses_) throw BadInput("\"pauses\" should be a list of objects");
      throw NoPauses{};
    }
  }

 private:
  void read_document() {
    simdjson::ondemand::parser splitter;
    simdjson::ondemand::document document = splitter.iterate(json_, json_.capacity());
    simdjson::ondemand::value member = document["pauses"];
    has_pauses_ = true;
    simdjson::ondemand::array pauses = member.get_array();

    const std::string_view list = pauses.raw_json();
    const auto at = static_cast<std::size_t>(list.data() - json_.data());
    read_head(json_.substr(0, at) + "[]" + json_.substr(at + list.size()));

    Summariser summariser;
    std::uint64_t count = 0;
    pauses.reset().value();
    for (simdjson::ondemand::object object : pauses) {
      Pause pause = read_pause(object.raw_json(), count++);
      keeps_pauses_ ? run_.pauses.push_back(std::move(pause)) : summariser.add(pause);
    }
    if (!keeps_pauses_) run_.digest = std::make_shared<Digest>(std::move(summariser).digest(run_));
  }

  void read_head(const std::string& text) {
    RecordReader reader({"", parser_.parse(text)});
    unsigned format = 0;
    reader.required("format", format);
    if (format > result_format) throw NewerFormat{format};
    schema::fields(reader, run_);
  }

  Pause read_pause(std::string_view text, std::uint64_t number) {
    RecordReader reader({"pauses", parser_.parse(text.data(), text.size(), false)});
    Pause pause;
    pause.stop = number;  // unless the file says otherwise
    schema::fields(reader, pause);
    if (pause.name.empty()) pause.name = default_pause_name(pause.kind);
    if (!reader.find("start_ms")) run_.has_instants = false;
    return pause;
  }

  // simdjson does not say where a text is broken.
  void require_well_formed() const {
    try {
      std::ignore = nlohmann::json::parse(json_, [](auto&&...) { return false; });
    } catch (const nlohmann::json::parse_error& error) {
      throw BadInput(fmt::format("its JSON is cut short or broken at byte {}", error.byte));
    } catch (const nlohmann::json::out_of_range&) {
      throw BadInput("it has a number that is too large");
    }
  }

  std::string json_;
  bool keeps_pauses_;
  bool has_pauses_ = false;
  dom::parser parser_;
  Run run_;
};

Run read_result(std::string json, const std::string& source, bool keeps_pauses) {
  try {
    return RunReader(std::move(json), keeps_pauses).read();
  } catch (const NewerFormat& newer) {
    throw BadInput(
        fmt::format("'{}' has result format {}, and this gclab reads up to format {}; "
                    "use a newer gclab",
                    source, newer.format, result_format));
  } catch (const NoPauses&) {
    throw NotAResult(
        fmt::format("'{}' is JSON, but not the result of a run: it has no \"pauses\"", source));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("'{}' is a damaged result: {}", source, error.what()));
  }
}

// By blocks, since `stream << rdbuf()` would hide a failure to read.
std::string rest_of(std::istream& in) {
  constexpr std::streamsize block = 1 << 16;
  std::string text;
  for (std::streamsize count = block; count == block;) {
    const std::size_t size = text.size();
    text.resize(size + block);
    count = in.rdbuf()->sgetn(text.data() + size, block);
    text.resize(size + static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace

Run parse_run(std::string_view json, const std::string& source) {
  return read_result(std::string(json), source, true);
}

Run parse_digest(std::string_view json, const std::string& source) {
  return read_result(std::string(json), source, false);
}

Run read_run(std::istream& json, const std::string& source) {
  return read_result(rest_of(json), source, true);
}

Run read_digest(std::istream& json, const std::string& source) {
  return read_result(rest_of(json), source, false);
}

}  // namespace gclab
