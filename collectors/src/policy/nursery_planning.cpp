#include <gclab/collectors/policy/nursery_planning.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using Action = NurseryPlan::Action;

constexpr double building_survival = 0.7;
constexpr std::size_t least_sample_bytes = 256 * KB;
constexpr unsigned most_empty_samples = 4;
constexpr std::size_t remembered_scavenges = 3;
constexpr std::size_t least_nursery_bytes = 128 * KB;
constexpr double empty_scavenge_ms = 0.02;
constexpr double reserve_padding = 1.15;
constexpr unsigned most_skipped_rounds = 31;

double real(std::size_t bytes) { return static_cast<double>(bytes); }

}  // namespace

// A sample that an array has ended early shows nothing. A few more are tried.
bool BuildingPhase::record_scavenge(const Survival& found) {
  const bool was_sample = state_ == State::needs_sample;
  if (was_sample && found.nursery_bytes < least_sample_bytes / 2) {
    if (++empty_samples_ >= most_empty_samples) end();
  } else if (real(found.survived_bytes) > building_survival * real(found.nursery_bytes)) {
    state_ = State::is_building;
    last_scavenge_ = found;
    built_bytes_ += found.survived_bytes;
  } else {
    end();
  }
  return was_sample;
}

void BuildingPhase::record_promotion_in_place(std::size_t bytes) {
  state_ = State::needs_sample;
  built_bytes_ += bytes;
}

void BuildingPhase::end() {
  state_ = State::is_over;
  built_bytes_ = 0;
}

// The last nursery before a full collection stays large enough to show what survives in one.
std::optional<Decision<NurseryPlan>> BuildingPhase::plan(std::size_t free_bytes) const {
  const std::size_t sample_bytes = std::max(free_bytes / 256, least_sample_bytes);
  if (state_ == State::is_over || free_bytes < 8 * sample_bytes) return std::nullopt;
  if (state_ == State::needs_sample) {
    return Decision<NurseryPlan>{
        {sample_bytes, Action::scavenge},
        "it was a sample, to see whether the program is building its data"};
  }
  const std::string reason = fmt::format(
      "the program was building its data, since {} of the last {} had survived",
      format_size(last_scavenge_.survived_bytes), format_size(last_scavenge_.nursery_bytes));
  if (free_bytes < built_bytes_ / 4)
    return Decision<NurseryPlan>{{free_bytes, Action::compact}, reason};
  const std::size_t bytes = std::max(std::min(2 * built_bytes_, free_bytes / 12), sample_bytes);
  return Decision<NurseryPlan>{{bytes, Action::promote_in_place}, reason};
}

// Neither a sample nor the first scavenge of a large nursery says what will survive in the long
// run.
void NurseryPlanner::record_scavenge(const Survival& found, bool has_failed) {
  round_.allocated_bytes += real(found.nursery_bytes);
  round_.ms += found.ms;
  round_.has_failed = has_failed;
  if (has_failed) return;
  most_survivors_ = std::max(most_survivors_, real(found.survived_bytes));
  copied_bytes_ = copied_bytes_ * 0.75 + real(found.survived_bytes);
  copying_ms_ = copying_ms_ * 0.75 + std::max(0.0, found.ms - empty_scavenge_ms);
  if (building_.record_scavenge(found)) return recent_.clear();
  if (!std::exchange(has_started_, true)) return;
  if (round_.first_scavenges.size() < remembered_scavenges) round_.first_scavenges.push_back(found);
  if (recent_.size() >= remembered_scavenges) recent_.erase(recent_.begin());
  recent_.push_back(found);
}

// A program that has built so much at once may do so again.
void NurseryPlanner::record_promotion_in_place(std::size_t bytes) {
  round_.allocated_bytes += real(bytes);
  building_.record_promotion_in_place(bytes);
  most_survivors_ = std::max(most_survivors_, real(building_.built_bytes()) / 2);
}

// The next round begins with nurseries as large as this one's first, so those predict it best.
void NurseryPlanner::record_full(const Survival& found, std::size_t live_bytes) {
  const Round ended = std::exchange(round_, {});
  building_.end();
  has_started_ = true;
  most_survivors_ = std::max(0.8 * most_survivors_, reserve_padding * real(found.survived_bytes));
  last_full_ms_ = found.ms;
  last_live_bytes_ = live_bytes;
  if (rounds_to_skip_ != 0) --rounds_to_skip_;

  const bool has_scavenged = !ended.first_scavenges.empty();
  const double ms_per_byte =
      (ended.ms + found.ms) / (ended.allocated_bytes + real(found.nursery_bytes) + 1);
  if (has_scavenged && has_paid(ended.first_scavenges[0], ms_per_byte)) {
    backoff_rounds_ = 0;
    recent_ = ended.first_scavenges;
    if (ended.has_failed) recent_.back() = found;
    return;
  }
  if (has_scavenged || ended.has_failed) {
    rounds_to_skip_ = backoff_rounds_;
    backoff_rounds_ = std::min(2 * backoff_rounds_ + 1, most_skipped_rounds);
  }
  if (found.nursery_bytes != 0) recent_ = {found};
}

bool NurseryPlanner::has_paid(const Survival& scavenge, double round_ms_per_byte) {
  const double freed_bytes = real(scavenge.nursery_bytes) - real(scavenge.survived_bytes);
  return scavenge.ms <= 1.25 * round_ms_per_byte * freed_bytes;
}

// Until it has copied enough to tell, it takes a gigabyte a second.
double NurseryPlanner::copy_ms(double bytes) const {
  constexpr double prior_bytes = 64 * KB;
  return bytes * (copying_ms_ + prior_bytes / MB) / (copied_bytes_ + prior_bytes);
}

double NurseryPlanner::full_ms(std::size_t old_bytes) const {
  return last_live_bytes_ != 0 ? last_full_ms_ : 1.5 * copy_ms(real(old_bytes));
}

// A smaller nursery has no more survivors, and a larger one has no greater share of them. To
// overflow the reserve costs as much as ten scavenges, so it also covers the largest burst of late.
std::size_t NurseryPlanner::nursery_with_reserve(std::size_t free_bytes) const {
  const double room = real(free_bytes - free_bytes / 16);
  double bytes = room - most_survivors_;
  for (const Survival& each : recent_) {
    const double reserve = reserve_padding * real(each.survived_bytes);
    bytes = std::min({bytes, room - reserve, room / (1 + reserve / real(each.nursery_bytes + 1))});
  }
  return static_cast<std::size_t>(recent_.empty() ? room / 2 : std::max(bytes, room / 2));
}

// Halfway, by ratio, between a fixed number of survivors and a fixed share.
double NurseryPlanner::expected_survivors(std::size_t nursery_bytes) const {
  double sum = 0;
  for (const Survival& each : recent_) {
    sum +=
        real(each.survived_bytes) * std::sqrt(real(nursery_bytes) / real(each.nursery_bytes + 1));
  }
  return std::min(sum / real(recent_.size()), real(nursery_bytes) - 1);
}

Decision<NurseryPlan> NurseryPlanner::plan(std::size_t old_bytes, std::size_t free_bytes) const {
  if (auto for_building = building_.plan(free_bytes)) return *std::move(for_building);
  const NurseryPlan full{free_bytes, Action::compact};
  const NurseryPlan scavenge{nursery_with_reserve(free_bytes), Action::scavenge};
  if (scavenge.bytes < least_nursery_bytes)
    return {full, fmt::format("only {} was free", format_size(free_bytes))};
  if (rounds_to_skip_ != 0) {
    return {full, fmt::format("the last scavenges did not pay, and the next is tried after {} more "
                              "full collections",
                              rounds_to_skip_)};
  }
  if (recent_.empty())
    return {scavenge, "survival was not yet known, so half of the free memory was in reserve"};

  const double survivors = expected_survivors(scavenge.bytes);
  const double marginal =
      (empty_scavenge_ms + copy_ms(survivors)) / (real(scavenge.bytes) - survivors);
  const double average =
      (round_.ms + full_ms(old_bytes)) / (round_.allocated_bytes + real(free_bytes));
  const bool pays = marginal < average;
  return {
      pays ? scavenge : full,
      fmt::format("with {} of {} expected to survive, a scavenge was to cost {:.3g} ms for each "
                  "MB freed, and ending the round with a full collection {:.3g}",
                  format_size(static_cast<std::size_t>(survivors)), format_size(scavenge.bytes),
                  marginal * MB, average * MB)};
}

Decision<std::size_t> capacity_that_pays(const HeapCost& heap) {
  constexpr double wanted_share = 0.05;
  const double live = real(heap.live_bytes);
  const double free = real(heap.capacity) - live;
  const double wanted = std::clamp(free * heap.collecting_share / wanted_share, live / 2 + 4 * MB,
                                   3 * live + 32 * MB);
  const bool is_near = wanted > free * 0.7 && wanted < free * 1.1;
  return {
      is_near ? heap.capacity : static_cast<std::size_t>(live + wanted),
      fmt::format("{} is live, and collecting took {:.1f}% of the time, against a goal of {}%",
                  format_size(heap.live_bytes), 100 * heap.collecting_share, 100 * wanted_share)};
}

}  // namespace gclab
