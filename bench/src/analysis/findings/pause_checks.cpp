#include <fmt/format.h>

#include <algorithm>

#include <gclab/heap/units.hpp>

#include "analysis/findings/checks.hpp"

namespace gclab::findings {
namespace {

// "2 full collections, which took 31.0 ms, 10% of all pause time", or nothing if there are none.
std::string cost_of_fulls(const History& history, Trigger trigger) {
  std::size_t count = 0;
  double total_ms = 0;
  for (const PauseRow& pause : history.pauses) {
    if (!pause.is_full() || pause.trigger != trigger) continue;
    ++count;
    total_ms += pause.duration_ms;
  }
  if (count == 0) return "";
  return fmt::format("{} full collection{}, which took {:.1f} ms, {:.0f}% of all pause time", count,
                     count == 1 ? "" : "s", total_ms, 100 * share(total_ms, history.paused_ms));
}

bool outnumbers_cores(const Run& run, std::int64_t threads) {
  return run.machine.cores > 0 && threads > run.machine.cores;
}

}  // namespace

std::optional<Finding> explicit_collections(const Run& /*run*/, const History& history) {
  const std::string cost = cost_of_fulls(history, Trigger::request);
  if (cost.empty()) return std::nullopt;
  return Finding{"explicit-full-gc", "Explicit full collections",
                 fmt::format("{} asked for {}.", history.last_request, cost),
                 "Remove the requests. -XX:+DisableExplicitGC ignores calls of System.gc()."};
}

std::optional<Finding> metadata_collections(const Run& /*run*/, const History& history) {
  const std::string cost = cost_of_fulls(history, Trigger::metadata);
  if (cost.empty()) return std::nullopt;
  const std::size_t used = history.metadata_bytes;
  return Finding{"metadata", "Full collections for class metadata",
                 fmt::format("The metadata area, not the heap, caused {}.{}", cost,
                             used > 0 ? " It held " + format_size(used) + " at the last." : ""),
                 "Raise -XX:MetaspaceSize (-XX:PermSize up to JDK 7) and any maximum beside it, or "
                 "load fewer classes."};
}

std::optional<Finding> slow_safepoints(const Run& /*run*/, const History& history) {
  if (history.pauses.empty()) return std::nullopt;
  const PauseRow& worst = *std::ranges::max_element(history.pauses, {}, &PauseRow::wait_ms);
  if (worst.wait_ms < 10) return std::nullopt;
  double waited_ms = 0;
  for (const PauseRow& pause : history.pauses) waited_ms += pause.wait_ms;
  if (worst.wait_ms < 100 && waited_ms < 0.1 * history.paused_ms) return std::nullopt;
  return Finding{
      "slow-safepoints", "Slow safepoints",
      fmt::format("Waiting for mutators to stop took {:.1f} ms in all, and {:.1f} ms{} before "
                  "collection {}.",
                  waited_ms, worst.wait_ms,
                  history.slowest_mutator.empty() ? "" : " for " + history.slowest_mutator,
                  &worst - history.pauses.data()),
      "Look for a long loop that never polls, or for threads that wait for a core."};
}

// Objects measure the balance better than time, which a worker also spends waiting for a core.
std::optional<Finding> unbalanced_workers(const Run& run, const History& history) {
  if (outnumbers_cores(run, run.gc_threads)) return std::nullopt;  // which is the cause
  const auto [count, in_vain, duration_ms, by_busiest, by_each_other] = history.workers;
  if (duration_ms < 20 || by_each_other > by_busiest / 4 || duration_ms < history.paused_ms / 2) {
    return std::nullopt;
  }
  Finding finding{
      "unbalanced-workers", "Unbalanced workers",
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

std::optional<Finding> too_many_threads(const Run& run, const History& /*history*/) {
  const auto mutators = run.parameters.find("mutators");
  const bool collectors = outnumbers_cores(run, run.gc_threads);
  if (!collectors &&
      (mutators == run.parameters.end() || !outnumbers_cores(run, mutators->second))) {
    return std::nullopt;
  }
  return Finding{"too-many-threads", "More threads than cores",
                 fmt::format("{} {} share {} core{}, so pauses include time spent waiting for one.",
                             collectors ? run.gc_threads : mutators->second,
                             collectors ? "GC threads" : "mutators", run.machine.cores,
                             run.machine.cores == 1 ? "" : "s"),
                 fmt::format("Use {}={} or fewer.",
                             collectors ? "-XX:ParallelGCThreads" : "mutators", run.machine.cores)};
}

}  // namespace gclab::findings
