// The order in which a worker visits its tasks, chosen batch by batch to suit the heap's shape.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include <gclab/collectors/work/task.hpp>
#include <gclab/heap/remembered_set.hpp>

namespace gclab {

// Each of visit() and expand() may push tasks, and returns the new top of the stack. prefetch()
// must be always_inline: GCC takes a function that only prefetches to have no effect, and drops the
// call.
template <class V>
concept TaskVisitor = requires(V visitor, Task task, Range range, Narrow target, Task* top) {
  { visitor.target_of(task) } -> std::same_as<Narrow>;  // the object that the task leads to
  visitor.prefetch(target);
  { visitor.visit(task, target, top) } -> std::same_as<Task*>;
  { visitor.expand(range, top) } -> std::same_as<Task*>;
};

// Objects that were allocated together lie together, and plain depth-first order streams through
// them. Scattered objects each cost a cache miss, which a prefetch ring between the stack and the
// visit overlaps with the others'. The ring only slows a stream, so each batch counts how often
// one object was near the one before, and that decides how the next batch goes.
class Traversal {
 public:
  static constexpr std::size_t batch_tasks = 512;
  static constexpr std::size_t slice_slots = 512;  // of a long array, scanned at a time
  static constexpr std::size_t max_pushes_by_visit = 256;
  static constexpr std::size_t max_pushes_by_expand =
      RememberedSet::stripe_slots + Range::max_pushes;

  bool is_streaming() const { return is_streaming_; }

  template <TaskVisitor Visitor>
  [[gnu::always_inline]] void stream(TaskStack& stack, Visitor& visitor) {
    stack.reserve(max_pushes_by_batch);
    Task* const bottom = stack.bottom();
    Task* top = stack.top();
    Tally tally;
    while (top != bottom && tally.has_budget()) {
      const Task task = *--top;
      if (Range::is_range(task)) [[unlikely]] {
        top = expand(Range{task}, top, visitor, tally);
        continue;
      }
      const Narrow target = visitor.target_of(task);
      tally.count(target);
      top = visitor.visit(task, target, top);
    }
    stack.set_top(top);
    judge(tally);
  }

  template <TaskVisitor Visitor>
  [[gnu::always_inline]] void prefetch(TaskStack& stack, Visitor& visitor) {
    stack.reserve(max_pushes_by_batch);
    Task* const bottom = stack.bottom();
    Task* top = stack.top();
    Tally tally;
    std::array<Task, ring_size> ring;
    std::size_t entered = 0;
    std::size_t left = 0;
    while (tally.has_budget()) {
      if (top != bottom) {
        const Task task = *--top;
        if (Range::is_range(task)) [[unlikely]] {
          top = expand(Range{task}, top, visitor, tally);
          continue;
        }
        visitor.prefetch(visitor.target_of(task));
        ring[entered++ % ring_size] = task;
        if (entered - left < ring_size) continue;
      } else if (entered == left) {
        break;
      }
      const Task task = ring[left++ % ring_size];
      const Narrow target = visitor.target_of(task);
      tally.count(target);
      top = visitor.visit(task, target, top);
    }
    while (entered != left) *top++ = ring[--entered % ring_size];
    stack.set_top(top);
    judge(tally);
  }

 private:
  static constexpr std::size_t ring_size = 32;
  static constexpr std::size_t expand_cost = max_pushes_by_expand / max_pushes_by_visit + 1;
  static constexpr std::size_t max_pushes_by_batch =
      (batch_tasks + expand_cost + 1) * max_pushes_by_visit;

  struct Tally {
    static constexpr Narrow near_words = 256;

    std::ptrdiff_t budget = batch_tasks;
    std::size_t far = 0;
    Narrow previous = 0;

    bool has_budget() const { return budget > 0; }
    void count(Narrow target) {
      --budget;
      far += target - previous + near_words > 2 * near_words;
      previous = target;
    }
  };

  template <class Visitor>
  [[gnu::always_inline]] static Task* expand(Range range, Task* top, Visitor& visitor,
                                             Tally& tally) {
    tally.budget -= static_cast<std::ptrdiff_t>(expand_cost);
    return visitor.expand(range, top);
  }

  void judge(const Tally& tally) {
    if (!tally.has_budget()) is_streaming_ = tally.far < batch_tasks / 8;
  }

  bool is_streaming_ = true;
};

}  // namespace gclab
