#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include <gclab/heap/units.hpp>

#include "analysis/findings/checks.hpp"

namespace gclab::findings {
namespace {

double all_pauses_ms(const Run& run) {
  double total_ms = 0;
  for (const Pause& pause : run.pauses) total_ms += pause.duration_ms;
  return total_ms;
}

struct Culprits {
  const Pause* last = nullptr;
  std::string cost;  // "2 full collections, which took 31.0 ms, 10% of all pause time"
};

Culprits full_collections_that(const Run& run, bool (*matches)(const Pause&)) {
  Culprits culprits;
  std::size_t count = 0;
  double total_ms = 0;
  for (const Pause& pause : run.pauses) {
    if (pause.kind != PauseKind::full || !matches(pause)) continue;
    culprits.last = &pause;
    ++count;
    total_ms += pause.duration_ms;
  }
  culprits.cost = fmt::format(
      "{} full collection{}, which took {:.1f} ms, {:.0f}% of all pause time", count,
      count == 1 ? "" : "s", total_ms, total_ms > 0 ? 100 * total_ms / all_pauses_ms(run) : 0);
  return culprits;
}

// A JVM does not say whom it waited for. gclab's heap does, and if for nobody, the time is its own.
double wait_for_mutators_ms(const Pause& pause) {
  return pause.workers.empty() || !pause.last_to_stop.empty() ? pause.safepoint_ms : 0;
}

bool outnumbers_cores(const Run& run, std::int64_t threads) {
  return run.machine.cores > 0 && threads > run.machine.cores;
}

// Whether some worker took part and yet none could steal. One that lacks a core takes no part.
bool had_nothing_to_steal(const Pause& pause) {
  bool tried = false;
  for (const WorkerRecord& worker : pause.workers) {
    if (worker.steals > 0) return false;
    tried |= worker.objects == 0 && !worker.spans.empty();
  }
  return tried;
}

}  // namespace

bool is_explicit(const Pause& pause) {
  const std::string_view cause = pause.cause;
  return cause == "System.gc()" || cause == "Diagnostic Command" ||
         cause.starts_with("Heap Inspection") || cause.starts_with("Heap Dump") ||
         cause.starts_with("JvmtiEnv");
}

bool is_for_metadata(const Pause& pause) {
  const std::string_view cause = pause.cause;
  // JDK 6 logs no cause, but shows the permanent generation full.
  if (cause.empty()) {
    const SpaceUsage metadata = pause.metadata_before.value_or(SpaceUsage{});
    return share(metadata.used, metadata.capacity) >= 0.995;
  }
  return cause.starts_with("Metadata GC") || cause == "Permanent Generation Full" ||
         cause == "Last ditch collection";
}

std::optional<Finding> explicit_collections(const Run& run) {
  const Culprits culprits = full_collections_that(run, is_explicit);
  if (culprits.last == nullptr) return std::nullopt;
  return Finding{Finding::Kind::explicit_collections, "Explicit full collections",
                 fmt::format("{} asked for {}.", culprits.last->cause, culprits.cost),
                 "Remove the requests. -XX:+DisableExplicitGC ignores calls of System.gc()."};
}

std::optional<Finding> metadata_collections(const Run& run) {
  const Culprits culprits = full_collections_that(run, is_for_metadata);
  if (culprits.last == nullptr) return std::nullopt;
  const std::size_t used = culprits.last->metadata_before.value_or(SpaceUsage{}).used;
  return Finding{Finding::Kind::metadata_collections, "Full collections for class metadata",
                 fmt::format("The metadata area, not the heap, caused {}.{}", culprits.cost,
                             used > 0 ? " It held " + format_size(used) + " at the last." : ""),
                 "Raise -XX:MetaspaceSize (-XX:PermSize up to JDK 7) and any maximum beside it, or "
                 "load fewer classes."};
}

std::optional<Finding> slow_safepoints(const Run& run) {
  if (run.pauses.empty()) return std::nullopt;
  const Pause& worst = *std::ranges::max_element(run.pauses, {}, wait_for_mutators_ms);
  if (wait_for_mutators_ms(worst) < 10) return std::nullopt;
  double waited_ms = 0;
  for (const Pause& pause : run.pauses) waited_ms += wait_for_mutators_ms(pause);
  if (worst.safepoint_ms < 100 && waited_ms < 0.1 * all_pauses_ms(run)) return std::nullopt;
  return Finding{
      Finding::Kind::slow_safepoints, "Slow safepoints",
      fmt::format("Waiting for mutators to stop took {:.1f} ms in all, and {:.1f} ms{} before "
                  "collection {}.",
                  waited_ms, worst.safepoint_ms,
                  worst.last_to_stop.empty() ? "" : " for " + worst.last_to_stop,
                  &worst - run.pauses.data()),
      "Look for a long loop that never polls, or for threads that wait for a core."};
}

// Objects measure the balance better than time, which a worker also spends waiting for a core.
std::optional<Finding> unbalanced_workers(const Run& run) {
  if (outnumbers_cores(run, run.gc_threads)) return std::nullopt;  // which is the cause
  constexpr std::uint64_t objects_worth_sharing = 10'000;
  std::size_t count = 0;
  std::size_t in_vain = 0;
  double duration_ms = 0;
  std::uint64_t by_busiest = 0;
  std::uint64_t by_each_other = 0;
  for (const Pause& pause : run.pauses) {
    std::uint64_t most = 0;
    std::uint64_t all = 0;
    for (const WorkerRecord& worker : pause.workers) {
      most = std::max(most, worker.objects);
      all += worker.objects;
    }
    if (pause.workers.size() < 2 || all < objects_worth_sharing) continue;
    ++count;
    in_vain += had_nothing_to_steal(pause) ? 1 : 0;
    duration_ms += pause.duration_ms;
    by_busiest += most;
    by_each_other += (all - most) / (pause.workers.size() - 1);
  }
  if (duration_ms < 20 || by_each_other > by_busiest / 4 || duration_ms < all_pauses_ms(run) / 2) {
    return std::nullopt;
  }
  Finding finding{
      Finding::Kind::unbalanced_workers, "Unbalanced workers",
      fmt::format("In {} collection{} that took {:.1f} ms, the busiest worker traced {} objects "
                  "and the average other {}.",
                  count, count == 1 ? "" : "s", duration_ms, by_busiest, by_each_other),
      "Other programs may hold the cores: run again on an idle machine. If that changes nothing, "
      "the heap's shape leaves too little to share, and --predict-speed-up shows how little."};
  if (2 * in_vain >= count) {
    finding.evidence += fmt::format(" In {}, the others came and found nothing to steal.", in_vain);
    finding.remedy =
        "The heap's shape is the cause: only one worker can follow a long chain, so more GC "
        "threads will not help. Hold the data in a tree or an array, or in several chains.";
  }
  return finding;
}

std::optional<Finding> too_many_threads(const Run& run) {
  const auto mutators = run.parameters.find("mutators");
  const bool collectors = outnumbers_cores(run, run.gc_threads);
  if (!collectors &&
      (mutators == run.parameters.end() || !outnumbers_cores(run, mutators->second))) {
    return std::nullopt;
  }
  return Finding{Finding::Kind::too_many_threads, "More threads than cores",
                 fmt::format("{} {} share {} core{}, so pauses include time spent waiting for one.",
                             collectors ? run.gc_threads : mutators->second,
                             collectors ? "GC threads" : "mutators", run.machine.cores,
                             run.machine.cores == 1 ? "" : "s"),
                 fmt::format("Use {}={} or fewer.",
                             collectors ? "-XX:ParallelGCThreads" : "mutators", run.machine.cores)};
}

}  // namespace gclab::findings
