#include "jvm_logs/writer/dialect.hpp"

#include <array>
#include <string_view>

#include <fmt/format.h>

namespace gclab {
namespace {

struct PhaseAlias {
  std::string_view own;
  std::string_view serial;
  std::string_view parallel;
};

constexpr std::array<PhaseAlias, 5> phase_aliases{{
    {"mark", "Phase 1: Mark live objects", "Marking Phase"},
    {"summary", "Phase 2: Compute new object addresses", "Summary Phase"},
    {"roots", "Phase 3: Adjust pointers", "Adjust Roots"},
    {"compact", "Phase 4: Move objects", "Compaction Phase"},
    {"finish", "", "Post Compact"},
}};

}  // namespace

LogDialect log_dialect_of(const Options& options) {
  using enum LogDialect::Style;
  const std::string& name = options.collector;
  if (name == "serial") return {serial, "Serial", "DefNew", "Tenured"};
  if (name == "parallel" || name == "parallel-serial-old") {
    return {parallel, "Parallel", "PSYoungGen", name == "parallel" ? "ParOldGen" : "PSOldGen",
            options.adaptive_size_policy};
  }
  return {plain, name == "epsilon" ? "Epsilon" : name, "", ""};
}

Occupancy LogDialect::generations(const Occupancy& spaces) const {
  if (style == Style::plain) return spaces;
  Occupancy both{{young}, {old}};
  for (const SpaceUsage& space : spaces) {
    SpaceUsage& generation = both[space.name == "old" ? 1 : 0];
    generation.used += space.used;
    generation.capacity += space.capacity;
  }
  return both;
}

std::string LogDialect::phase_name(const std::string& phase) const {
  for (const PhaseAlias& alias : phase_aliases) {
    if (alias.own == phase && style != Style::plain) {
      return std::string(old == "ParOldGen" ? alias.parallel : alias.serial);
    }
  }
  return phase;
}

std::vector<std::string> LogDialect::age_rows(const Tenuring& tenuring) const {
  std::vector<std::string> rows;
  if (style == Style::parallel) return rows;
  std::size_t total = 0;
  for (std::size_t age = 1; age < tenuring.bytes_by_age.size(); ++age) {
    const std::size_t bytes = tenuring.bytes_by_age[age];
    total += bytes;
    if (bytes == 0) continue;
    rows.push_back(fmt::format("- age {:3}: {:10} bytes, {:10} total", age, bytes, total));
  }
  return rows;
}

SpaceUsage whole_heap(const Occupancy& spaces) {
  return {"heap", total_used(spaces), total_capacity(spaces)};
}

}  // namespace gclab
