// The description of the heap with which a detailed log ends.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/heap.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {
namespace {

using SummaryLines = std::vector<std::string>;

std::uintptr_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

std::string address_range(const std::vector<std::uintptr_t>& addresses, const char* separator) {
  return fmt::format("[{:#018x})", fmt::join(addresses, separator));
}

std::string space_line(std::string_view label, const Space& space, LogDialect::Style style) {
  const std::size_t percent = space.capacity() == 0 ? 0 : space.used() * 100 / space.capacity();
  const std::uintptr_t bottom = address_of(space.bottom());
  const std::uintptr_t top = address_of(space.top());
  const std::uintptr_t end = address_of(space.end());
  const bool serial = style == LogDialect::Style::serial;
  const std::string range = label == " the"
                                ? address_range({bottom, top, round_up(top, 512), end}, ", ")
                                : address_range({bottom, top, end}, serial ? ", " : ",");
  return fmt::format("  {} space {}K, {:{}}% used {}", label, space.capacity() / KB, percent,
                     serial ? 3 : 1, range);
}

// The space of this name, if the collector has it as one contiguous Space.
const NamedSpace* contiguous(const std::vector<NamedSpace>& spaces, std::string_view name) {
  const auto found = std::ranges::find(spaces, name, &NamedSpace::name);
  return found == spaces.end() || found->space == nullptr ? nullptr : &*found;
}

std::string total_line(const std::string& label, const SpaceUsage& usage, int width) {
  return fmt::format(" {:{}} total {}K, used {}K", label, width, usage.capacity / KB,
                     usage.used / KB);
}

void add_generations(SummaryLines& lines, const Heap& heap, const LogDialect& dialect) {
  const std::vector<NamedSpace> spaces = heap.collector().spaces();
  const Occupancy usage = dialect.generations(heap.occupancy());
  const bool serial = dialect.style == LogDialect::Style::serial;
  using Parts = std::vector<std::pair<std::string_view, std::string_view>>;  // name and label
  const auto add = [&](const std::string& title, const SpaceUsage& total, const Parts& parts) {
    const std::size_t heading = lines.size();
    lines.push_back(total_line(title, total, serial ? 20 : 15));
    std::uintptr_t end = 0;
    for (const auto& [name, label] : parts) {
      if (const NamedSpace* named = contiguous(spaces, name)) {
        lines.push_back(space_line(label, *named->space, dialect.style));
        end = std::max(end, address_of(named->space->end()));
      }
    }
    if (const NamedSpace* first = contiguous(spaces, parts.front().first)) {
      const std::uintptr_t start = address_of(first->reserved.data());
      lines[heading] += ' ' + address_range({start, end, start + first->reserved.size()}, ", ");
    }
  };
  add(dialect.young.at_exit, usage.front(),
      {{"eden", "eden"}, {"survivor", "from"}, {"to", "to  "}});
  add(dialect.old.at_exit, usage.back(), {{"old", serial ? " the" : "object"}});
}

void add_regions(SummaryLines& lines, const Occupancy& spaces, const LogDialect& dialect) {
  const std::size_t size = std::max(dialect.region_bytes, KB);
  const auto regions_of = [&](std::string_view name) {
    const SpaceUsage* space = find_space(spaces, name);
    return space == nullptr ? 0 : (space->used + space->wasted + size - 1) / size;
  };
  const std::size_t survivors = regions_of("survivor");
  const std::size_t young = regions_of("eden") + survivors;
  lines.push_back(
      total_line(dialect.old.at_exit, {"", total_used(spaces), total_capacity(spaces)}, 20));
  lines.push_back(fmt::format("  region size {}K, {} young ({}K), {} survivors ({}K)", size / KB,
                              young, young * size / KB, survivors, survivors * size / KB));
}

void add_spaces(SummaryLines& lines, const Heap& heap) {
  const std::vector<NamedSpace> spaces = heap.collector().spaces();
  for (const NamedSpace& named : spaces) {
    if (named.space != nullptr) lines.push_back(space_line(named.name, *named.space, {}));
  }
  for (const SpaceUsage& usage : heap.occupancy()) {
    if (contiguous(spaces, usage.name) == nullptr)
      lines.push_back(total_line(usage.name, usage, 15));
  }
}

}  // namespace

SummaryLines heap_summary(const Heap& heap, const LogDialect& dialect) {
  SummaryLines lines{"Heap"};
  if (dialect.style == LogDialect::Style::regions) {
    add_regions(lines, heap.occupancy(), dialect);
  } else if (dialect.young.name.empty()) {
    add_spaces(lines, heap);
  } else {
    add_generations(lines, heap, dialect);
  }
  // Metadata is charged to the byte, so all that is committed is in use.
  lines.push_back(
      fmt::format(" Metaspace       used {0}K, capacity {0}K, committed {0}K, reserved {1}K",
                  heap.metadata().used / KB, heap.metadata().capacity / KB));
  return lines;
}

}  // namespace gclab
