// Waiting for another worker without taking its processor.
#pragma once

#include <chrono>
#include <thread>

namespace gclab {

inline void spin_hint() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// For waits that are short unless the other thread has been descheduled. It sleeps then, rather
// than yield: only an idle core takes over a thread that is queued on a busy one.
template <class Condition>
void wait_until(Condition is_met) {
  constexpr int spins = 2000;
  for (int i = 0; i < spins; ++i) {
    if (is_met()) return;
    spin_hint();
  }
  while (!is_met()) std::this_thread::sleep_for(std::chrono::microseconds(20));
}

}  // namespace gclab
