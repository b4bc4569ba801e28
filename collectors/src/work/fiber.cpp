#include "work/fiber.hpp"

#include <utility>

#include <gclab/heap/units.hpp>

// The sanitizers must be told when a thread changes stacks. Each function is null unless its
// sanitizer is in the program.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom,
                                                   std::size_t* old_bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t bytes);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace gclab {
namespace {

constexpr std::size_t fiber_stack_bytes = 4 * MB;  // as oneTBB's threads have

thread_local Fiber* arriving_fiber = nullptr;  // makecontext() cannot pass a pointer

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::move(body)),
      memory_(std::in_place, fiber_stack_bytes, PageOptions{.huge_pages = false}),
      stack_bottom_(memory_->data()),
      stack_bytes_(fiber_stack_bytes) {
  // Stacks that all began at one offset in a page would compete for the same sets of the cache.
  static thread_local std::size_t made = 0;
  const std::size_t stagger_bytes = ++made * 17 % 1024 * cache_line_bytes;
  getcontext(&context_);
  context_.uc_stack = {memory_->data(), 0, fiber_stack_bytes - stagger_bytes};
  makecontext(&context_, &start, 0);
  context_.uc_stack = {};  // or AddressSanitizer would clear the stack's shadow at every switch
  if (__tsan_create_fiber != nullptr) tsan_fiber_ = __tsan_create_fiber(0);
}

Fiber::~Fiber() {
  if (!memory_) return;
  if (__tsan_destroy_fiber != nullptr) __tsan_destroy_fiber(tsan_fiber_);
  if (__asan_unpoison_memory_region != nullptr)
    __asan_unpoison_memory_region(stack_bottom_, stack_bytes_);
}

void Fiber::switch_to(Fiber& next) {
  arriving_fiber = &next;
  next.previous_ = this;
  void* fake_stack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_bytes_);
  if (__tsan_switch_to_fiber != nullptr) {
    tsan_fiber_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(next.tsan_fiber_, 0);
  }
  swapcontext(&context_, &next.context_);
  arrive(fake_stack);
}

void Fiber::start() {
  Fiber& self = *arriving_fiber;
  self.arrive(nullptr);
  self.body_();
}

void Fiber::arrive(void* fake_stack) {
  if (__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(fake_stack, &previous_->stack_bottom_, &previous_->stack_bytes_);
}

}  // namespace gclab
