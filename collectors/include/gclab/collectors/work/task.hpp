// The unit of tracing work, and a worker's private stack of them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/heap/object.hpp>

namespace gclab {

// A single item, such as a slot's address or a reference, or else a Range.
using Task = std::uintptr_t;

// 2^order neighbouring slots, or stripes of the remembered set. A worker halves a range until it
// is short and pushes the other halves, so its oldest tasks, which thieves take, are the largest.
class Range {
 public:
  enum class Kind : Task { slots = 2, stripes = 3 };

  static bool is_range(Task task) { return static_cast<std::intptr_t>(task) < 0; }

  static constexpr std::size_t max_pushes = 64;  // by any one call

  // These push tasks that will be popped in rising order, and return the new top.
  static Task* push_slots(std::span<Narrow> slots, Task* top) {
    return push(Kind::slots, reinterpret_cast<Task>(slots.data()) / sizeof(Narrow), slots.size(),
                top);
  }
  static Task* push_stripes(std::size_t count, Task* top) {
    return push(Kind::stripes, 0, count, top);
  }

  explicit Range(Task task) : task_(task) {}

  Kind kind() const { return static_cast<Kind>(task_ >> 62); }
  std::size_t first() const { return task_ & (one_order - 1); }
  std::span<Narrow> slots() const {
    return {reinterpret_cast<Narrow*>(first() * sizeof(Narrow)), size()};
  }

  // Keeps the first `most` elements at most, and pushes the rest.
  Task* trim_to(std::size_t most, Task* top) {
    while (size() > most) {
      task_ -= one_order;
      *top++ = task_ + size();
    }
    return top;
  }

 private:
  static constexpr Task one_order = Task{1} << 56;

  static Task* push(Kind kind, Task first, std::size_t count, Task* top) {
    while (count != 0) {
      const auto order = static_cast<Task>(std::bit_width(count)) - 1;
      count -= std::size_t{1} << order;
      *top++ = static_cast<Task>(kind) << 62 | order * one_order | (first + count);
    }
    return top;
  }

  std::size_t size() const { return std::size_t{1} << (task_ / one_order % 64); }

  Task task_;
};

// No other thread sees it, so it needs no fence. Hot loops work on a copy of `top` in a register,
// and test it against the limit once for each task, which may then push into the headroom.
class TaskStack {
 public:
  static constexpr std::size_t headroom = 5 * 1024;

  TaskStack() = default;
  explicit TaskStack(std::span<Task> storage)
      : storage_(storage), bottom_(storage.data()), top_(bottom_) {}

  Task* bottom() const { return bottom_; }
  Task* top() const { return top_; }
  Task* limit() const { return storage_.data() + capacity(); }
  std::size_t capacity() const { return storage_.size() - headroom; }
  std::size_t size() const { return static_cast<std::size_t>(top_ - bottom_); }
  bool empty() const { return top_ == bottom_; }

  void set_top(Task* top);
  void push(Task task) { *top_++ = task; }
  void drop_oldest(std::size_t count) { bottom_ += count; }
  void slide_down();  // into the room that dropped tasks have left

  // Returns to the system the memory that it has not used since the call before.
  void shrink();

 private:
  std::span<Task> storage_;
  Task* bottom_ = nullptr;
  Task* top_ = nullptr;
  std::size_t high_water_ = 0;
  std::size_t may_be_touched_ = 0;
};

}  // namespace gclab
