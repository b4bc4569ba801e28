#include <gclab/collectors/policy/pause_prediction.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr double cost_weight = 0.3;
constexpr double unmeasured_survival = 0.4;

// The time to copy less than this says little about the cost of a byte.
constexpr double least_measured_bytes = 256 * KB;

// HotSpot's guesses, for 1 to 8 threads.
double guess_for(unsigned threads, const std::array<double, 8>& guesses) {
  return guesses[std::clamp<std::size_t>(threads, 1, guesses.size()) - 1];
}

}  // namespace

void Prediction::sample(double value) {
  if (++samples_ == 1) average_ = value;
  const double step = value - average_;
  average_ += weight_ * step;
  variance_ = (1 - weight_) * (variance_ + weight_ * step * step);
}

double Prediction::value() const {
  const double doubt = average_ * (5 - static_cast<double>(std::max<std::size_t>(samples_, 1))) / 2;
  return average_ + confidence_ * std::max(std::sqrt(variance_), doubt);
}

PauseModel::PauseModel(std::size_t region_bytes, unsigned threads, double confidence)
    : region_bytes_(region_bytes),
      survival_(cost_weight, confidence),
      fixed_ms_(cost_weight, confidence, 5),
      region_ms_(cost_weight, confidence,
                 guess_for(threads, {0.3, 0.2, 0.2, 0.15, 0.15, 0.12, 0.12, 0.1})),
      byte_ms_(cost_weight, confidence, guess_for(threads, {60, 30, 30, 15, 15, 10, 10, 9}) / 1e6),
      mixed_byte_ms_(cost_weight, confidence) {}

void PauseModel::sample(const PauseSample& pause) {
  const auto copied = static_cast<double>(pause.copied_bytes);
  if (pause.old_regions == 0 && pause.young_regions != 0)
    survival_.sample(copied / static_cast<double>(pause.young_regions * region_bytes_));
  const std::size_t regions = pause.young_regions + pause.old_regions;
  if (pause.has_failed || regions == 0) return;
  fixed_ms_.sample(std::max(0.0, pause.total_ms - pause.copy_ms - pause.free_ms));
  region_ms_.sample(pause.free_ms / static_cast<double>(regions));
  (pause.old_regions == 0 ? byte_ms_ : mixed_byte_ms_)
      .sample(pause.copy_ms / std::max(copied, least_measured_bytes));
}

// Counting one region more gives JDK 17's first targets.
double PauseModel::surviving_bytes(std::size_t young_regions) const {
  if (survival_.samples() == 0)
    return unmeasured_survival * static_cast<double>((young_regions + 1) * region_bytes_);
  return std::min(survival_.value(), 1.0) * static_cast<double>(young_regions * region_bytes_);
}

double PauseModel::young_ms(std::size_t young_regions) const {
  return fixed_ms_.value() + static_cast<double>(young_regions) * region_ms_.value() +
         std::max(surviving_bytes(young_regions), least_measured_bytes) * byte_ms_.value();
}

double PauseModel::old_region_ms(std::size_t live_bytes) const {
  const Prediction& cost = mixed_byte_ms_.samples() != 0 ? mixed_byte_ms_ : byte_ms_;
  return region_ms_.value() + static_cast<double>(live_bytes) * cost.value();
}

std::size_t uncut_young_target(const PauseModel& model, const YoungLimits& bounds) {
  const auto leaves_room = [&](std::size_t young) {
    const std::size_t eden = young - bounds.survivors;
    return eden <= bounds.room &&
           bounds.copy_margin * model.surviving_bytes(eden) <=
               static_cast<double>((bounds.room - eden) * model.region_bytes());
  };
  std::size_t target = bounds.least();
  for (std::size_t stride = bounds.high; stride != 0;) {
    const std::size_t larger = target + stride;
    if (larger <= bounds.high && model.young_ms(larger) <= bounds.goal_ms && leaves_room(larger)) {
      target = larger;
    } else {
      stride /= 2;
    }
  }
  return target;
}

Decision<std::size_t> predicted_young_target(const PauseModel& model, const YoungLimits& bounds) {
  const auto meets_goal = [&](std::size_t young) {
    return model.young_ms(young) <= bounds.goal_ms;
  };
  const std::size_t target =
      std::max(std::min(uncut_young_target(model, bounds), bounds.room), bounds.least());
  const std::string outlook =
      fmt::format("{} is predicted to survive, and to take {:.2f} ms of the {:g} ms goal",
                  format_size(static_cast<std::size_t>(model.surviving_bytes(target))),
                  model.young_ms(target), bounds.goal_ms);
  if (!meets_goal(target)) return {target, "that is its least size, though " + outlook};
  if (target >= bounds.high) return {target, "that is its greatest size, and " + outlook};
  if (!meets_goal(target + 1)) return {target, "more would take too long, since " + outlook};
  return {target, fmt::format("more would leave copies too little of the {} regions that are free "
                              "outside the reserve, since {}",
                              bounds.room, outlook)};
}

void PauseBudget::note(double start_ms, double end_ms) {
  latest_[count_++ % latest_.size()] = {start_ms, end_ms};
}

// The interval that ends with the new pause must begin late enough to hold only what is left of
// the goal.
double PauseBudget::wait_ms(double now_ms, double pause_ms) const {
  pause_ms = std::min(pause_ms, goal_ms_);
  double left_ms = goal_ms_ - pause_ms;
  for (std::size_t age = 1; age <= std::min(count_, latest_.size()); ++age) {
    const Span& earlier = latest_[(count_ - age) % latest_.size()];
    const double length_ms = earlier.end_ms - earlier.start_ms;
    if (length_ms > left_ms)
      return std::max(0.0, earlier.end_ms - left_ms + interval_ms_ - pause_ms - now_ms);
    left_ms -= length_ms;
  }
  return 0;
}

}  // namespace gclab
