// The clock of a heap's events.
#pragma once

#include <chrono>

namespace gclab {

class Clock {
 public:
  // Milliseconds since this clock was made.
  double now_ms() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - origin_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
};

// The CPU time that all threads of this process have used.
struct CpuTime {
  double user_ms = 0;
  double system_ms = 0;

  static CpuTime now();
};

// The CPU time that the calling thread has used.
double thread_cpu_ms();

}  // namespace gclab
