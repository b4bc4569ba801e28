#include "jvm_logs/reader/collection.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include <gclab/heap/units.hpp>

namespace gclab::gc_log {
namespace {

// Bounds on what one collection holds, whatever the log says.
constexpr std::size_t most_phases = 32;
constexpr std::size_t most_spaces = 8;
constexpr std::uint64_t most_regions = 1 << 20;
constexpr std::size_t longest_phase_name = 60;
constexpr std::uint64_t oldest_age = 31;

Change rest_of(const Change& whole, const Change& part) {
  return {minus_or_zero(whole.before, part.before), minus_or_zero(whole.after, part.after),
          minus_or_zero(whole.capacity_before, part.capacity_before),
          minus_or_zero(whole.capacity_after, part.capacity_after)};
}

void add_logged_space(Pause& pause, const std::string& name, const Change& change) {
  pause.before.push_back({name, change.before, change.capacity_before});
  pause.after.push_back({name, change.after, change.capacity_after});
}

Tenuring& tenuring_of(Pause& pause) {
  return pause.tenuring ? *pause.tenuring : pause.tenuring.emplace();
}

unsigned read_age(Cursor& in) {
  in.skip_spaces();
  return static_cast<unsigned>(std::min(in.integer().value_or(0), oldest_age));
}

std::size_t regions_of(const std::vector<RegionCount>& counts, std::string_view role) {
  const auto count = std::ranges::find(counts, role, &RegionCount::role);
  return count == counts.end() ? 0 : count->regions;
}

// Each generation's bracket covers its own phase only, so young's start and old's end hold.
void split_young_attempt(Pause& pause, const Change& heap, Change& young, Change& old) {
  pause.young_attempt->after = {{"young", young.after, young.capacity_after},
                                {"old", old.before, old.capacity_before}};
  young.after = minus_or_zero(heap.after, old.after);
  old.before = minus_or_zero(heap.before, young.before);
}

}  // namespace

bool looks_like_collection(std::string_view line) {
  if (const std::size_t at = line.find("Pause"); at != std::string_view::npos) {
    if (contains(line.substr(0, at), "GC") && contains(line.substr(at), "ms") &&
        (contains(line, "M-") || look_up(&Vocabulary::pauses, line.substr(at)))) {
      return true;
    }
  }
  return contains(line, "secs") && (contains(line, "K-") || contains(line, "GC pause"));
}

void add_phase(Pause& pause, std::string_view name, double duration_ms) {
  name = name.substr(0, longest_phase_name);
  const auto known = std::ranges::find(pause.phases, name, &Phase::name);
  if (known != pause.phases.end()) {
    known->duration_ms += duration_ms;
  } else if (pause.phases.size() < most_phases) {
    pause.phases.reserve(5);  // as many as most have
    pause.phases.push_back({std::string{name}, 0, duration_ms});
  }
}

bool Collection::read_tenuring(std::string_view line) {
  Cursor in{line};
  if (in.skip("Desired survivor size ")) {
    Tenuring& tenuring = tenuring_of(pause);
    tenuring.desired_survivor_bytes = in.integer().value_or(0);
    if (in.skip_past("new threshold")) tenuring.threshold = read_age(in);
    if (in.skip_past("(max threshold") || in.skip_past("(max")) {
      tenuring.max_threshold = read_age(in);
    }
    return true;
  }
  if (!in.skip("- age")) return false;
  const unsigned age = read_age(in);
  if (!in.skip(":")) return false;
  in.skip_spaces();
  std::vector<std::size_t>& ages = tenuring_of(pause).bytes_by_age;
  ages.resize(std::max<std::size_t>(ages.size(), age + 1));
  ages[age] = in.integer().value_or(0);
  return true;
}

void Collection::apply(const PauseWord& word) {
  pause.name = word.name;
  pause.kind = word.kind;
}

void Collection::apply(const MarkWord& word) {
  switch (word.effect) {
    case MarkWord::Effect::promotion_failed:
      pause.promotion_failed = true;
      return;
    case MarkWord::Effect::reason:
      pause.reason = word.reason;
      return;
    case MarkWord::Effect::upgraded_to_full:
      upgraded_to_full = true;
      return;
  }
}

bool Collection::read_regions(Cursor in) {
  constexpr std::pair<std::string_view, const char*> roles[] = {
      {"Eden", "eden"}, {"Survivor", "survivor"}, {"Old", "old"}, {"Humongous", "humongous"}};
  const auto* role = std::ranges::find_if(roles, [&](auto& each) { return in.skip(each.first); });
  if (role == std::end(roles) || !in.skip(" regions: ")) return false;
  const auto count = [&in] { return std::min(in.integer().value_or(0), most_regions); };
  const std::size_t before = count();
  if (!in.skip_arrow() || pause.regions_before.size() == std::size(roles)) return true;
  pause.regions_before.reserve(std::size(roles));
  pause.regions_after.reserve(std::size(roles));
  pause.regions_before.push_back({role->second, before});
  pause.regions_after.push_back({role->second, count()});
  if (in.skip("(")) (role == roles ? eden_target_regions_ : survivor_target_regions_) = count();
  return true;
}

void Collection::size_regions(std::size_t region_bytes) {
  std::size_t in_use = 0;
  for (const RegionCount& count : pause.regions_before) in_use += count.regions;
  if (in_use == 0 || !changes.heap) return;
  const Change& heap = *changes.heap;
  // The size is a power of two, and regions in use are more than half full.
  if (region_bytes == 0) region_bytes = std::bit_ceil(std::max(MB, heap.before / in_use));
  region_bytes = std::min(region_bytes, GB);
  const auto space = [&](std::string_view role, std::size_t target_regions, const Change& room) {
    const std::size_t after = regions_of(pause.regions_after, role) * region_bytes;
    const std::size_t before = regions_of(pause.regions_before, role) * region_bytes;
    const std::size_t capacity = std::max(after, target_regions * region_bytes);
    return Change{std::min(before, room.before), std::min(after, room.after),
                  std::max(before, capacity), capacity};
  };
  changes.survivor = space("survivor", survivor_target_regions_, heap);
  changes.eden = space("eden", eden_target_regions_, rest_of(heap, *changes.survivor));
}

std::optional<Change>& Changes::of(SpaceWord::Space space) {
  return space == SpaceWord::Space::young ? young : space == SpaceWord::Space::old ? old : metadata;
}

bool Changes::read_other_space(Cursor& in) {
  if (in.peek() < 'a' || in.peek() > 'z' || others.size() == most_spaces) return false;
  Cursor ahead = in;
  const std::string_view name = ahead.words();
  const auto change = ahead.skip(": ") ? ahead.change() : std::nullopt;
  if (!change) return false;
  others.emplace_back(name, *change);
  in = ahead;
  return true;
}

void Changes::divide_heap_like(const Occupancy& earlier) {
  const SpaceUsage* was_old = find_space(earlier, "old");
  if (!heap || old || was_old == nullptr) return;
  const std::size_t used = std::min(was_old->used, heap->before);
  old = {used, minus_or_zero(used, minus_or_zero(heap->before, heap->after)), was_old->capacity,
         was_old->capacity};
  if (const SpaceUsage* was = find_space(earlier, "survivor")) {
    const std::size_t held = std::min(was->used, heap->before - used);
    survivor = {held, held, was->capacity, was->capacity};
    eden = rest_of(rest_of(*heap, *old), *survivor);
  }
}

void Changes::apply_to(Pause& pause) const {
  std::optional<Change> whole_young = young;
  std::optional<Change> whole_old = old;
  if (heap && young && old && pause.young_attempt) {
    split_young_attempt(pause, *heap, *whole_young, *whole_old);
  }
  if (heap && !young && eden && survivor) {
    whole_old = rest_of(rest_of(*heap, *eden), *survivor);
  } else if (heap && young && !old) {
    whole_old = rest_of(*heap, *young);
  }
  if (heap && whole_old && !young) whole_young = rest_of(*heap, *whole_old);

  for (Occupancy* spaces : {&pause.before, &pause.after}) {
    spaces->clear();
    spaces->reserve(eden ? 3 : whole_old ? 2 : 0);
  }
  if (whole_young && whole_old) {
    if (eden && survivor) {
      add_logged_space(pause, "eden", *eden);
      add_logged_space(pause, "survivor", *survivor);
    } else {
      add_logged_space(pause, "young", *whole_young);
    }
    add_logged_space(pause, "old", *whole_old);
    if (pause.kind == PauseKind::young) {
      pause.promoted_bytes = minus_or_zero(whole_old->after, whole_old->before);
    }
  } else if (!others.empty()) {
    for (const auto& [name, change] : others) add_logged_space(pause, name, change);
  } else if (heap) {
    add_logged_space(pause, "heap", *heap);
  }
  if (metadata) {
    pause.metadata_before = {"metadata", metadata->before, metadata->capacity_before};
    pause.metadata_after = {"metadata", metadata->after, metadata->capacity_after};
  }
}

}  // namespace gclab::gc_log
