// HotSpot's Serial: DefNew and Tenured, on one thread. serial_collector.hpp gives its rules.
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/options/policies.hpp>
#include <gclab/collectors/serial_collector.hpp>

#include "builtin/builtin.hpp"

namespace gclab {

SerialCollector::SerialCollector(const Options& options, const GenerationsOptions& layout)
    : GenerationalCollector(options, Family::serial, layout, options.max_tenuring_threshold),
      tenuring_(options.tenuring_rule ? options.tenuring_rule : tenure_by_age_table),
      placement_(options.pretenure_size_threshold),
      sizing_(serial_sizing_of(options)) {}

std::byte* SerialCollector::allocate(std::size_t bytes, Notices& notices) {
  if (std::byte* room = try_young(bytes, notices)) return room;
  const Decision<bool> old = placement_.tries_old(bytes, generations_.eden().capacity());
  return old.value ? place_in_old(bytes, Expansion::forbidden, old.reason, notices) : nullptr;
}

std::byte* SerialCollector::collect_and_allocate(Stop& stop, std::size_t bytes) {
  const std::string cause = "Allocation Failure";
  collect_for(stop, bytes, cause, why_no_room(bytes));
  const std::size_t old_capacity = generations_.old().capacity();
  std::byte* const room = try_anywhere(bytes, Expansion::allowed, stop);
  has_expanded_for_request_ = generations_.old().capacity() > old_capacity;
  if (room != nullptr) return room;
  full_pause(stop, cause, why_last_ditch(bytes), SoftReferences::clear);
  return try_anywhere(bytes, Expansion::forbidden, stop);
}

void SerialCollector::collect(Stop& stop, const Request& request) {
  if (request.scope == Request::Scope::young) {
    collect_for(stop, 0, request.cause, request.reason);
  } else {
    const bool maximal = request.scope == Request::Scope::maximal;
    full_pause(stop, request.cause, request.reason,
               maximal ? SoftReferences::clear : SoftReferences::keep);
  }
}

std::byte* SerialCollector::try_young(std::size_t bytes, Notices& notices) {
  if (placement_.pretenures(bytes)) return nullptr;
  if (std::byte* room = generations_.eden().allocate(bytes)) return room;
  return placement_.tight() ? place_in_survivor(bytes, SerialPlacement::why_tight, notices)
                            : nullptr;
}

std::byte* SerialCollector::try_anywhere(std::size_t bytes, Expansion expansion, Stop& stop) {
  if (std::byte* room = try_young(bytes, stop)) return room;
  const Decision<bool> old = placement_.tries_old(bytes, generations_.eden().capacity());
  return place_in_old(bytes, expansion, old.value ? old.reason : why_eden_refused(bytes), stop);
}

std::string SerialCollector::why_no_room(std::size_t bytes) const {
  if (!placement_.pretenures(bytes)) return why_eden_refused(bytes);
  return fmt::format("an object of {} is pretenured, and old has {} free", format_size(bytes),
                     format_size(generations_.old_free()));
}

void SerialCollector::collect_for(Stop& stop, std::size_t bytes, const std::string& cause,
                                  const std::string& reason) {
  if (placement_.tight()) {
    full_pause(stop, cause, reason + "; the last full collection could not empty eden",
               SoftReferences::keep);
  } else {
    ordinary_pause(stop, bytes, cause, reason);
  }
}

void SerialCollector::ordinary_pause(Stop& stop, std::size_t bytes, const std::string& cause,
                                     const std::string& reason) {
  const std::size_t old_capacity = generations_.old().capacity();
  bool turned_full = false;
  run_collection(stop, PauseKind::young, cause, reason, [&](Collection& collection) {
    const double start_ms = stop.now_ms();
    const Attempt attempt = placement_.pretenures(bytes)
                                ? Attempt{Outcome::not_tried, reason}
                                : attempt_young(collection, bytes, old_capacity);
    if (!attempt.why_full) return;
    turned_full = true;
    collection.pause.kind = PauseKind::full;
    collection.pause.reason = *attempt.why_full;
    collection.pause.young_attempt = {attempt.outcome, stop.now_ms() - start_ms, stop.occupancy()};
    collect_old(collection, SoftReferences::keep);
  });
  if (turned_full) {
    after_full(stop, generations_.old().capacity() - old_capacity);
  } else {
    fit_young_to_old(stop);
  }
}

SerialCollector::Attempt SerialCollector::attempt_young(Collection& collection, std::size_t bytes,
                                                        std::size_t old_capacity) {
  const Decision<bool> safe = serial_may_scavenge(outlook(), options_.handle_promotion_failure);
  if (!safe.value) {
    promoted_.sample(0);
    return {Outcome::skipped, safe.reason};
  }
  const ScavengeResult result = scavenge(collection);
  promoted_.sample_bytes(result.promoted_bytes);
  if (result.promotion_failed) {
    generations_.swap_survivors();
    return {Outcome::failed, why_promotion_failed(result)};
  }
  const Survivors survivors = survivors_of(result);
  set_threshold(collection.pause, survivors, tenuring_(survivors));
  return {Outcome::done, why_young_was_not_enough(bytes, old_capacity)};
}

void SerialCollector::attempt_young_first(Collection& collection) {
  const double start_ms = collection.clock.now_ms();
  const Outcome outcome = attempt_young(collection, 0, generations_.old().capacity()).outcome;
  collection.pause.young_attempt = {outcome, collection.clock.now_ms() - start_ms, occupancy()};
}

std::optional<std::string> SerialCollector::why_eden_still_refuses(std::size_t bytes) const {
  if (bytes <= generations_.eden().free()) return std::nullopt;
  return "after a young collection " + why_eden_refused(bytes);
}

std::optional<std::string> SerialCollector::why_young_was_not_enough(
    std::size_t bytes, std::size_t old_capacity) const {
  constexpr std::size_t least_free_in_old = 10000;
  const Space& old = generations_.old();
  if (std::optional<std::string> why = why_eden_still_refuses(bytes)) return why;
  if (old.capacity() > old_capacity) {
    return fmt::format("the young collection made old grow from {} to {}",
                       format_size(old_capacity), format_size(old.capacity()));
  }
  if (old.free() < least_free_in_old) {
    return fmt::format("the young collection left old only {} free", format_size(old.free()));
  }
  return std::nullopt;
}

void SerialCollector::full_pause(Stop& stop, const std::string& cause, const std::string& reason,
                                 SoftReferences soft) {
  run_collection(stop, PauseKind::full, cause, reason,
                 [&](Collection& collection) { collect_old(collection, soft); });
  after_full(stop, 0);
}

void SerialCollector::collect_old(Collection& collection, SoftReferences soft) {
  generations_.compact(collection, soft);
}

Decision<std::size_t> SerialCollector::old_capacity_after_full(std::size_t grown_for_promotion) {
  const SpaceUsage old = generations_.old_usage();
  return sizing_.old_capacity(old.used, old.capacity, grown_for_promotion);
}

void SerialCollector::after_full(Stop& stop, std::size_t grown_for_promotion) {
  resize_old(stop, old_capacity_after_full(grown_for_promotion));
  fit_young_to_old(stop);
  placement_.set_tight(!generations_.eden().is_empty() &&
                       !serial_may_scavenge(outlook(), options_.handle_promotion_failure).value);
}

void SerialCollector::fit_young_to_old(Stop& stop) {
  if (!generations_.from().is_empty() || !generations_.to().is_empty()) return;
  const YoungSplit now{generations_.eden().capacity(), generations_.to().capacity()};
  Decision<std::size_t> size = sizing_.young_size(now.total(), generations_.old().capacity(),
                                                  generations_.eden().is_empty());
  resize_young(stop, {geometry_.split(size.value), std::move(size.reason)});
}

CollectorEntry serial_entry() {
  using enum FlagGroup;
  return {.name = "serial",
          .description = "Scavenge and mark-compact on one thread, by Serial's rules",
          .make =
              [](const Options& options) {
                return std::make_unique<SerialCollector>(
                    options, generations_options(options, Family::serial));
              },
          .has_threads = false,
          .chosen_by = {"-XX:+UseSerialGC", "-XX:-UseParallelGC"},
          .heeds = FlagGroups{collections, barrier, young_size, tenuring, age_table, generations,
                              resizing, promotion_failure, serial_rules},
          .log = serial_dialect()};
}

}  // namespace gclab
