#include "jvm_logs/reader/collection.hpp"

#include <algorithm>
#include <string>

namespace gclab::gc_log {
namespace {

// Bounds on what one collection holds, whatever the log says.
constexpr std::size_t most_phases = 32;
constexpr std::size_t longest_phase_name = 60;
constexpr std::uint64_t oldest_age = 31;

std::size_t minus_or_zero(std::size_t a, std::size_t b) { return a - std::min(a, b); }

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

}  // namespace

void Collection::add_phase(std::string_view name, double duration_ms) {
  name = name.substr(0, longest_phase_name);
  const auto known = std::ranges::find(pause.phases, name, &Phase::name);
  if (known != pause.phases.end()) {
    known->duration_ms += duration_ms;
  } else if (pause.phases.size() < most_phases) {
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

void Collection::settle_occupancy() {
  if (heap && young && old && pause.young_attempt) {
    // Each generation's bracket covers its own phase only: young's start and old's end hold.
    pause.young_attempt->after = {{"young", young->after, young->capacity_after},
                                  {"old", old->before, old->capacity_before}};
    young->after = minus_or_zero(heap->after, old->after);
    old->before = minus_or_zero(heap->before, young->before);
  }
  if (heap && young && !old) old = rest_of(*heap, *young);
  if (heap && old && !young) young = rest_of(*heap, *old);

  if (young && old) {
    pause.before.reserve(eden ? 3 : 2);
    pause.after.reserve(eden ? 3 : 2);
    if (eden && survivor) {
      add_logged_space(pause, "eden", *eden);
      add_logged_space(pause, "survivor", *survivor);
    } else {
      add_logged_space(pause, "young", *young);
    }
    add_logged_space(pause, "old", *old);
    if (pause.kind == PauseKind::young) {
      pause.promoted_bytes = minus_or_zero(old->after, old->before);
    }
  } else if (heap) {
    add_logged_space(pause, "heap", *heap);
  }
  if (metadata) {
    pause.metadata_before = {"metadata", metadata->before, metadata->capacity_before};
    pause.metadata_after = {"metadata", metadata->after, metadata->capacity_after};
  }
}

}  // namespace gclab::gc_log
