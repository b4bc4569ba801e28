// Reads an experiment's dimensions from the values of options.
#include <algorithm>
#include <cctype>
#include <limits>

#include <fmt/format.h>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/errors.hpp>

#include "experiment/matrix.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_own_setting(std::string_view name) {
  return is_among(name, {"barrier", "tenuring", "space-alignment", "collect-every"});
}

template <class Parse>
auto parse_distinct(const std::string& list, Parse parse) {
  std::vector<decltype(parse(list))> values;
  for (const std::string& item : parse_list(list)) {
    const auto value = parse(item);
    if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
  }
  return values;
}

HeapSize parse_heap(const std::string& text) {
  if (text.ends_with('x') || text.ends_with('X')) {
    return {0, parse_real(text.substr(0, text.size() - 1), 0.01, 1000)};
  }
  return {parse_heap_bytes(text), 0};
}

}  // namespace

bool Variation::is_parameter() const {
  return std::islower(static_cast<unsigned char>(name.front())) && !is_own_setting(name);
}

std::string Variation::as_flag(const std::string& value) const {
  if (is_own_setting(name)) return fmt::format("--{}={}", name, value);
  if (is_among(name, {"Xms", "Xmx", "Xmn", "Xss"})) return '-' + name + value;
  if (is_among(value, {"true", "on", "+"})) return "-XX:+" + name;
  if (is_among(value, {"false", "off", "-"})) return "-XX:-" + name;
  return fmt::format("-XX:{}={}", name, value);
}

void Variation::apply(const std::string& value, Target& target) const {
  if (!is_parameter()) return target.flags.push_back(as_flag(value));
  target.set_parameter(name, value);
}

std::vector<std::string> parse_contenders(const std::string& list) {
  std::vector<std::string> contenders;
  for (const std::string& name : parse_list(list)) {
    std::string entry = name;
    for (int copy = 2; std::count(contenders.begin(), contenders.end(), entry) != 0; ++copy) {
      entry = fmt::format("{}#{}", collector_of(name), copy);
    }
    contenders.push_back(entry);
  }
  return contenders;
}

std::string collector_of(const std::string& contender) {
  return contender.substr(0, contender.find('#'));
}

std::vector<unsigned> parse_threads(const std::string& list) {
  return parse_distinct(list, [](const std::string& item) {
    return static_cast<unsigned>(parse_integer(item, 1, max_gc_threads));
  });
}

std::vector<HeapSize> parse_heaps(const std::string& list) {
  return parse_distinct(list, parse_heap);
}

std::size_t parse_heap_bytes(const std::string& text) {
  const auto bytes = static_cast<std::size_t>(parse_integer(text, 0, std::int64_t{1} << 50));
  if (bytes < heap_grain_bytes) {
    throw BadInput(
        fmt::format("'{}' is under 2 MB; give a size such as 256m, or a multiple of the "
                    "minimum heap such as 2x",
                    text));
  }
  return round_up(bytes, heap_grain_bytes);
}

double parse_timeout(const std::string& seconds) { return parse_real(seconds, 0.001, 1e7); }

Variation parse_variation(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::string name = text.substr(0, equals);
  name.erase(0, name.find_first_not_of('-'));
  if (name.starts_with("XX:")) name.erase(0, name.find_first_not_of("+-", 3));
  if (name.empty() || equals == std::string::npos) {
    throw BadInput(fmt::format("'{}' is not NAME=V1,V2, such as SurvivorRatio=2,8", text));
  }
  if (name == "collector" || is_collector_switch("-XX:+" + name)) {
    throw BadInput("collectors are varied with --collectors A,B");
  }
  return {name,
          parse_distinct(text.substr(equals + 1), [](const std::string& item) { return item; })};
}

JobNumber parse_job_number(const std::string& text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string::npos)
    throw BadInput(fmt::format("'{}' is not CELL.RUN, as in 0.1", text));
  constexpr int most = std::numeric_limits<int>::max();
  return {static_cast<unsigned>(parse_integer(text.substr(0, dot), 0, most)),
          static_cast<unsigned>(parse_integer(text.substr(dot + 1), 1, most))};
}

}  // namespace gclab
