#include <gclab/workloads/workload.hpp>

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

// What is wrong with `word`, or nothing once its value is in `arguments`.
std::string assign_argument(const Workload& workload, const std::string& word,
                            Arguments& arguments) {
  const std::size_t equals = std::min(word.find('='), word.size());
  const std::string name = word.substr(0, equals);
  const auto parameter = std::ranges::find(workload.parameters, name, &Parameter::name);
  if (parameter == workload.parameters.end()) {
    std::string known;
    for (const Parameter& each : workload.parameters)
      known += (known.empty() ? "" : ", ") + each.name;
    return fmt::format("{} has no parameter '{}'; it takes {}", workload.name, name, known);
  }
  const char* last = word.data() + word.size();
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(std::min(word.data() + equals + 1, last), last, value);
  if (error != std::errc{} || end != last || value < parameter->min || value > parameter->max) {
    return fmt::format("{}: {} must be a whole number from {} to {}", word, name, parameter->min,
                       parameter->max);
  }
  arguments[name] = value;
  return {};
}

}  // namespace

Parameter choice(std::string name, const std::vector<std::string>& options,
                 const std::string& fallback) {
  std::string legend;
  for (std::size_t i = 0; i < options.size(); ++i) {
    legend += fmt::format("{}{} {}", i == 0 ? "" : ", ", i, options[i]);
  }
  return {std::move(name),
          std::ranges::find(options, fallback) - options.begin(),
          0,
          std::ssize(options) - 1,
          legend,
          options};
}

Arguments Workload::parse_arguments(const std::vector<std::string>& words) const {
  Arguments arguments;
  for (const Parameter& parameter : parameters) arguments[parameter.name] = parameter.fallback;
  std::string errors;
  for (const std::string& word : words) {
    const std::string error = assign_argument(*this, word, arguments);
    if (!error.empty()) errors += (errors.empty() ? "" : "\n") + error;
  }
  if (!errors.empty()) throw BadInput(errors);
  return arguments;
}

std::size_t Workload::default_heap_bytes(const Arguments& arguments) const {
  // Old is two thirds of a heap, so this leaves room for a JVM's larger objects too.
  constexpr double headroom = 3;
  // However little a mutator keeps, it has allocation buffers and some objects in hand.
  constexpr double least_per_mutator = 128 * KB;
  const auto mutators = arguments.contains("mutators") ? arguments.at("mutators") : 1;
  const double live =
      std::max(live_bytes(arguments), least_per_mutator) * static_cast<double>(mutators);
  const double bytes = std::clamp(live * headroom, double{8 * MB}, double{1024 * 1024 * GB});
  return round_up(static_cast<std::size_t>(bytes), 2 * MB);
}

}  // namespace gclab
