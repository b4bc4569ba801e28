#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "analysis/findings/checks.hpp"
#include "system/counted.hpp"
#include "system/values.hpp"

namespace gclab::findings {
namespace {

// A kind of pause that a collector is built to avoid.
struct Trouble {
  Family family;
  bool (*shows_it)(const PauseRow&);
  const char* id;
  const char* title;
  const char* evidence;  // of the pauses' cost
  const char* remedy;
  Need need = Need::larger_heap;
  std::vector<std::string> flags = {};
};

// By default G1 has about 2048 regions, and an object of half a region is humongous.
std::vector<std::string> larger_regions(const Profile& profile) {
  constexpr std::size_t largest = 32 * MB;
  const std::size_t present = std::bit_floor(profile.history.region_bytes);
  if (present >= largest) return {};
  const auto limit = static_cast<std::size_t>(profile.heap_limit());
  const std::size_t usual = std::bit_ceil(std::max(MB, limit / 2048));
  const std::size_t heap = size_heap(profile, {Need::larger_heap}).heap_bytes;
  const std::size_t wanted = std::max({2 * present, 4 * usual, std::bit_floor(heap / 32)});
  return {"-XX:G1HeapRegionSize=" + size_as_flag(std::min(largest, wanted))};
}

std::vector<Trouble> troubles(const Profile& profile) {
  const std::vector<std::string> earlier_cycles{"-XX:CMSInitiatingOccupancyFraction=60",
                                                "-XX:+UseCMSInitiatingOccupancyOnly"};
  const std::vector<std::string> regions = larger_regions(profile);
  return {
      {Family::cms, [](const PauseRow& row) { return row.setback == Setback::mode_failure; },
       "concurrent-mode-failure", "Concurrent mode failure",
       "Old filled up before a cycle could end, and the cycle gave way to {}.",
       "Give old more room, and start cycles earlier.", Need::larger_heap, earlier_cycles},
      {Family::cms,
       [](const PauseRow& row) { return row.setback == Setback::mode_interrupted; },
       "concurrent-mode-interrupted",
       "Concurrent mode interrupted",
       "A request for a full collection threw a cycle away in {}.",
       "Let System.gc() start a cycle instead. Heap dumps, histograms and a full permanent "
       "generation interrupt one too.",
       Need::nothing,
       {"-XX:+ExplicitGCInvokesConcurrent"}},
      {Family::cms, [](const PauseRow& row) { return row.promotion_failed; }, "promotion-failed",
       "Promotion failed", "Old was too full or too fragmented for the survivors in {}.",
       "Give old more room, and start cycles earlier.", Need::larger_heap, earlier_cycles},
      {Family::g1, [](const PauseRow& row) { return row.promotion_failed; }, "evacuation-failure",
       "Evacuation failure", "No free region was left to copy into (to-space exhausted) in {}.",
       "Give G1 more free regions."},
      {Family::g1, [](const PauseRow& row) { return row.trigger == Trigger::humongous; },
       "humongous-allocation", "Humongous allocations",
       "Objects of half a region or more caused {}.",
       regions.empty() ? "The regions are large already, so split the large arrays."
                       : "With larger regions they are ordinary young objects. Otherwise split the "
                         "large arrays.",
       Need::larger_heap, regions},
      {Family::shenandoah, [](const PauseRow& row) { return row.setback == Setback::degenerated; },
       "degenerated-gc", "Degenerated collections",
       "The program ran out of room during a cycle, which had to be finished in {}.",
       "Give it room to allocate while a cycle runs, and the cycle a free core."},
  };
}

std::optional<Symptom> full_collections(const Profile& profile) {
  if (profile.family == Family::generational || profile.family == Family::other) return {};
  const Evidence fulls(profile.history, [](const PauseRow& row) {
    return row.is_full() && row.trigger != Trigger::system_gc;
  });
  if (fulls.count() == 0) return std::nullopt;
  const bool for_room = std::ranges::any_of(profile.history.pauses, &PauseRow::is_full_for_room);
  return fulls.of({"full-gc", "Full collections",
                   fmt::format("A collector that should work beside the program stopped it for {}.",
                               fulls.cost("full collection")),
                   for_room ? "Give the cycles room to end before the heap is full."
                            : "The heap's size did not cause them; see the findings below."},
                  for_room ? Need::larger_heap : Need::nothing);
}

std::optional<Symptom> stalls(const Profile& profile, bool for_relocation) {
  std::vector<Stall> found;
  std::ranges::copy_if(profile.run.stalls, std::back_inserter(found),
                       [&](const Stall& stall) { return stall.for_relocation == for_relocation; });
  if (found.empty()) return std::nullopt;
  double total_ms = 0;
  for (const Stall& stall : found) total_ms += stall.duration_ms;
  std::ranges::sort(found, std::greater{}, &Stall::duration_ms);
  Finding finding{
      for_relocation ? "relocation-stall" : "allocation-stall",
      for_relocation ? "Relocation stalls" : "Allocation stalls",
      fmt::format(
          "Threads waited {} for memory to {}, {} in all and {} at most. No pause shows it.",
          counted(found.size(), "time"), for_relocation ? "move an object to" : "allocate",
          time_text(total_ms), time_text(found.front().duration_ms)),
      "Give the program room to allocate while a cycle runs, and the cycle a free core."};
  found.resize(std::min(found.size(), most_instants));
  for (const Stall& stall : found) finding.instants_ms.push_back(stall.start_ms);
  std::ranges::sort(finding.instants_ms);
  return Symptom{finding, Need::larger_heap};
}

}  // namespace

std::vector<Symptom> collector_troubles(const Profile& profile) {
  std::vector<Symptom> found;
  for (const auto& symptom :
       {full_collections(profile), stalls(profile, false), stalls(profile, true)}) {
    if (symptom) found.push_back(*symptom);
  }
  for (const Trouble& trouble : troubles(profile)) {
    if (trouble.family != profile.family) continue;
    const Evidence pauses(profile.history, trouble.shows_it);
    if (pauses.count() == 0) continue;
    found.push_back(pauses.of({trouble.id, trouble.title,
                               fmt::format(fmt::runtime(trouble.evidence), pauses.cost("pause")),
                               trouble.remedy, trouble.flags},
                              trouble.need));
  }
  return found;
}

}  // namespace gclab::findings
