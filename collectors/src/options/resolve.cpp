// Checks flags against each other and against the limits, and fills in the defaults that depend on
// other flags or on the machine.
#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/options/geometry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/heap/virtual_memory.hpp>

#include "options/settings.hpp"

namespace gclab::flags {
namespace {

constexpr std::size_t side_table_percent = 6;

std::size_t percent_of(std::size_t bytes, double percentage) {
  const double share = static_cast<double>(bytes) * percentage / 100;
  return static_cast<std::size_t>(std::min(share, static_cast<double>(max_heap_bytes)));
}

void resolve_threads(Settings& s, unsigned cpus) {
  const unsigned by_cpus = cpus <= 8 ? cpus : 8 + (cpus - 8) * 5 / 8;
  const bool one_thread = s.entry != nullptr && !s.entry->has_threads;
  s.gc_threads = one_thread ? 1 : s.given_gc_threads.value_or(std::min(by_cpus, max_gc_threads));
  if (s.gc_threads == 0) {
    s.errors.emplace_back("-XX:ParallelGCThreads=0: a parallel collector needs at least 1 thread");
  }
}

// The workload's heap, grown so that old keeps its usual two thirds of it beside a larger young.
HeapRequest workload_heap(const Settings& s, std::size_t bytes) {
  if (!ignores(s, FlagGroup::young_size)) {
    const std::size_t young =
        std::min(std::max(s.new_size.value_or(0), s.max_new_size.value_or(0)), max_heap_bytes);
    bytes = young >= bytes ? young + bytes : std::max(bytes, young + bytes / 3 * 2);
  }
  return {bytes, bytes, bytes};
}

// Why a heap of this size may not be made, or "".
std::string why_too_large(std::size_t bytes, std::size_t limit, std::size_t memory) {
  if (bytes > limit) {
    return fmt::format("a heap of {} is past the limit of 32 GB less alignment ({}m)",
                       format_size(bytes), limit / MB);
  }
  if (bytes + bytes / 100 * side_table_percent <= memory) return "";
  return fmt::format(
      "a heap of {} and its side tables do not fit the {} of memory that this machine or "
      "cgroup allows; the limit is -Xmx{}m",
      format_size(bytes), format_size(memory),
      round_down(memory / (100 + side_table_percent) * 100, 2 * MB) / MB);
}

// Returns whether the sizes are usable.
bool resolve_heap(Settings& s, const FlagDefaults& defaults) {
  const bool by_workload = defaults.heap_bytes && !sizes_heap(s);
  const HeapRequest request =
      by_workload ? workload_heap(s, *defaults.heap_bytes) : static_cast<const HeapRequest&>(s);
  const std::size_t grain = s.space_alignment.value_or(0);
  const std::size_t alignment = std::max(2 * MB, grain);
  const std::size_t limit = round_down(max_heap_bytes, alignment);
  const std::size_t ram = s.max_ram.value_or(defaults.memory_bytes);
  const std::size_t min = request.min_heap.value_or(0);

  const std::size_t by_ram =
      std::max(percent_of(ram, s.max_ram_percentage.value_or(25)),
               std::min(percent_of(ram, s.min_ram_percentage.value_or(50)), 126 * MB));
  const std::size_t max = request.max_heap.value_or(
      std::max({std::min(by_ram, limit), request.initial_heap.value_or(0), min, alignment}));
  const std::size_t wanted = percent_of(ram, s.initial_ram_percentage.value_or(100.0 / 64));
  const std::size_t initial =
      request.initial_heap.value_or(std::min(std::max({wanted, 8 * MB, 4 * grain, min}), max));

  if (const std::string why = why_too_large(max, limit, defaults.memory_bytes); !why.empty()) {
    s.errors.push_back(why + (by_workload ? "; that size is the workload's default, so lower its "
                                            "parameters or give -Xmx"
                                          : "; lower -Xmx and -Xms"));
    return false;
  }
  if (initial > max || min > initial) {
    s.errors.push_back(
        initial > max
            ? fmt::format("the initial heap (-Xms, {}) is larger than the maximum (-Xmx, {})",
                          format_size(initial), format_size(max))
            : fmt::format("the minimum heap ({}) is larger than the initial heap ({})",
                          format_size(min), format_size(initial)));
    return false;
  }
  s.min_heap_bytes = round_up(min, alignment);
  s.initial_heap_bytes = round_up(initial, alignment);
  s.max_heap_bytes = round_up(max, alignment);
  if (s.initial_heap_bytes < 4 * grain) {
    s.errors.push_back(fmt::format("--space-alignment: four spaces of {} do not fit a heap of {}",
                                   format_size(grain), format_size(s.initial_heap_bytes)));
    return false;
  }
  return true;
}

void resolve_survivors(Settings& s) {
  s.survivor_ratio = s.given_survivor_ratio.value_or(s.survivor_ratio);
  const auto divisor = [&s](std::optional<unsigned> given, unsigned usual) {
    return std::max(3U, given.value_or(s.given_survivor_ratio ? s.survivor_ratio + 2 : usual));
  };
  s.initial_survivor_ratio = divisor(s.given_initial_survivor_ratio, s.initial_survivor_ratio);
  s.min_survivor_ratio = divisor(s.given_min_survivor_ratio, s.min_survivor_ratio);

  if (s.given_initial_threshold > s.max_tenuring_threshold) {
    s.errors.push_back(
        fmt::format("InitialTenuringThreshold ({}) must be at most MaxTenuringThreshold ({})",
                    *s.given_initial_threshold, s.max_tenuring_threshold));
  }
  s.initial_tenuring_threshold = s.given_initial_threshold.value_or(
      std::min(s.initial_tenuring_threshold, s.max_tenuring_threshold));
}

void check_free_ratios(Settings& s, Family family) {
  const FreeRatios ratios = free_ratios(s, family);
  if (ratios.min > ratios.max) {
    s.errors.push_back(fmt::format("MinHeapFreeRatio ({}) must be at most MaxHeapFreeRatio ({})",
                                   ratios.min, ratios.max));
  }
}

}  // namespace

bool sizes_heap(const Settings& s) {
  return s.min_heap || s.initial_heap || s.max_heap || s.max_ram || s.max_ram_percentage ||
         s.min_ram_percentage || s.initial_ram_percentage;
}

bool heeds(const Settings& s, FlagGroup group) {
  if (s.entry == nullptr || !s.entry->heeds) return false;
  // A rule chosen by --tenuring may read the age table, whatever the collector's own does.
  if (group == FlagGroup::age_table && !s.tenuring.empty()) group = FlagGroup::tenuring;
  return s.entry->heeds->contains(group);
}

bool ignores(const Settings& s, FlagGroup group) {
  return s.entry != nullptr && s.entry->heeds && !heeds(s, group);
}

void complete(Settings& s) {
  if (ignores(s, FlagGroup::barrier)) s.barrier = Options{}.barrier;
  if (s.entry != nullptr) s.log_dialect = s.entry->log;
  if (s.log_dialect.title.empty()) s.log_dialect.title = s.collector;
  if (s.entry == nullptr || !s.entry->complete || !s.errors.empty()) return;
  try {
    s.entry->complete(s, s.warnings);
  } catch (const BadInput& error) {
    s.errors.emplace_back(error.what());
  }
  if (s.max_heap_bytes > max_heap_bytes) {
    s.errors.push_back(
        fmt::format("{} rounds the heap up past the limit of 32 GB; lower -Xmx", s.collector));
  }
}

void fall_back_on(const HeapRequest& earlier, HeapRequest& s) {
  // An earlier bound of the heap gives way to a later one that it would contradict.
  const std::size_t ceiling = s.max_heap.value_or(max_heap_bytes);
  if (earlier.max_heap && !s.max_heap) {
    s.max_heap = std::max({*earlier.max_heap, s.initial_heap.value_or(0), s.min_heap.value_or(0)});
  }
  if (earlier.initial_heap && !s.initial_heap) {
    s.initial_heap = std::min(std::max(*earlier.initial_heap, s.min_heap.value_or(0)), ceiling);
  }
  if (earlier.min_heap && !s.min_heap) {
    s.min_heap = std::min(*earlier.min_heap, s.initial_heap.value_or(ceiling));
  }
}

void resolve(Settings& s, const FlagDefaults& defaults) {
  resolve_threads(s, defaults.cpus);
  resolve_survivors(s);
  const Family family = heeds(s, FlagGroup::parallel_rules) ? Family::parallel : Family::serial;
  if (resolve_heap(s, defaults)) {
    complete(s);
    if (!ignores(s, FlagGroup::generations)) {
      std::ranges::copy(geometry_of(s, family).warnings, std::back_inserter(s.warnings));
    }
  }
  if (!ignores(s, FlagGroup::resizing)) check_free_ratios(s, family);
  s.metaspace_size = std::min(s.metaspace_size, s.max_metaspace_size.value_or(s.metaspace_size));
  s.classic_log = {.enabled = s.print_gc || s.print_details,
                   .details = s.print_details,
                   .time_stamps = s.print_time_stamps,
                   .date_stamps = s.print_date_stamps,
                   .tenuring_distribution = s.print_tenuring,
                   .file = s.log_file};
}

}  // namespace gclab::flags
