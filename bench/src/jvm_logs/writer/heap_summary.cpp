#include "jvm_logs/writer/heap_summary.hpp"

#include <algorithm>
#include <initializer_list>

#include <fmt/format.h>

namespace gclab {
namespace {

using SummaryLines = std::vector<std::string>;

std::uintptr_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

std::string address_range(std::initializer_list<std::uintptr_t> addresses, const char* separator) {
  std::string text;
  for (const std::uintptr_t address : addresses) {
    text += fmt::format("{}0x{:016x}", text.empty() ? "[" : separator, address);
  }
  return text + ')';
}

// `end` is that of the generation's highest space.
std::string generation_line(const std::string& label, const SpaceUsage& usage,
                            std::span<std::byte> reserved, const std::byte* end) {
  const std::uintptr_t start = address_of(reserved.data());
  return fmt::format(" {} total {}K, used {}K {}", label, usage.capacity / KB, usage.used / KB,
                     address_range({start, address_of(end), start + reserved.size()}, ", "));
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

SummaryLines generational_summary(const Heap& heap, const LogDialect& dialect) {
  const std::vector<NamedSpace> spaces = heap.collector().spaces();
  const auto named = [&spaces](std::string_view name) {
    return *std::ranges::find(spaces, name, &NamedSpace::name);
  };
  const NamedSpace eden = named("eden");
  const Space& from = *named("survivor").space;
  const Space& to = *named("to").space;
  const NamedSpace old = named("old");
  const Occupancy usage = dialect.generations(heap.occupancy());
  const bool serial = dialect.style == LogDialect::Style::serial;
  const auto label = [serial](const char* serial_name, const std::string& parallel_name) {
    return serial ? fmt::format("{:20}", serial_name) : fmt::format("{:15}", parallel_name);
  };
  return {generation_line(label("def new generation", dialect.young), usage.front(), eden.reserved,
                          std::max({eden.space->end(), from.end(), to.end()})),
          space_line("eden", *eden.space, dialect.style),
          space_line("from", from, dialect.style),
          space_line("to  ", to, dialect.style),
          generation_line(label("tenured generation", dialect.old), usage.back(), old.reserved,
                          old.space->end()),
          space_line(serial ? " the" : "object", *old.space, dialect.style)};
}

}  // namespace

SummaryLines heap_summary(const Heap& heap, const LogDialect& dialect) {
  SummaryLines lines{"Heap"};
  if (dialect.style == LogDialect::Style::plain) {
    for (const NamedSpace& named : heap.collector().spaces()) {
      lines.push_back(space_line(named.name, *named.space, dialect.style));
    }
  } else {
    std::ranges::move(generational_summary(heap, dialect), std::back_inserter(lines));
  }
  // Metadata is charged to the byte, so all that is committed is in use.
  lines.push_back(
      fmt::format(" Metaspace       used {0}K, capacity {0}K, committed {0}K, reserved {1}K",
                  heap.metadata().used / KB, heap.metadata().capacity / KB));
  return lines;
}

}  // namespace gclab
