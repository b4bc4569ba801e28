// A stack of its own, which runs on the thread that switches to it.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <functional>
#include <optional>

#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// Threads that hand over a baton would do too, but each switch would then wait for the system's
// scheduler, for milliseconds on a busy machine.
class Fiber {
 public:
  Fiber() = default;  // stands for the thread that switches from it
  // `body` must neither return nor throw. It is not unwound when the fiber is destroyed.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // From this fiber, which is running. Returns when another switches back.
  void switch_to(Fiber& next);

 private:
  static void start();
  void arrive(void* fake_stack);

  std::function<void()> body_;
  std::optional<SideTable<std::byte>> memory_;
  ucontext_t context_{};
  // For the sanitizers.
  Fiber* previous_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* tsan_fiber_ = nullptr;
};

}  // namespace gclab
