// Waiting for another worker without taking its processor.
#pragma once

#include <chrono>
#include <thread>

#include <gclab/collectors/work/virtual_cores.hpp>

namespace gclab {

inline void spin_hint() {
  constexpr double hint_ms = 30e-6;
  if (simulation::is_on()) [[unlikely]]
    return VirtualCores::current->end_turn(hint_ms);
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
  if (is_met()) return;
  if (simulation::is_on()) [[unlikely]] {
    // `is_met` may act, as a compare-and-swap does, so it is not asked again once it holds.
    bool was_met = false;
    return VirtualCores::current->wait_until([&] { return was_met = was_met || is_met(); },
                                             VirtualCores::Waiting::spinning);
  }
  constexpr int spins = 2000;
  for (int i = 0; i < spins; ++i) {
    spin_hint();
    if (is_met()) return;
  }
  while (!is_met()) std::this_thread::sleep_for(std::chrono::microseconds(20));
}

}  // namespace gclab
