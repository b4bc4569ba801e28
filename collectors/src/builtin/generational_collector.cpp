#include <gclab/collectors/generational_collector.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/layout/free_lists.hpp>

namespace gclab {
namespace {

// A heap that is nearly full may place millions of small objects outside eden, and a sentence
// costs a hundred times as much as an allocation.
constexpr std::size_t placements_told_per_collection = 1000;

constexpr std::size_t typical_object_bytes = 32;

std::string capacity_change(std::string_view space, std::size_t before, std::size_t after) {
  return fmt::format("{} {} from {} to {}", space, after > before ? "grows" : "shrinks",
                     format_size(before), format_size(after));
}

}  // namespace

GenerationsOptions generations_options(const Options& options, Family family) {
  const Geometry geometry = geometry_of(options, family);
  const YoungSplit young = geometry.split(geometry.young.initial);
  const std::size_t failure_after =
      std::max<std::size_t>(options.promotion_failure_a_lot_count * typical_object_bytes, 1);
  return {.eden_bytes = young.eden,
          .survivor_bytes = young.survivor,
          .old_bytes = geometry.old.initial,
          .young_max_bytes = geometry.young.max,
          .old_max_bytes = geometry.old.max,
          .expansion_grain_bytes = geometry.old_grain,
          .min_expansion_bytes = geometry.min_delta_bytes,
          .remembered_set = options.barrier == "card-table" ? RememberedSetKind::card_table
                                                            : RememberedSetKind::slot_log,
          .pages = {.huge_pages = options.huge_pages, .pre_touch = options.pre_touch},
          .promotion_failure_after_bytes = options.promotion_failure_a_lot ? failure_after : 0,
          .promotion_failure_period = options.promotion_failure_a_lot_interval,
          .launcher = options.launcher,
          .techniques = options.techniques};
}

GenerationalCollector::GenerationalCollector(const Options& options, Family family,
                                             const GenerationsOptions& layout, unsigned threshold)
    : options_(options),
      geometry_(geometry_of(options, family)),
      generations_(layout),
      promoted_(options.average_weight, options.promoted_padding),
      threshold_{threshold, {}} {}

Occupancy GenerationalCollector::occupancy() const {
  return {generations_.eden().usage("eden"), generations_.from().usage("survivor"),
          generations_.old_usage()};
}

PromotionOutlook GenerationalCollector::outlook() const {
  const std::size_t free = generations_.old_free();  // first, since old may be growing
  const std::size_t capacity = generations_.old().capacity();
  return {.young_used = generations_.eden().used() + generations_.from().used(),
          .to_space_used = generations_.to().used(),
          .expected_bytes = promoted_.padded_bytes(),
          .old_used = capacity - free,  // fillers take room too
          .old_capacity = capacity,
          .old_max = geometry_.old.max};
}

std::string GenerationalCollector::why_eden_refused(std::size_t bytes) const {
  const std::size_t free = generations_.eden().free();
  // Other mutators' TLABs may have held the room, until this stop retired them.
  if (free >= bytes) return fmt::format("eden had no room for {}", format_size(bytes));
  return fmt::format("eden has {} free, and {} is wanted", format_compared(free, bytes),
                     format_compared(bytes, free));
}

std::string GenerationalCollector::why_last_ditch(std::size_t bytes) const {
  return fmt::format("it is the last resort for {}, with {} free in eden and {} in old",
                     format_size(bytes), format_size(generations_.eden().free()),
                     format_size(generations_.old_free()));
}

std::string GenerationalCollector::why_promotion_failed(const ScavengeResult& result) const {
  if (result.refused_bytes != 0) {
    const std::size_t largest = generations_.free_lists()->largest_block_bytes();
    return fmt::format(
        "promotion failed after {}, at an object of {}: old has {} free, and its largest block is "
        "{}",
        format_size(result.promoted_bytes), format_compared(result.refused_bytes, largest),
        format_size(generations_.old_free()), format_compared(largest, result.refused_bytes));
  }
  return fmt::format("promotion failed after {}, with {} left in old{}",
                     format_size(result.promoted_bytes), format_size(generations_.old_free()),
                     options_.promotion_failure_a_lot ? " (PromotionFailureALot is on)" : "");
}

std::byte* GenerationalCollector::place_in_old(std::size_t bytes, Expansion expansion,
                                               std::string_view reason, Notices& notices) {
  const std::size_t before = generations_.old().capacity();
  std::byte* room = generations_.allocate_in_old(bytes, expansion);
  const std::size_t after = generations_.old().capacity();
  if (room != nullptr) tell_placement({room, bytes}, "old", reason, notices);
  if (expansion == Expansion::allowed && after != before) {
    notices.notice(Notice::Kind::resize,
                   fmt::format("{}: it had no room for an object of {}.",
                               capacity_change("Old", before, after), format_size(bytes)));
  }
  return room;
}

std::byte* GenerationalCollector::place_in_survivor(std::size_t bytes, std::string_view reason,
                                                    Notices& notices) {
  std::byte* room = generations_.from().allocate(bytes);
  if (room != nullptr) tell_placement({room, bytes}, "the survivor space", reason, notices);
  return room;
}

void GenerationalCollector::tell_placement(std::span<std::byte> room, std::string_view space,
                                           std::string_view reason, Notices& notices) {
  Object::create(room.data(), Header::filler(room.size()));  // in case a listener throws
  const std::size_t number = placements_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (number > placements_told_per_collection) return;
  notices.notice(
      Notice::Kind::placement,
      fmt::format("An object of {} goes to {}: {}.{}", format_size(room.size()), space, reason,
                  number == placements_told_per_collection
                      ? " Further ones go untold until the next collection."
                      : ""));
}

void GenerationalCollector::run_collection(Stop& stop, PauseKind kind, std::string_view cause,
                                           std::string reason,
                                           const std::function<void(Collection&)>& work) {
  const unsigned threshold = threshold_.value;
  const std::size_t capacity = generations_.old().capacity();
  std::size_t promoted = 0;
  stop.collect(kind, cause, std::move(reason), [&](Collection& collection) {
    work(collection);
    after_collection(collection);
    promoted = collection.pause.promoted_bytes;
  });
  placements_.store(0, std::memory_order_relaxed);
  if (const std::size_t grown = generations_.old().capacity(); grown != capacity) {
    stop.notice(Notice::Kind::resize,
                fmt::format("{}: it ran out of room while {} was promoted.",
                            capacity_change("Old", capacity, grown), format_size(promoted)));
  }
  if (threshold_.value != threshold) {
    stop.notice(Notice::Kind::threshold,
                fmt::format("The tenuring threshold {} from {} to {}: {}.",
                            threshold_.value > threshold ? "rises" : "falls", threshold,
                            threshold_.value, threshold_.reason));
  }
}

ScavengeResult GenerationalCollector::scavenge(Collection& collection) {
  return generations_.scavenge(collection, threshold_.value);
}

Survivors GenerationalCollector::survivors_of(const ScavengeResult& result) const {
  const std::size_t capacity = generations_.from().capacity();
  return {.bytes_by_age = result.bytes_by_age,
          .capacity = capacity,
          .desired_bytes = capacity * options_.target_survivor_ratio / 100,
          .promoted_bytes = result.promoted_bytes,
          .overflowed = result.survivor_overflowed,
          .threshold = threshold_.value,
          .max_threshold = options_.max_tenuring_threshold};
}

void GenerationalCollector::set_threshold(Pause& pause, const Survivors& survivors,
                                          Decision<unsigned> threshold) {
  threshold_ = {std::min(threshold.value, survivors.max_threshold), std::move(threshold.reason)};
  pause.tenuring = {.bytes_by_age = {survivors.bytes_by_age.begin(), survivors.bytes_by_age.end()},
                    .desired_survivor_bytes = survivors.desired_bytes,
                    .threshold = threshold_.value,
                    .max_threshold = survivors.max_threshold};
}

void GenerationalCollector::resize_old(Stop& stop, const Decision<std::size_t>& capacity) {
  const std::size_t before = generations_.old().capacity();
  if (capacity.value != before) generations_.resize_old(capacity.value);
  const std::size_t after = generations_.old().capacity();
  if (after == before) return;
  stop.notice(Notice::Kind::resize,
              fmt::format("{}: {}.", capacity_change("Old", before, after), capacity.reason));
}

void GenerationalCollector::resize_young(Stop& stop, const Decision<YoungSplit>& split) {
  const auto sizes = [this] {
    return YoungSplit{generations_.eden().capacity(), generations_.to().capacity()};
  };
  const YoungSplit before = sizes();
  if (split.value != before) generations_.resize_young(split.value.eden, split.value.survivor);
  const YoungSplit after = sizes();
  if (after == before) return;
  std::string change;
  if (after.eden != before.eden) change = capacity_change("Eden", before.eden, after.eden);
  if (after.survivor != before.survivor) {
    change += capacity_change(change.empty() ? "To-space" : ", and to-space", before.survivor,
                              after.survivor);
  }
  stop.notice(Notice::Kind::resize, fmt::format("{}: {}.", change, split.reason));
}

}  // namespace gclab
