// HotSpot's Parallel: Parallel Scavenge, with Parallel Old or the serial old collector. Unlike
// Serial's, each of its pauses is young or full from the start. A failed allocation leads to these,
// in one stop:
//
// 1. A scavenge, if old can probably take the survivors. The adaptive policy then resizes young.
// 2. A full collection, if the scavenge was skipped or failed, if the next one would be unsafe, or
//    if eden still has no room. The policy then resizes old, and checks the overhead limit.
// 3. If there is no room in eden or old, a full collection that clears soft references.
//
// A scavenge is skipped unless to-space is empty, and a failed one is always followed by step 2,
// which are the two rules of Generations.
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/generational_collector.hpp>
#include <gclab/collectors/options/policies.hpp>
#include <gclab/collectors/policy/adaptive_sizing.hpp>
#include <gclab/collectors/policy/overhead_limit.hpp>
#include <gclab/collectors/policy/placement.hpp>
#include <gclab/heap/errors.hpp>

#include "builtin/builtin.hpp"

namespace gclab {
namespace {

class Parallel final : public GenerationalCollector {
 public:
  Parallel(const Options& options, const GenerationsOptions& layout)
      : GenerationalCollector(options, Family::parallel, layout, first_threshold(options)),
        tenuring_(options.tenuring_rule),
        sizing_(adaptive_sizing_of(options)),
        overhead_(overhead_limit_of(options)),
        direct_(options.average_weight, options.survivor_padding) {}

  std::byte* allocate(std::size_t bytes, Notices& notices) override {
    if (std::byte* room = generations_.eden().allocate(bytes)) return room;
    const std::lock_guard lock(mutex_);
    const Decision<bool> old = placement_.tries_old(bytes, generations_.eden().capacity());
    return old.value ? try_old(bytes, old.reason, notices) : nullptr;
  }

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    using enum Request::Scope;
    const std::string cause = "Allocation Failure";
    overhead_exceeded_.reset();
    const bool ran_full = scavenge_or_full(stop, {young, cause, why_eden_refused(bytes)});
    std::byte* room = try_eden(bytes);
    if (room == nullptr && !ran_full) {
      collect(stop, {full, cause, "after a young collection " + why_eden_refused(bytes)});
      room = try_eden(bytes);
    }
    placement_.collected_for(bytes, generations_.eden().capacity(), room != nullptr);
    if (room == nullptr) room = try_old_after_collecting(bytes, stop);
    if (room != nullptr) return room;

    collect(stop, {maximal, cause, why_last_ditch(bytes)});
    if (options_.adaptive_size_policy) grow_eden_to_maximum(stop, bytes);
    room = try_eden(bytes);
    return room != nullptr ? room : try_old_after_collecting(bytes, stop);
  }

  void collect(Stop& stop, const Request& request) override {
    if (request.scope == Request::Scope::young) {
      scavenge_or_full(stop, request);
      return;
    }
    if (options_.scavenge_before_full_gc && parallel_may_scavenge(outlook()).value) {
      young_pause(stop, request.cause, "ScavengeBeforeFullGC is on, and " + request.reason);
    }
    full_pause(stop, request);
  }

 private:
  static unsigned first_threshold(const Options& options) {
    return options.adaptive_size_policy && !options.tenuring_rule
               ? options.initial_tenuring_threshold
               : options.max_tenuring_threshold;
  }

  // The adaptive policy must not take the program's own requests for a lack of space.
  bool adapts_to(std::string_view cause) const {
    return options_.adaptive_size_policy && cause != Request{}.cause;
  }

  std::byte* try_eden(std::size_t bytes) {
    if (overhead_exceeded_) {
      throw OutOfMemory(fmt::format("GC overhead limit exceeded ({})", *overhead_exceeded_));
    }
    return generations_.eden().allocate(bytes);
  }

  std::byte* try_old(std::size_t bytes, const std::string& reason, Notices& notices) {
    std::byte* room = place_in_old(bytes, Expansion::allowed, reason, notices);
    // HotSpot samples words here, and adds them to bytes. Its collections depend on that.
    if (room != nullptr) direct_.sample_bytes(bytes / word_bytes);
    return room;
  }

  std::byte* try_old_after_collecting(std::size_t bytes, Stop& stop) {
    return try_old(bytes, "after a full collection " + why_eden_refused(bytes), stop);
  }

  // Returns whether it came to a full collection.
  bool scavenge_or_full(Stop& stop, const Request& request) {
    const auto ergonomics = [&](std::string reason) {
      full_pause(stop, {Request::Scope::full, "Ergonomics", std::move(reason)});
      return true;
    };
    const Decision<bool> safe = parallel_may_scavenge(outlook());
    if (!safe.value) return ergonomics(safe.reason);
    const ScavengeResult result = young_pause(stop, request.cause, request.reason);
    if (result.promotion_failed) return ergonomics(why_promotion_failed(result));
    const Decision<bool> needed = parallel_needs_full(outlook());
    return needed.value && ergonomics(needed.reason);
  }

  ScavengeResult young_pause(Stop& stop, const std::string& cause, const std::string& reason) {
    ScavengeResult result;
    run_collection(stop, PauseKind::young, cause, reason, [&](Collection& collection) {
      result = scavenge(collection);
      if (!result.promotion_failed) learn_from(collection, result);
    });
    if (!result.promotion_failed && adapts_to(cause)) {
      adapt_young(stop, sizing_.survivor_size(generations_.to().capacity()));
    }
    return result;
  }

  void learn_from(Collection& collection, const ScavengeResult& result) {
    promoted_.sample_bytes(result.promoted_bytes + direct_.padded_bytes());
    overhead_.record_successful_scavenge();
    Survivors survivors = survivors_of(result);
    Decision<unsigned> threshold{survivors.threshold, {}};
    if (adapts_to(collection.pause.cause)) {
      sizing_.record_scavenge(collection.pause.start_ms, collection.clock.now_ms(),
                              generations_.eden().capacity(), survivors);
      threshold = sizing_.threshold(survivors);
    }
    if (tenuring_) {
      threshold = tenuring_(survivors);
    } else {
      survivors.desired_bytes = sizing_.survivor_size(survivors.capacity).value;
    }
    set_threshold(collection.pause, survivors, std::move(threshold));
  }

  void full_pause(Stop& stop, const Request& request) {
    const bool adapts = adapts_to(request.cause);
    const bool maximal = request.scope == Request::Scope::maximal || overhead_.is_near();
    run_collection(stop, PauseKind::full, request.cause, request.reason, [&](Collection& full) {
      generations_.compact(full, maximal ? SoftReferences::clear : SoftReferences::keep);
      if (adapts) sizing_.record_full(full.pause.start_ms, full.clock.now_ms());
    });
    if (!adapts) return;
    check_overhead();
    resize_old(stop, sizing_.old_capacity(generations_.old().used(), promoted_.padded_bytes(),
                                          generations_.eden().capacity()));
    adapt_young(stop, {generations_.to().capacity(), {}});
  }

  void check_overhead() {
    Decision<bool> exceeded = overhead_.exceeded({.cost = sizing_.cost(),
                                                  .eden_used = generations_.eden().used(),
                                                  .eden_max = largest_eden(),
                                                  .old_used = generations_.old().used(),
                                                  .old_max = geometry_.old.max});
    if (exceeded.value) overhead_exceeded_ = std::move(exceeded.reason);
  }

  void adapt_young(Stop& stop, const Decision<std::size_t>& survivor) {
    const Space& from = generations_.from();
    const std::size_t both = survivor.value + (from.is_empty() ? survivor.value : from.capacity());
    Decision<std::size_t> eden = sizing_.eden_size(generations_.eden().capacity(), both);
    if (survivor.value != generations_.to().capacity()) eden.reason += "; " + survivor.reason;
    resize_young(stop, {{eden.value, survivor.value}, std::move(eden.reason)});
  }

  std::size_t largest_eden() const {
    return geometry_.young.max - generations_.from().capacity() - generations_.to().capacity();
  }

  // No goal is worth running out of memory for.
  void grow_eden_to_maximum(Stop& stop, std::size_t bytes) {
    if (bytes <= generations_.eden().free()) return;
    resize_young(stop, {{largest_eden(), generations_.to().capacity()}, why_last_ditch(bytes)});
  }

  TenuringRule tenuring_;  // empty for Parallel's own
  AdaptiveSizing sizing_;
  OverheadLimit overhead_;
  std::optional<std::string> overhead_exceeded_;

  // Running mutators take the mutex for these two. In a stop none holds it.
  std::mutex mutex_;
  ParallelPlacement placement_;
  PaddedAverage direct_;  // what the program allocates in old
};

GenerationsOptions with_parallel_scavenge(const Options& options) {
  GenerationsOptions layout = generations_options(options, Family::parallel);
  layout.young_workers = options.gc_threads;
  return layout;
}

std::unique_ptr<Collector> make_parallel_serial_old(const Options& options) {
  return std::make_unique<Parallel>(options, with_parallel_scavenge(options));
}

std::unique_ptr<Collector> make_parallel(const Options& options) {
  GenerationsOptions layout = with_parallel_scavenge(options);
  layout.full_workers = options.gc_threads;
  layout.overflow = OverflowRule::own_space;
  return std::make_unique<Parallel>(options, layout);
}

}  // namespace

CollectorEntry parallel_entry() {
  using enum FlagGroup;
  return {.name = "parallel",
          .description = "Work-stealing scavenge and mark-compact, by Parallel's rules",
          .make = make_parallel,
          .chosen_by = {"-XX:+UseParallelGC", "-XX:+UseParallelOldGC"},
          .heeds = FlagGroups{collections, barrier, young_size, tenuring, generations, resizing,
                              promotion_failure, goals, parallel_rules},
          .log = parallel_dialect()};
}

CollectorEntry parallel_serial_old_entry() {
  return {.name = "parallel-serial-old",
          .description = "The same, but full collections run on one thread",
          .make = make_parallel_serial_old,
          .chosen_by = {"-XX:+UseParallelGC -XX:-UseParallelOldGC", "-XX:-UseParallelOldGC"},
          .heeds = parallel_entry().heeds,
          .log = parallel_serial_old_dialect()};
}

}  // namespace gclab
