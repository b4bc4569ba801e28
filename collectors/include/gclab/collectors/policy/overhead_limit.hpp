// Gives up on a program that does little but collect a heap that stays full.
#pragma once

#include <cstddef>

#include <gclab/collectors/policy/decision.hpp>

namespace gclab {

// After a full collection that the program did not ask for.
struct Overhead {
  double cost = 0;  // the share of time spent collecting
  std::size_t eden_used = 0;
  std::size_t eden_max = 0;
  std::size_t old_used = 0;
  std::size_t old_max = 0;
};

class OverheadLimit {
 public:
  // A strike is a cost over `time_percent`, with under `free_percent` free in both eden and old.
  OverheadLimit(bool enabled, unsigned time_percent, unsigned free_percent)
      : enabled_(enabled), time_percent_(time_percent), free_percent_(free_percent) {}

  // Whether this is the fifth strike in a row, which fails the allocation and restarts the count.
  Decision<bool> exceeded(const Overhead& overhead);

  // Whether the next strike would be the last, so that soft references must go first.
  bool is_near() const { return strikes_ == fatal_strikes - 1; }

  void record_successful_scavenge() { strikes_ = 0; }

 private:
  static constexpr unsigned fatal_strikes = 5;
  bool enabled_;
  unsigned time_percent_;
  unsigned free_percent_;
  unsigned strikes_ = 0;
};

}  // namespace gclab
