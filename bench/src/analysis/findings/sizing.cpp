#include "analysis/findings/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <gclab/heap/units.hpp>

#include "analysis/findings/checks.hpp"
#include "system/values.hpp"

namespace gclab::findings {
namespace {

// Old is collected once in as many promoted bytes as twice the live data, which keeps the cost of
// tracing it below half a byte for each.
constexpr double old_over_live = 3;
// A young pause costs what survives, so their total falls as they grow rarer.
constexpr double seconds_between_young = 4;
constexpr double least_growth_of_young = 4;
constexpr double least_growth_of_heap = 1.5;
constexpr double most_of_memory = 0.75;
constexpr double most_rounding_of_maximum = 32.0 * MB;

std::size_t rounded(double bytes) {
  const auto exact = static_cast<std::size_t>(std::min(bytes, 1e15));
  return round_up(exact, std::max(2 * MB, std::bit_floor(exact) / 8));
}

// A fast allocator with little live data gains nothing from gigabytes. A rate that is unknown, or
// was measured on a busy machine, must not make young too small either.
double young_for(const Profile& profile, bool must_grow) {
  const double least = std::min(4 * profile.live, 256.0 * MB);
  const double most = std::max(4 * profile.live, 512.0 * MB);
  const double wanted = std::clamp(profile.allocation_rate * seconds_between_young, least, most);
  const double now = std::max(profile.young_capacity, profile.eden);
  return std::max({wanted, now, must_grow ? least_growth_of_young * profile.eden : 0, 8.0 * MB});
}

std::string reasoning_of(const Profile& profile) {
  std::string text =
      fmt::format("The sizes allow for {}{} of live data",
                  profile.live_is_exact() ? "" : "at most ", size_text(profile.live));
  if (profile.allocation_rate > 0) {
    text += fmt::format(", and for {} of allocation in each second that the program runs",
                        size_text(profile.allocation_rate));
  }
  return text + '.';
}

}  // namespace

std::string rounded_flag(double bytes) { return size_as_flag(rounded(bytes)); }

Sizing size_heap(const Profile& profile, const std::vector<Need>& needs) {
  const auto needed = [&](Need need) { return std::ranges::count(needs, need) > 0; };
  if (profile.peak_capacity == 0) return {};
  const auto max_heap = static_cast<double>(profile.run.max_heap_bytes);
  const double old = std::max(old_over_live * profile.live, 16.0 * MB);
  double young = young_for(profile, needed(Need::larger_young));
  double heap = std::max(old + young, profile.peak_capacity);
  if (needed(Need::larger_heap))
    heap = std::max(heap, least_growth_of_heap * profile.peak_capacity);

  // Stay within the maximum where that is enough, and within the machine in any case.
  const bool enough = max_heap >= old + young / 2;
  double limit = enough && !needed(Need::larger_heap) ? max_heap : HUGE_VAL;
  if (const auto memory = static_cast<double>(profile.run.machine.memory_bytes); memory > 0) {
    limit = std::min(limit, std::max(most_of_memory * memory, profile.heap_limit()));
  }
  heap = std::min(static_cast<double>(rounded(heap)), limit);
  young = std::min(static_cast<double>(rounded(young)), std::max(heap - old, heap / 3));

  Sizing sizing{round_down(static_cast<std::size_t>(heap), MB), {}, reasoning_of(profile)};
  if (sizing.heap_bytes == 0) return {};
  sizing.flags.push_back("-Xms" + size_as_flag(sizing.heap_bytes));
  // A log tells the maximum after the JVM has rounded it up, and -Xms must not exceed the flag.
  if (heap + most_rounding_of_maximum > profile.heap_limit()) {
    const std::size_t present = round_up(static_cast<std::size_t>(profile.heap_limit()), MB);
    sizing.flags.push_back("-Xmx" + size_as_flag(std::max(sizing.heap_bytes, present)));
    if (max_heap == 0) sizing.reasoning += fmt::format(" {}", unknown_maximum);
  }
  // G1 sizes young for its pause goal, which -Xmn overrides, so it gets one only where that failed.
  const bool fixes_young = profile.family == Family::generational || profile.family == Family::cms;
  if (fixes_young || (profile.family == Family::g1 && needed(Need::larger_young))) {
    const std::size_t young_bytes = round_down(static_cast<std::size_t>(young), MB);
    sizing.flags.push_back("-Xmn" + size_as_flag(std::max(MB, young_bytes)));
  }
  return sizing;
}

}  // namespace gclab::findings
