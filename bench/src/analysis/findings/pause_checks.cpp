#include <fmt/format.h>

#include <algorithm>

#include <gclab/heap/units.hpp>

#include "analysis/findings/checks.hpp"
#include "system/counted.hpp"

namespace gclab::findings {
namespace {

Evidence full_collections_for(const Profile& profile, Trigger trigger) {
  return {profile.history,
          [trigger](const PauseRow& row) { return row.is_full() && row.trigger == trigger; }};
}

// A log counts CPU time in steps of 10 ms. Its last pause may have lost the line that tells it.
bool waited_for_cpu(const PauseRow& row, const Profile& profile) {
  const History& history = profile.history;
  const bool known = history.tells_cpu && (row.cpu_ms > 0 || &row != &history.pauses.back());
  return profile.run.log && known && row.duration_ms > 2 * row.cpu_ms + 20;
}

bool outnumbers_cores(const Run& run, std::int64_t threads) {
  return run.machine.cores > 0 && threads > run.machine.cores;
}

}  // namespace

std::optional<Symptom> explicit_collections(const Profile& profile) {
  const Evidence fulls = full_collections_for(profile, Trigger::system_gc);
  if (fulls.count() == 0) return std::nullopt;
  Finding finding{"explicit-full-gc", "Explicit full collections",
                  fmt::format("System.gc() asked for {}.", fulls.cost("full collection")), ""};
  if (profile.exhausted == Exhausted::direct_buffers) {
    finding.remedy = "The JVM calls it to free direct buffers when they run short. Leave it on.";
  } else if (profile.family == Family::generational || profile.family == Family::other) {
    finding.remedy =
        "Remove the calls, or have them ignored. A program that uses many direct buffers needs "
        "them, to free those.";
    finding.flags = {"-XX:+DisableExplicitGC"};
  } else {
    finding.remedy = "Remove the calls, or let them start a concurrent cycle instead.";
    finding.flags = {"-XX:+ExplicitGCInvokesConcurrent"};
  }
  return fulls.of(finding);
}

std::optional<Symptom> diagnostic_collections(const Profile& profile) {
  const Evidence fulls = full_collections_for(profile, Trigger::tool);
  if (fulls.count() == 0) return std::nullopt;
  return fulls.of({"diagnostic-gc", "Full collections for a tool",
                   fmt::format("A tool ({}) asked for {}.", profile.history.last_tool,
                               fulls.cost("full collection")),
                   "Heap dumps, histograms of live objects and jcmd's GC.run each cost one."});
}

std::optional<Symptom> metadata_collections(const Profile& profile) {
  const Evidence fulls = full_collections_for(profile, Trigger::metadata);
  if (fulls.count() == 0) return std::nullopt;
  const auto used = static_cast<double>(profile.history.metadata_bytes);
  const std::string size = rounded_flag(std::max(3 * used, 256.0 * MB));
  Finding finding{
      "metadata",
      "Full collections for class metadata",
      fmt::format("The metadata area, not the heap, caused {}.{}", fulls.cost("full collection"),
                  used > 0 ? " It held " + size_text(used) + " at the last." : ""),
      "Raise the size at which it causes one, and any maximum below that.",
      {"-XX:MetaspaceSize=" + size}};
  if (profile.history.has_permanent_generation) {
    finding.flags = {"-XX:PermSize=" + size, "-XX:MaxPermSize=" + size};
  }
  return fulls.of(finding);
}

// The JVM collects each time that new code has filled a share of the cache, of 240 MB by default.
std::optional<Symptom> code_cache_collections(const Profile& profile) {
  const Evidence fulls = full_collections_for(profile, Trigger::code_cache);
  if (fulls.count() == 0) return std::nullopt;
  const bool longest =
      fulls.longest().duration_ms >=
      std::ranges::max(profile.history.pauses, {}, &PauseRow::duration_ms).duration_ms;
  const double size = std::min(480.0 * static_cast<double>(fulls.count()), 1024.0) * MB;
  return fulls.of(
      {"code-cache",
       "Full collections for the code cache",
       fmt::format("The code cache, not the heap, caused {}.{}", fulls.cost("full collection"),
                   longest ? " The longest pause is one of them." : ""),
       "The JVM collects to unload compiled code. A larger cache puts that off.",
       {"-XX:ReservedCodeCacheSize=" + rounded_flag(size)}});
}

std::optional<Symptom> starved(const Profile& profile) {
  const Evidence pauses(profile.history,
                        [&](const PauseRow& row) { return waited_for_cpu(row, profile); });
  if (pauses.total_ms() < 200 ||
      (pauses.total_ms() < profile.history.paused_ms / 3 && pauses.longest().duration_ms < 1000)) {
    return std::nullopt;
  }
  const PauseRow& longest = pauses.longest();
  return pauses.of(
      {"starved", "Pauses far longer than their CPU time",
       fmt::format("The JVM was waiting, not collecting, for most of {}. The longest took {} and "
                   "used {} of CPU.",
                   pauses.cost("pause"), time_text(longest.duration_ms), time_text(longest.cpu_ms)),
       "Look at the machine: other programs on its cores, a container's CPU limit, swapping, or a "
       "slow disk under the log."});
}

std::optional<Symptom> long_pauses(const Profile& profile) {
  const Evidence pauses(profile.history, [&](const PauseRow& row) {
    return profile.run.log && row.duration_ms >= 2000 && !waited_for_cpu(row, profile);
  });
  if (pauses.count() == 0) return std::nullopt;
  const PauseRow& longest = pauses.longest();
  return pauses.of(
      {"long-pause", "Very long pauses",
       fmt::format(
           "The program stood still for 2 s or more in {}. The longest was a {} pause of {}.",
           pauses.cost("pause"), name_of(longest.kind), time_text(longest.duration_ms)),
       fmt::format("{}{}",
                   profile.family == Family::generational
                       ? "A pause grows with the live data that it traces. If the program must "
                         "answer sooner, use G1 or ZGC."
                       : "Mend the other findings first, then look at the phases of the longest.",
                   profile.history.tells_cpu
                       ? ""
                       : " Log CPU times (-Xlog:gc*, -XX:+PrintGCDetails) to rule out swapping.")});
}

std::optional<Symptom> slow_safepoints(const Profile& profile) {
  const History& history = profile.history;
  double waited_ms = 0;
  for (const PauseRow& row : history.pauses) waited_ms += row.wait_ms;
  double longest_ms = history.longest_wait_ms;
  if (const auto& log = profile.run.log) {  // which also tells of stops without a collection
    waited_ms = std::max(waited_ms, log->safepoint_wait_ms);
    longest_ms = std::max(longest_ms, log->longest_safepoint_wait_ms);
  }
  if (longest_ms < 10 || (longest_ms < 100 && waited_ms < 0.1 * history.paused_ms)) {
    return std::nullopt;
  }
  const std::string& mutator = history.slowest_mutator;
  return Evidence(history, [&](const PauseRow& row) { return row.wait_ms >= longest_ms / 4; })
      .of({"slow-safepoints", "Slow safepoints",
           fmt::format("Waiting for mutators to stop took {} in all, and at most {}{}.",
                       time_text(waited_ms), time_text(longest_ms),
                       mutator.empty() ? "" : " for " + mutator),
           fmt::format("Look for a long loop that never polls, or for threads that wait for a "
                       "core.{}",
                       profile.run.log && profile.family == Family::generational
                           ? " Under Serial and Parallel, counted loops poll only with "
                             "-XX:+UseCountedLoopSafepoints."
                           : "")});
}

// Objects measure the balance better than time, which a worker also spends waiting for a core.
std::optional<Symptom> unbalanced_workers(const Profile& profile) {
  const Run& run = profile.run;
  const History& history = profile.history;
  if (outnumbers_cores(run, run.gc_threads)) return std::nullopt;  // which is the cause
  const auto [count, in_vain, duration_ms, by_busiest, by_each_other] = history.workers;
  if (duration_ms < 20 || by_each_other > by_busiest / 4 || duration_ms < history.paused_ms / 2) {
    return std::nullopt;
  }
  Finding finding{
      "unbalanced-workers", "Unbalanced workers",
      fmt::format("In {} that took {:.1f} ms, the busiest worker traced {} objects "
                  "and the average other {}.",
                  counted(count, "collection"), duration_ms, by_busiest, by_each_other),
      "Other programs may hold the cores: run again on an idle machine. If that changes nothing, "
      "the heap's shape leaves too little to share, and --predict-speed-up shows how little."};
  if (2 * in_vain >= count) {
    finding.evidence += fmt::format(" In {}, the others came and found nothing to steal.", in_vain);
    finding.remedy =
        "The heap's shape is the cause: only one worker can follow a long chain, so more GC "
        "threads will not help. Hold the data in a tree or an array, or in several chains.";
  }
  return Evidence(history, &PauseRow::is_unbalanced).of(finding);
}

std::optional<Symptom> too_many_threads(const Profile& profile) {
  const Run& run = profile.run;
  const auto mutators = run.parameters.find("mutators");
  const bool collectors = outnumbers_cores(run, run.gc_threads);
  if (!collectors &&
      (mutators == run.parameters.end() || !outnumbers_cores(run, mutators->second))) {
    return std::nullopt;
  }
  const std::string setting =
      fmt::format("{}={}", collectors ? "-XX:ParallelGCThreads" : "mutators", run.machine.cores);
  Finding finding{
      "too-many-threads", "More threads than cores",
      fmt::format("{} {} share {}, so pauses include time spent waiting for one.",
                  collectors ? run.gc_threads : mutators->second,
                  collectors ? "GC threads" : "mutators", counted(run.machine.cores, "core")),
      fmt::format("Use {} or fewer.", setting)};
  if (collectors) finding.flags = {setting};
  // These refuse to start with more concurrent threads than parallel ones.
  if (collectors && run.log && (profile.family == Family::g1 || profile.family == Family::cms)) {
    finding.flags.push_back(fmt::format("-XX:ConcGCThreads={}", (run.machine.cores + 3) / 4));
  }
  return Symptom{finding};
}

}  // namespace gclab::findings
