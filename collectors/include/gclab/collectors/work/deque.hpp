// The work-stealing deque of Chase and Lev, at a fixed capacity: what does not fit stays on its
// owner's private stack.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <gclab/collectors/work/task.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

// The owner pushes and pops at the bottom; thieves steal the oldest task, at the top. Indices are
// signed and never wrap, so there is no ABA problem.
//
// The indices are sequentially consistent. A pop stores the bottom and then loads the top, and a
// steal does the reverse; with anything weaker both could take the last task. A push's store also
// releases the tasks, and all that they point to. `Atomic` is a parameter for the model checker.
template <std::size_t Capacity, template <class> class Atomic = std::atomic>
class Deque {
 public:
  // To anyone but the owner, only an estimate.
  std::size_t size() const {
    const std::int64_t top = top_.load();
    const std::int64_t bottom = bottom_.load();
    return bottom > top ? static_cast<std::size_t>(bottom - top) : 0;
  }

  // At most Capacity - size() tasks, oldest first.
  void push(std::span<const Task> tasks) {
    std::int64_t bottom = bottom_.load(std::memory_order_relaxed);  // only the owner writes it
    for (const Task task : tasks) cell(bottom++).store(task, std::memory_order_relaxed);
    bottom_.store(bottom);
  }

  std::optional<Task> pop() {
    const std::int64_t last = bottom_.load(std::memory_order_relaxed) - 1;
    bottom_.store(last);
    std::int64_t top = top_.load();
    const Task task = cell(last).load(std::memory_order_relaxed);
    if (top < last) return task;
    const bool won = top == last && top_.compare_exchange_strong(top, top + 1);
    bottom_.store(last + 1);
    return won ? std::optional(task) : std::nullopt;
  }

  // Fails if the deque is empty, or if a rival took the task first.
  std::optional<Task> steal() {
    std::int64_t top = top_.load();
    if (top >= bottom_.load()) return std::nullopt;
    // The cell may be overwritten under this load, but only after the top has moved on.
    const Task task = cell(top).load(std::memory_order_relaxed);
    return top_.compare_exchange_strong(top, top + 1) ? std::optional(task) : std::nullopt;
  }

 private:
  Atomic<Task>& cell(std::int64_t index) {
    return cells_[static_cast<std::size_t>(index) % Capacity];
  }

  alignas(cache_line_bytes) Atomic<std::int64_t> top_{0};
  Atomic<std::int64_t> bottom_{0};
  alignas(cache_line_bytes) std::array<Atomic<Task>, Capacity> cells_{};
};

}  // namespace gclab
