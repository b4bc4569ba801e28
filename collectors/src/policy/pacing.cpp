#include <gclab/collectors/policy/pacing.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

// About the least that one thread copies, when all objects are small and scattered.
constexpr double slowest_bytes_per_ms = 512 * KB;

}  // namespace

NurseryForGoal::NurseryForGoal(double goal_ms)
    : goal_ms_(goal_ms), bytes_(std::max<double>(goal_ms * slowest_bytes_per_ms, least_bytes)) {}

std::size_t NurseryForGoal::most_bytes() const {
  return std::max(static_cast<std::size_t>(16 * goal_ms_ * slowest_bytes_per_ms), least_bytes);
}

// A scavenge of a nursery that was mostly empty shows only the fixed costs.
void NurseryForGoal::record(const Survival& found, std::size_t room_bytes) {
  const double most =
      std::max<double>(static_cast<double>(std::min(most_bytes(), room_bytes)), least_bytes);
  bytes_ = std::min(bytes_, most);
  const double sample = found.ms / std::max(static_cast<double>(found.nursery_bytes), bytes_ / 2);
  recent_ms_per_byte_ = std::max(sample, 0.7 * recent_ms_per_byte_);
  double& lasting = lasting_ms_per_byte_;
  lasting = std::clamp(sample, 0.97 * lasting, lasting != 0 ? 2 * lasting : sample);
  const double fitting = goal_ms_ / 2 / std::max({recent_ms_per_byte_, lasting, 1e-12});
  bytes_ = std::clamp<double>(std::min(fitting, 1.25 * bytes_), least_bytes, most);
}

void Pacer::record_growth(std::size_t bytes, double now_ms) {
  constexpr double memory_ms = 50;
  const double elapsed_ms = now_ms - std::exchange(last_growth_ms_, now_ms);
  const double kept = std::exp(-elapsed_ms / memory_ms);
  grown_bytes_ = grown_bytes_ * kept + static_cast<double>(bytes);
  growing_ms_ = growing_ms_ * kept + elapsed_ms;
}

double Pacer::cycle_ms(std::size_t old_bytes) const {
  return ms_per_byte_ * static_cast<double>(old_bytes);
}

std::size_t Pacer::runway_bytes(std::size_t old_bytes) const {
  return static_cast<std::size_t>(grown_bytes_ / (growing_ms_ + 1) * cycle_ms(old_bytes));
}

std::size_t Pacer::start_room_bytes(std::size_t old_bytes, std::size_t old_capacity) const {
  return std::min(std::max(3 * runway_bytes(old_bytes), old_capacity / 8), room_at_end_ / 8 * 7);
}

std::string Pacer::explain(std::size_t old_bytes, std::size_t room_bytes,
                           std::size_t start_bytes) const {
  return fmt::format(
      "old has room for {}, which is under {}, and the program is expected to use {} during a "
      "cycle of {:.3g} ms",
      format_compared(room_bytes, start_bytes), format_compared(start_bytes, room_bytes),
      format_size(runway_bytes(old_bytes)), cycle_ms(old_bytes));
}

Decision<std::size_t> Pacer::capacity_for(std::size_t live_bytes) const {
  const std::size_t runway = runway_bytes(live_bytes);
  return {live_bytes + std::clamp(10 * runway, live_bytes / 2 + 4 * MB, 2 * live_bytes + 16 * MB),
          fmt::format("{} is live, and the program uses {} during a cycle", format_size(live_bytes),
                      format_size(runway))};
}

void Pacer::begin_cycle(std::size_t old_bytes, std::size_t room_bytes) {
  old_at_start_ = old_bytes;
  room_at_start_ = room_bytes;
}

// A cycle may take longer than expected, so the share that is left never reaches 0.
std::size_t Pacer::least_room_bytes(double worked_ms) const {
  const double expected_ms = cycle_ms(old_at_start_) + 0.01;
  const double left =
      std::max(1 - worked_ms / expected_ms, expected_ms / (expected_ms + worked_ms) / 4);
  return static_cast<std::size_t>(static_cast<double>(room_at_start_) / 2 * left);
}

void Pacer::end_cycle(double worked_ms, std::size_t room_bytes) {
  room_at_end_ = room_bytes;
  const double sample = worked_ms / static_cast<double>(old_at_start_ + MB);
  ms_per_byte_ = std::max(sample, (ms_per_byte_ + sample) / 2);
}

}  // namespace gclab
