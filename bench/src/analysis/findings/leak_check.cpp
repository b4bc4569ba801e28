#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "analysis/findings/checks.hpp"

namespace gclab::findings {
namespace {

using Samples = std::vector<LiveSample>;

// A program that reaches its heap's limit slows down and struggles for a while, and lets go of its
// data as it fails. None of that tells how the data grew, unless the struggle is most of the run.
void drop_the_struggle(Samples& samples) {
  if (samples.empty()) return;
  const double peak = std::ranges::max(samples, {}, &LiveSample::bytes).bytes;
  const auto is_high = [peak](const LiveSample& sample) { return sample.bytes >= 0.9 * peak; };
  samples.erase(std::find_if(samples.rbegin(), samples.rend(), is_high).base(), samples.end());
  const auto first_high = std::ranges::find_if(samples, is_high);
  if (first_high->progress >= samples.back().progress / 2) {
    samples.erase(first_high + 1, samples.end());
  }
}

// The live data at five evenly spaced points of the program's progress. Each is lowered to the
// least that comes later, which ignores passing peaks.
std::array<double, 5> floors_of(Samples samples) {
  for (std::size_t i = samples.size() - 1; i > 0; --i) {
    samples[i - 1].bytes = std::min(samples[i - 1].bytes, samples[i].bytes);
  }
  std::array<double, 5> floors{};
  auto after = samples.begin() + 1;
  for (std::size_t i = 0; i < floors.size(); ++i) {
    const double at =
        std::lerp(samples.front().progress, samples.back().progress, static_cast<double>(i) / 4);
    while (after + 1 != samples.end() && after->progress < at) ++after;
    const LiveSample& before = after[-1];
    floors[i] = std::lerp(before.bytes, after->bytes,
                          share(at - before.progress, after->progress - before.progress));
  }
  return floors;
}

// A program that warms up, or fills a bounded cache, slows down and then holds steady.
bool keeps_growing(const Samples& samples, const Profile& profile, bool at_limit) {
  if (samples.size() < 4) return false;
  const std::array<double, 5> floors = floors_of(samples);
  const double growth = floors.back() - floors.front();
  if (growth <= 0.2 * floors.front() || growth < 0.05 * profile.heap_limit()) return false;
  for (std::size_t i = 1; i < floors.size(); ++i) {
    if (floors[i] - floors[i - 1] < growth / (at_limit ? 20 : 8)) return false;
  }
  return true;
}

// Full collections in a heap that is still growing come whenever the live data has grown, so they
// show growth in any program. They count only once the maximum is in sight.
Samples judged_collections(const Profile& profile) {
  Samples samples = profile.collected;
  const auto max_heap = static_cast<double>(profile.run.max_heap_bytes);
  if (profile.exhausted == Exhausted::heap || (max_heap > 0 && profile.live >= 0.6 * max_heap)) {
    return samples;
  }
  std::erase_if(samples, [&](const LiveSample& sample) {
    return sample.capacity < 0.85 * profile.peak_capacity;
  });
  return samples;
}

// A compiler or a batch job builds up its data on purpose, and keeps much of what it allocates.
// That is no excuse once the data has all but filled the heap.
bool builds_up_its_data(const Samples& samples, const Profile& profile) {
  const double growth = samples.back().bytes - samples.front().bytes;
  return growth > 0.05 * profile.allocated && samples.back().bytes < 0.85 * profile.heap_limit();
}

}  // namespace

std::optional<Symptom> leak(const Profile& profile) {
  if (profile.counts_holes()) return std::nullopt;
  const bool failed = profile.exhausted == Exhausted::heap;
  Samples samples = judged_collections(profile);
  const bool at_limit = failed || thrashing(profile);
  if (at_limit) drop_the_struggle(samples);
  const bool by_whole_heap = profile.live_is_measured && keeps_growing(samples, profile, at_limit);
  if (!by_whole_heap) {
    // A fast leak fills old before the first full collection, which then finds it all alive.
    if (!at_limit) return std::nullopt;
    samples = profile.after_every_pause();
    drop_the_struggle(samples);
    if (samples.size() < 5 || !keeps_growing(samples, profile, true)) return std::nullopt;
  }
  if (!at_limit && builds_up_its_data(samples, profile)) return std::nullopt;

  Finding finding{
      "leak", "Probable leak",
      fmt::format("Over {} collections{}, what they left grew from {} to {}, of {}{}{}.",
                  samples.size(), by_whole_heap ? " of the whole heap" : "",
                  size_text(floors_of(samples).front()), size_text(samples.back().bytes),
                  profile.run.max_heap_bytes > 0 ? "at most " : "", size_text(profile.heap_limit()),
                  failed ? ", and memory ran out" : ""),
      "A class histogram or a heap dump shows what is held. Unless the program needs it all, a "
      "larger heap only puts off the end."};
  const std::size_t step = divide_up(samples.size(), most_instants);
  for (std::size_t i = 0; i < samples.size(); i += step) {
    if (samples[i].pause) finding.pauses.push_back(*samples[i].pause);
    finding.instants_ms.push_back(samples[i].time_ms);
  }
  return Symptom{finding};
}

}  // namespace gclab::findings
