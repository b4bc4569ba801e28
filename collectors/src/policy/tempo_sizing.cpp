#include <gclab/collectors/policy/tempo_sizing.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

std::size_t CapacityLimits::nearest(std::size_t bytes) const {
  return std::clamp(round_up(bytes, huge_page_bytes), least, most);
}

PacedSizing::PacedSizing(CapacityLimits limits, std::size_t capacity,
                         std::size_t most_nursery_bytes)
    : limits_(limits), most_nursery_bytes_(most_nursery_bytes), wanted_{capacity, {}} {}

void PacedSizing::want_for_old(Decision<std::size_t> old_capacity) {
  wanted_ = {limits_.nearest(old_capacity.value + nursery_room_in(old_capacity.value)),
             std::move(old_capacity.reason)};
}

bool PacedSizing::must_grow(HeapDivision now, std::size_t old_room) const {
  return now.capacity < limits_.most && old_room < now.old_capacity() / 16 + vital_room_bytes;
}

void PacedSizing::want_growth(std::size_t capacity, std::size_t old_room,
                              std::size_t object_bytes) {
  wanted_ = {limits_.nearest((capacity + object_bytes) / 4 * 5),
             object_bytes != 0 ? fmt::format("old has no hole of {}", format_size(object_bytes))
                               : fmt::format("old has room for only {}", format_size(old_room))};
}

HeapDivision PacedSizing::around(std::size_t old_bytes) const {
  const std::size_t spare = wanted_.value - std::min(old_bytes, wanted_.value);
  return {wanted_.value, std::min(nursery_room_in(wanted_.value), spare / 2)};
}

HeapDivision PacedSizing::next(HeapDivision now) const {
  if (wanted_.value == now.capacity) return now;
  const std::size_t capacity = std::max(wanted_.value, now.capacity - huge_page_bytes);
  const std::size_t growth = capacity - std::min(now.capacity, capacity);
  return {capacity, std::min(nursery_room_in(capacity), now.nursery_room + growth / 8)};
}

bool PacedSizing::may_regain_granule(HeapDivision now, std::size_t old_room) const {
  const std::size_t more = now.nursery_room + granule_bytes;
  return more <= nursery_room_in(now.capacity) && old_room >= 4 * more;
}

// Old's room is only an estimate, and least sure where it runs low.
std::size_t PacedSizing::nursery_bytes(std::size_t for_goal, HeapDivision now,
                                       std::size_t old_room) {
  const std::size_t bytes = std::max(std::min(for_goal, old_room / 4), NurseryForGoal::least_bytes);
  return std::min(round_down(bytes, word_bytes), now.nursery_room);
}

std::size_t PacedSizing::nursery_room_in(std::size_t capacity) const {
  return round_up(std::min(most_nursery_bytes_, capacity / 8), granule_bytes);
}

}  // namespace gclab
