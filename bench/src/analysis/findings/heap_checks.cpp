#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/findings/checks.hpp"
#include "system/counted.hpp"

namespace gclab::findings {
namespace {

// The space that a full collection must make room in.
struct Space {
  const char* name;
  double used;
  double capacity;
};

Space old_or_whole_heap(const PauseRow& pause) {
  return pause.old_capacity > 0
             ? Space{"old", pause.old_after, pause.old_capacity}
             : Space{"the heap", pause.used_after + pause.wasted_after, pause.capacity};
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

// From JDK 11, the message ends "(allocated: 8192, limit: 16384)".
std::vector<std::string> more_direct_memory(std::string_view message) {
  const std::string_view key = "limit: ";
  const std::size_t at = message.find(key);
  std::size_t limit = 0;
  if (at != message.npos)
    std::from_chars(message.data() + at + key.size(), message.data() + message.size(), limit);
  if (limit == 0) return {};
  return {"-XX:MaxDirectMemorySize=" + rounded_flag(2 * static_cast<double>(limit))};
}

bool has_young_generation(const Profile& profile) {
  return profile.family == Family::generational || profile.family == Family::cms ||
         profile.family == Family::g1;
}

}  // namespace

std::optional<Symptom> out_of_memory(const Profile& profile) {
  if (profile.exhausted == Exhausted::nothing) return std::nullopt;
  const std::string message = profile.run.log ? profile.run.log->exhausted : "";
  const std::string said = message.empty() ? "" : " OutOfMemoryError: " + message + '.';
  const History& history = profile.history;
  std::vector<std::size_t> last;
  if (!history.pauses.empty()) last.push_back(history.pauses.size() - 1);
  const auto symptom = [&](const std::string& evidence, const char* remedy,
                           std::vector<std::string> flags = {}, Need need = Need::nothing) {
    return Evidence(history, last)
        .of({"out-of-memory", "Out of memory", evidence + said, remedy, std::move(flags)}, need);
  };
  switch (profile.exhausted) {
    case Exhausted::direct_buffers:
      return symptom("Direct buffer memory ran out, not the heap.",
                     "Release or pool the buffers, or raise -XX:MaxDirectMemorySize.",
                     more_direct_memory(message));
    case Exhausted::metadata:
      return symptom("The memory for class metadata ran out, not the heap.",
                     "Look for class loaders that stay alive, or raise -XX:MaxMetaspaceSize "
                     "(-XX:MaxPermSize up to JDK 7).");
    case Exhausted::other:
      return symptom("A request failed, but not for lack of heap.",
                     "A larger heap will not help. The message names the limit that was reached.");
    default:
      return symptom(profile.live > 0
                         ? fmt::format("The heap of {} ran out, with up to {} alive.",
                                       size_text(profile.heap_limit()), size_text(profile.live))
                         : "The heap ran out.",
                     "Keep less, or give it a larger heap.", {}, Need::larger_heap);
  }
}

std::optional<Symptom> thrashing(const Profile& profile) {
  const std::vector<PauseRow>& pauses = profile.history.pauses;
  std::vector<std::size_t> fulls;
  bool has_young = false;
  for (std::size_t i = 0; i < pauses.size(); ++i) {
    if (pauses[i].is_full_for_room() && pauses[i].capacity > 0) fulls.push_back(i);
    has_young |= pauses[i].kind == PauseKind::young || pauses[i].old_capacity > 0;
  }
  const auto full = [&](std::size_t i) -> const PauseRow& { return pauses[fulls[i]]; };
  std::span<const std::size_t> worst;
  for (std::size_t first = 0, end = 0; first < fulls.size(); first = end + 1) {
    for (end = first; end < fulls.size(); ++end) {
      if (!leaves_no_room(full(end), full(std::max<std::size_t>(end, 1) - 1), has_young)) break;
    }
    if (end - first >= 5 && end - first > worst.size() &&
        paused_share(full(first), full(end - 1)) >= 0.5) {
      worst = std::span(fulls).subspan(first, end - first);
    }
  }
  if (worst.empty()) return std::nullopt;

  const Space space = old_or_whole_heap(pauses[worst.back()]);
  const double paused = paused_share(pauses[worst.front()], pauses[worst.back()]);
  return Evidence(profile.history, std::vector(worst.begin(), worst.end()))
      .of({"thrashing", "Thrashing",
           fmt::format("{} full collections in a row left too little room in {}, the last with {} "
                       "of {} in use.{}",
                       worst.size(), space.name, size_text(space.used), size_text(space.capacity),
                       profile.run.has_instants
                           ? fmt::format(" Pauses took {:.0f}% of that time.", 100 * paused)
                           : ""),
           "The live data hardly fits. Keep less, or give it a larger heap."},
          Need::larger_heap);
}

// Some collectors show the new size at the full collection, and some at the pause after it.
std::optional<Symptom> heap_growth(const Profile& profile) {
  const std::vector<PauseRow>& pauses = profile.history.pauses;
  std::vector<std::size_t> growing;
  double first_capacity = 0;
  double capacity = 0;  // the most so far
  double old_capacity = 0;
  for (std::size_t i = 0; i < pauses.size(); ++i) {
    const PauseRow& row = pauses[i];
    if (first_capacity == 0) first_capacity = capacity = row.capacity;
    const PauseRow& next = pauses[std::min(i + 1, pauses.size() - 1)];
    const bool by_old = profile.family != Family::g1 && old_capacity > 0;
    const bool grew = by_old ? std::max(row.old_capacity, next.old_capacity) > 1.1 * old_capacity
                             : std::max(row.capacity, next.capacity) > 1.1 * capacity;
    if (row.is_full_for_room() && grew) growing.push_back(i);
    capacity = std::max<double>(capacity, row.capacity);
    old_capacity = std::max<double>(old_capacity, row.old_capacity);
  }
  const Evidence fulls(profile.history, growing);
  if (fulls.count() == 0 || capacity < 1.2 * first_capacity ||
      fulls.total_ms() < (fulls.count() == 1 ? 0.2 : 0.02) * profile.history.paused_ms) {
    return std::nullopt;
  }
  return fulls.of(
      {"heap-growth", "The heap grew through full collections",
       fmt::format("The heap grew from {} to {} by way of {}.", size_text(first_capacity),
                   size_text(capacity), fulls.cost("full collection")),
       "Raise -Xms, so that it starts at the size that it needs."},
      Need::larger_start);
}

std::optional<Symptom> small_young(const Profile& profile) {
  const Evidence young(profile.history, [](const PauseRow& row) {
    return row.collects_young() && row.is_for_room();
  });
  const auto count = static_cast<double>(young.count());
  const double apart_ms = share(profile.elapsed_ms - profile.history.paused_ms, count);
  const double room = profile.peak_capacity - profile.live;
  const bool costly = profile.run.has_instants
                          ? young.total_ms() >= 0.01 * profile.elapsed_ms && apart_ms < 500
                          : young.total_ms() >= 1000;
  if (!has_young_generation(profile) || count < 30 || young.total_ms() < 50 || !costly ||
      profile.eden == 0 || profile.eden > room / 10) {
    return std::nullopt;
  }
  return young.of(
      {"small-young", "The young generation is far too small",
       fmt::format(
           "Only {} could be allocated between collections, in a heap of {}. That made {}{}.",
           size_text(profile.eden), size_text(profile.peak_capacity),
           young.cost("young collection"),
           profile.run.has_instants ? ", one every " + time_text(apart_ms) : ""),
       profile.family == Family::g1
           ? "Enlarge it. G1 keeps it this small under a low -Xmn or -XX:MaxGCPauseMillis, and "
             "-Xmn overrides the pause goal."
           : "Enlarge it, so that more objects die before they are copied."},
      Need::larger_young);
}

// By Little's law, an object stays alive in old for (live bytes) / (bytes promoted by each young
// collection) young collections. If that is short, it could have died in the young generation.
std::optional<Symptom> premature_promotion(const Profile& profile) {
  if (profile.family == Family::other) return std::nullopt;  // it has no flags to tenure by
  const History& history = profile.history;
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
    } else if (pause.is_full_for_room()) {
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
  return Evidence(history, &PauseRow::is_full_for_room)
      .of({"premature-promotion", "Premature promotion",
           fmt::format(
               "{} young collections promoted {}, {:.0f}% of what they found. It lived for "
               "about {:.1f} more young collections, and {} full ones were needed to free {}.",
               young, size_text(promoted), 100 * share(promoted, collected), stay, fulls,
               size_text(died_in_old)),
           "Let it die young: enlarge the young generation, and undo any high -XX:SurvivorRatio or "
           "low -XX:MaxTenuringThreshold."},
          Need::larger_young);
}

// gclab's own workloads do little but allocate, in heaps that are tight on purpose. So this check
// and the next judge only logs.
std::optional<Symptom> tight_heap(const Profile& profile) {
  const Evidence pauses(
      profile.history, [](const PauseRow& row) { return row.is_full_for_room() || row.is_remark; });
  const double paused = share(profile.history.paused_ms, profile.elapsed_ms);
  // What cycles leave is only an upper bound of the live data.
  const bool had_full = std::ranges::any_of(profile.history.pauses, &PauseRow::is_full_for_room);
  if (!profile.run.log || pauses.count() < 3 || paused < 0.03 ||
      profile.live < (had_full ? 0.5 : 0.7) * profile.heap_limit()) {
    return std::nullopt;
  }
  return pauses.of({"tight-heap", "The heap is tight",
                    fmt::format("Live data took up to {} of {}, so the whole heap was collected {} "
                                "times. Pauses took {:.0f}% of the run.",
                                size_text(profile.live), size_text(profile.heap_limit()),
                                pauses.count(), 100 * paused),
                    "Give it a larger heap."},
                   Need::larger_heap);
}

std::optional<Symptom> low_throughput(const Profile& profile) {
  const Evidence pauses(profile.history, &PauseRow::is_for_room);
  const double paused = share(pauses.total_ms(), profile.elapsed_ms);
  if (!profile.run.log || paused < (pauses.count() < 20 ? 0.25 : 0.1) || pauses.count() < 5 ||
      pauses.total_ms() < 100) {
    return std::nullopt;
  }
  return pauses.of(
      {"low-throughput", "Low throughput",
       fmt::format("{} for lack of room took {}, {:.0f}% of the run.",
                   counted(pauses.count(), "pause"), time_text(pauses.total_ms()), 100 * paused),
       "Collect less often, with more room to allocate in."},
      profile.family == Family::generational || profile.family == Family::cms ? Need::larger_young
                                                                              : Need::larger_heap);
}

}  // namespace gclab::findings
