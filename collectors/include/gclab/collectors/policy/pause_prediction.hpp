// How G1 predicts its pauses, and sizes young to keep them within a goal.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

// A decaying average, plus a share of its standard deviation. Few samples count as erratic. Until
// there is one, the guess stands in.
class Prediction {
 public:
  Prediction(double weight, double confidence, double guess = 0)
      : weight_(weight), confidence_(confidence), average_(guess) {}

  void sample(double value);
  std::size_t samples() const { return samples_; }
  double value() const;

 private:
  double weight_;
  double confidence_;
  double average_;
  double variance_ = 0;
  std::size_t samples_ = 0;
};

// What a young or mixed pause did.
struct PauseSample {
  std::size_t young_regions = 0;
  std::size_t old_regions = 0;
  std::size_t copied_bytes = 0;  // or kept in place
  bool has_failed = false;
  double copy_ms = 0;
  double free_ms = 0;
  double total_ms = 0;
};

// time = fixed + regions * cost of a region + bytes copied * cost of a byte
//
// The cost of a byte includes the remembered slots that lead to it. Mixed pauses have many more of
// those, so old bytes have a cost of their own.
class PauseModel {
 public:
  PauseModel(std::size_t region_bytes, unsigned threads, double confidence);

  void sample(const PauseSample& pause);

  std::size_t region_bytes() const { return region_bytes_; }
  double surviving_bytes(std::size_t young_regions) const;
  double young_ms(std::size_t young_regions) const;
  double old_region_ms(std::size_t live_bytes) const;

 private:
  std::size_t region_bytes_;
  Prediction survival_;
  Prediction fixed_ms_;
  Prediction region_ms_;
  Prediction byte_ms_;
  Prediction mixed_byte_ms_;
};

// In regions.
struct YoungLimits {
  std::size_t survivors = 0;
  std::size_t low = 1;
  std::size_t high = 1;
  std::size_t room = 0;  // free, less the reserve
  double goal_ms = 0;
  double copy_margin = 1;  // the room to keep for each byte that is predicted to survive

  std::size_t least() const { return std::max(low, survivors + 1); }  // which beats the rest
};

// The largest young, survivors included, that meets the goal and leaves room for its copies.
Decision<std::size_t> predicted_young_target(const PauseModel& model, const YoungLimits& bounds);
// The same before it is cut to `room`, which here only eden and its copies must fit.
std::size_t uncut_young_target(const PauseModel& model, const YoungLimits& bounds);

// Keeps the pauses within any interval of some length down to the goal.
class PauseBudget {
 public:
  PauseBudget(double goal_ms, double interval_ms) : goal_ms_(goal_ms), interval_ms_(interval_ms) {}

  void note(double start_ms, double end_ms);
  // How long a pause of that length must wait.
  double wait_ms(double now_ms, double pause_ms) const;

 private:
  struct Span {
    double start_ms = 0;
    double end_ms = 0;
  };

  double goal_ms_;
  double interval_ms_;
  std::array<Span, 64> latest_ = {};
  std::size_t count_ = 0;
};

}  // namespace gclab
