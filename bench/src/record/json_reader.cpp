// Reads a stored run. The parser's events fill a flat list of nodes, which is several times faster
// than a document tree; each pause is converted as it ends and its nodes are dropped.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>
#include <variant>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/run_json.hpp>
#include <gclab/heap/errors.hpp>

#include "record/schema.hpp"

namespace gclab {
namespace {

// A container's members follow it directly, so its next sibling is `extent` nodes on.
struct JsonNode {
  struct Object {};
  struct Array {};

  std::string key;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Object, Array> value;
  std::size_t extent = 1;
  bool was_read = false;
};

[[noreturn]] void throw_expected(const JsonNode& node, std::string_view what) {
  throw BadInput(fmt::format("\"{}\" should be {}", node.key, what));
}

template <class T>
T& held_by(JsonNode& node, std::string_view what) {
  if (!std::holds_alternative<T>(node.value)) throw_expected(node, what);
  return std::get<T>(node.value);
}

void for_each_member(JsonNode& container, const auto& visit) {
  for (JsonNode* member = &container + 1; member != &container + container.extent;
       member += member->extent) {
    visit(*member);
  }
}

// Fills a record from an object. Keys that it does not know are ignored.
class RecordReader {
 public:
  explicit RecordReader(JsonNode& object) : object_(object) {
    held_by<JsonNode::Object>(object, "an object");
  }

  JsonNode* find(std::string_view key) {
    JsonNode* found = nullptr;
    for_each_member(object_, [&](JsonNode& member) {
      if (member.key != key) return;
      member.was_read = true;
      if (!std::holds_alternative<std::monostate>(member.value)) found = &member;
    });
    return found;
  }

  void if_set(std::string_view key, auto& field) {
    if (JsonNode* node = find(key)) read(*node, field);
  }
  void always(std::string_view key, auto& field) { if_set(key, field); }
  void known(std::string_view key, auto& field) { if_set(key, field); }
  void instant(std::string_view key, double& field) { if_set(key, field); }
  void required(std::string_view key, auto& field) {
    if (!find(key)) throw BadInput(fmt::format("\"{}\" is missing", key));
    if_set(key, field);
  }
  void hexadecimal(std::string_view key, std::optional<std::uint64_t>& field) {
    JsonNode* node = find(key);
    if (!node) return;
    const std::string& digits = held_by<std::string>(*node, "a string");
    const char* end = digits.data() + digits.size();
    const auto parsed = std::from_chars(digits.data(), end, field.emplace(), 16);
    if (parsed.ec != std::errc{} || parsed.ptr != end) throw_expected(*node, "hexadecimal");
  }
  void remaining(std::map<std::string, std::string>& entries) {
    for_each_member(object_, [&](JsonNode& member) {
      if (!member.was_read) entries[member.key] = std::visit(AsText{}, member.value);
    });
  }
  void spaces(std::string_view key, Occupancy& spaces, std::size_t SpaceUsage::*figure) {
    JsonNode* node = find(key);
    if (!node) return;
    held_by<JsonNode::Object>(*node, "an object");
    for_each_member(*node, [&](JsonNode& member) {
      const auto is_named = [&](const SpaceUsage& space) { return space.name == member.key; };
      auto space = std::find_if(spaces.begin(), spaces.end(), is_named);
      if (space == spaces.end()) space = spaces.insert(space, {member.key});
      read(member, *space.*figure);
    });
  }

 private:
  struct AsText {
    template <class T>
    std::string operator()(const T& value) const {
      if constexpr (std::is_empty_v<T>) {
        return {};
      } else {
        return fmt::format("{}", value);
      }
    }
  };

  static void read(JsonNode& node, bool& field) { field = held_by<bool>(node, "true or false"); }
  static void read(JsonNode& node, std::string& field) {
    field = std::move(held_by<std::string>(node, "a string"));
  }
  static void read(JsonNode& node, double& field) {
    const auto* whole = std::get_if<std::int64_t>(&node.value);
    field = whole ? static_cast<double>(*whole) : held_by<double>(node, "a number");
    if (field < 0 && node.key == "duration_ms") throw_expected(node, "0 or more");
  }
  static void read(JsonNode& node, WorkerSpan& span) {
    held_by<JsonNode::Array>(node, "a list of lists");
    JsonNode* item = &node;
    schema::items(span, [&](auto& field) {
      if (++item == &node + node.extent) throw_expected(node, "a list of triples");
      item->key = node.key;  // for messages
      read(*item, field);
    });
  }
  template <class T>
  static void read(JsonNode& node, std::optional<T>& field) {
    read(node, field.emplace());
  }
  template <class T>
  static void read(JsonNode& node, std::map<std::string, T>& field) {
    held_by<JsonNode::Object>(node, "an object");
    for_each_member(node, [&](JsonNode& member) { read(member, field[member.key]); });
  }
  template <class T>
  static void read(JsonNode& node, std::vector<T>& field) {
    held_by<JsonNode::Array>(node, "a list");
    for_each_member(node, [&](JsonNode& member) {
      member.key = node.key;  // for messages
      read(member, field.emplace_back());
    });
  }
  template <class T>
  static void read(JsonNode& node, T& field) {
    if constexpr (std::is_enum_v<T>) {
      const auto names = schema::names_of(field);
      const auto name = std::find(names.begin(), names.end(), held_by<std::string>(node, "a name"));
      if (name == names.end()) throw_expected(node, fmt::format("a name like \"{}\"", names[0]));
      field = static_cast<T>(name - names.begin());
    } else if constexpr (std::is_integral_v<T>) {
      const std::int64_t value = held_by<std::int64_t>(node, "a whole number");
      if (!std::in_range<T>(value)) throw_expected(node, "within range");
      field = static_cast<T>(value);
    } else {
      RecordReader reader(node);
      schema::fields(reader, field);
    }
  }

  JsonNode& object_;
};

struct NoPauses {};
struct NewerFormat {
  std::int64_t format;
};

// Handles the events of nlohmann's SAX interface.
class RunReader {
 public:
  Run read(std::istream& json) && {
    nlohmann::json::sax_parse(json, this);
    if (!std::holds_alternative<JsonNode::Object>(nodes_.front().value)) throw NoPauses{};
    RecordReader reader(nodes_.front());
    JsonNode* pauses = reader.find("pauses");
    if (!pauses) throw NoPauses{};
    unsigned format = 0;
    reader.required("format", format);
    held_by<JsonNode::Array>(*pauses, "a list");
    if (pauses->extent != 1) throw_expected(*pauses, "a list of objects");
    schema::fields(reader, run_);
    return std::move(run_);
  }

  bool null() { return add(std::monostate{}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) {
    if (open_.size() == 1 && key_ == "format" && value > result_format) throw NewerFormat{value};
    return add(value);
  }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? number_integer(static_cast<std::int64_t>(value))
                                              : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) {
    const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;  // as in "2.0"
    return is_whole ? number_integer(static_cast<std::int64_t>(value)) : add(value);
  }
  bool string(const std::string& value) { return add(value); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return null(); }
  bool key(const std::string& key) {
    key_ = key;
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(JsonNode::Object{}); }
  bool start_array(std::size_t /*size*/) { return open(JsonNode::Array{}); }
  bool end_array() {
    close();
    return true;
  }
  bool end_object() {
    const std::size_t object = close();
    if (open_.size() == 2 && nodes_[open_.back()].key == "pauses") take_pause(object);
    return true;
  }
  static bool parse_error(std::size_t position, const std::string& /*token*/,
                          const nlohmann::json::exception& /*error*/) {
    throw BadInput(fmt::format("its JSON is cut short or broken at byte {}", position));
  }

 private:
  bool add(const auto& value) {
    nodes_.push_back({std::exchange(key_, {}), value});
    return true;
  }
  bool open(const auto& container) {
    open_.push_back(nodes_.size());
    return add(container);
  }
  std::size_t close() {
    const std::size_t container = open_.back();
    open_.pop_back();
    nodes_[container].extent = nodes_.size() - container;
    return container;
  }

  void take_pause(std::size_t object) {
    RecordReader reader(nodes_[object]);
    Pause& pause = run_.pauses.emplace_back();
    pause.stop = run_.pauses.size() - 1;  // unless the file says otherwise
    schema::fields(reader, pause);
    if (!reader.find("start_ms")) run_.has_instants = false;
    nodes_.resize(object);
  }

  Run run_;
  std::vector<JsonNode> nodes_;
  std::vector<std::size_t> open_;  // the containers that have begun and not ended
  std::string key_;                // of the next value
};

}  // namespace

Run parse_run(std::string_view json, const std::string& source) {
  std::istringstream in{std::string(json)};
  return read_run(in, source);
}

Run read_run(std::istream& json, const std::string& source) {
  try {
    return RunReader().read(json);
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

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace gclab
