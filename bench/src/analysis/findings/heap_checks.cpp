#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "analysis/findings/checks.hpp"

namespace gclab::findings {
namespace {

using Pauses = std::vector<const PauseRow*>;

// Those that tell what they left in the heap.
Pauses measured_pauses(const History& history, bool (*wanted)(const PauseRow&)) {
  Pauses pauses;
  for (const PauseRow& pause : history.pauses) {
    if (wanted(pause) && pause.capacity > 0) pauses.push_back(&pause);
  }
  return pauses;
}

bool is_full(const PauseRow& pause) { return pause.kind == PauseKind::full; }

// The least that each quarter of the collections left. Minima ignore passing peaks of live data.
std::array<double, 4> floors_of(const Pauses& pauses) {
  std::array<double, 4> floors;
  floors.fill(HUGE_VAL);
  for (std::size_t i = 0; i < pauses.size(); ++i) {
    double& floor = floors[i * floors.size() / pauses.size()];
    floor = std::min<double>(floor, pauses[i]->used_after);
  }
  return floors;
}

bool fills_heap(double used, const PauseRow& pause) { return share(used, pause.capacity) >= 0.85; }

// A program that fills its heap lets go of its data as it fails. Its log may not say that it did.
void drop_final_release(Pauses& pauses, bool out_of_memory) {
  constexpr std::ptrdiff_t most_after_failure = 3;
  if (pauses.empty()) return;
  const auto left = [](const PauseRow* pause) { return pause->used_after; };
  const PauseRow* peak = *std::ranges::max_element(pauses, {}, left);
  const auto last_high = std::find_if(pauses.rbegin(), pauses.rend(), [&](const PauseRow* pause) {
    return left(pause) >= left(peak) / 10 * 9;
  });
  if (out_of_memory ||
      (fills_heap(left(peak), *peak) && last_high - pauses.rbegin() <= most_after_failure)) {
    pauses.erase(last_high.base(), pauses.end());
  }
}

// A program that warms up and then holds steady is neither still growing nor out of room.
bool keeps_growing(const Pauses& pauses, bool out_of_memory) {
  if (pauses.size() < 4) return false;
  const std::array<double, 4> floors = floors_of(pauses);
  const double capacity = pauses.back()->capacity;
  if (floors.back() <= floors.front()) return false;
  const double growth = floors.back() - floors.front();
  if (share(growth, floors.front()) < 0.2 || (capacity > 0 && share(growth, capacity) < 0.02)) {
    return false;
  }
  bool steady = true;
  for (std::size_t i = 1; i < floors.size(); ++i) {
    if (floors[i] + growth / 20 < floors[i - 1]) return false;
    steady &= floors[i] >= floors[i - 1] + growth / 8;
  }
  return steady || out_of_memory || fills_heap(floors.back(), *pauses.back());
}

// The space that a full collection must make room in.
struct Space {
  const char* name;
  double used;
  double capacity;
};

Space old_or_whole_heap(const PauseRow& pause) {
  return pause.old_capacity > 0 ? Space{"old", pause.old_after, pause.old_capacity}
                                : Space{"the heap", pause.used_after, pause.capacity};
}

// Serial logs a young collection that it skips as one that leaves the heap as it was.
bool follows_directly(const PauseRow& pause, const PauseRow& previous) {
  const PauseRow* next = &previous + 1;
  return &pause == next || (&pause == next + 1 && next->used_after >= next->used_before);
}

// Whether `pause` found a heap that had stopped growing since the full collection before, and
// either left it nearly full or followed that one with too little room for any young collection
// between.
bool leaves_no_room(const PauseRow& pause, const PauseRow& previous, bool has_young) {
  const Space space = old_or_whole_heap(pause);
  const bool skipped_young = has_young && follows_directly(pause, previous);
  const double nearly_full = pause.old_capacity > 0 ? 0.9 : 0.75;
  return share(space.used, space.capacity) >= (skipped_young ? 0.5 : nearly_full) &&
         space.capacity <= old_or_whole_heap(previous).capacity;
}

// The share of the time from the start of `first` to the end of `last` that was paused.
double paused_share(const PauseRow& first, const PauseRow& last) {
  double paused_ms = 0;
  for (const PauseRow& pause : std::span(&first, &last + 1)) paused_ms += pause.duration_ms;
  return paused_ms / std::max(paused_ms, last.start_ms + last.duration_ms - first.start_ms);
}

}  // namespace

std::optional<Finding> leak(const Run& run, const History& history) {
  Pauses pauses = measured_pauses(history, is_full);
  drop_final_release(pauses, run.out_of_memory);
  const bool lasts =
      !pauses.empty() && pauses.back()->start_ms >= history.pauses.back().start_ms / 2;
  const bool by_full = lasts && keeps_growing(pauses, run.out_of_memory);
  if (!by_full) {
    // A fast leak fills old before the first full collection, which then finds it all alive.
    if (!run.out_of_memory) return std::nullopt;
    pauses = measured_pauses(history, [](const PauseRow&) { return true; });
    drop_final_release(pauses, true);
    if (pauses.size() < 6 || !keeps_growing(pauses, true)) return std::nullopt;
  }
  return Finding{
      "leak", "Probable leak",
      fmt::format("Over {} {}collections, what they left in the heap grew from {} to {}, of {}{}.",
                  pauses.size(), by_full ? "full " : "", size_text(floors_of(pauses).front()),
                  size_text(pauses.back()->used_after), size_text(pauses.back()->capacity),
                  run.out_of_memory ? ", and memory ran out" : ""),
      "A class histogram or a heap dump shows what is held. If the program needs it all, raise "
      "-Xmx."};
}

std::optional<Finding> thrashing(const Run& run, const History& history) {
  const Pauses fulls = measured_pauses(history, [](const PauseRow& pause) {
    return is_full(pause) && pause.trigger == Trigger::heap;
  });
  const bool has_young = std::ranges::any_of(history.pauses, [](const PauseRow& pause) {
    return pause.kind == PauseKind::young || pause.old_capacity > 0;
  });
  std::span<const PauseRow* const> worst;
  for (std::size_t first = 0, end = 0; first < fulls.size(); first = end + 1) {
    for (end = first; end < fulls.size(); ++end) {
      if (!leaves_no_room(*fulls[end], *fulls[std::max<std::size_t>(end, 1) - 1], has_young)) break;
    }
    if (end - first >= 5 && end - first > worst.size() &&
        paused_share(*fulls[first], *fulls[end - 1]) >= 0.5) {
      worst = std::span(fulls).subspan(first, end - first);
    }
  }
  if (worst.empty()) return std::nullopt;

  const Space space = old_or_whole_heap(*worst.back());
  const double paused = paused_share(*worst.front(), *worst.back());
  return Finding{
      "thrashing", "Thrashing",
      fmt::format(
          "{} full collections in a row left too little room in {}, the last with {} of {} in "
          "use.{}",
          worst.size(), space.name, size_text(space.used), size_text(space.capacity),
          run.has_instants ? fmt::format(" Pauses took {:.0f}% of that time.", 100 * paused) : ""),
      "The live data hardly fits. Raise -Xmx, or keep less."};
}

// By Little's law, an object stays alive in old for (live bytes) / (bytes promoted by each young
// collection) young collections. If that is short, it could have died in the young generation.
std::optional<Finding> premature_promotion(const Run& /*run*/, const History& history) {
  double young = 0;
  double fulls = 0;
  double collected = 0;
  double promoted = 0;
  double died_in_old = 0;
  double live_in_old = 0;
  for (const PauseRow& pause : history.pauses) {
    if (pause.old_capacity == 0) continue;
    if (pause.kind == PauseKind::young) {
      ++young;
      collected += pause.used_before - pause.old_before;
      promoted += pause.promoted;
    } else if (pause.is_full() && pause.trigger == Trigger::heap) {
      ++fulls;
      died_in_old += std::max(0.0F, pause.old_before - pause.old_after);
      live_in_old += pause.old_after;
    }
  }
  if (young < 10 || fulls < 2 || share(promoted, collected) < 0.1 ||
      share(died_in_old, promoted) < 0.5) {
    return std::nullopt;
  }
  const double stay = share(live_in_old / fulls, promoted / young);
  if (stay > 3) return std::nullopt;
  return Finding{
      "premature-promotion", "Premature promotion",
      fmt::format("{} young collections promoted {}, {:.0f}% of what they found. It lived for "
                  "about {:.1f} more young collections, and {} full ones were needed to free {}.",
                  young, size_text(promoted), 100 * share(promoted, collected), stay, fulls,
                  size_text(died_in_old)),
      "Let it die young: raise -Xmn, lower -XX:SurvivorRatio or raise -XX:MaxTenuringThreshold."};
}

}  // namespace gclab::findings
