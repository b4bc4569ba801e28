// The order in which a worker visits its tasks, chosen batch by batch to suit the heap's shape.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <gclab/collectors/work/task.hpp>
#include <gclab/collectors/work/techniques.hpp>
#include <gclab/heap/remembered_set.hpp>

namespace gclab {

// The stack after a visit. `next` is the target of its top task if the visit pushed that and has
// it at hand, and otherwise null. That task is then visited next. In a stream, a visit may itself
// go on to some of the tasks that it pushed.
struct Visited {
  Task* top;
  Narrow next = 0;
  std::uint32_t further_tasks = 0;
};

// Whatever takes a `top` may push tasks, and returns the new top of the stack.
template <class V>
concept TaskVisitor = requires(V visitor, Task task, Range range, Narrow target, Task* top) {
  { visitor.target_of(task) } -> std::same_as<Narrow>;  // the object that the task leads to
  { visitor.visit(task, target, top) } -> std::same_as<Visited>;
  { visitor.expand(range, top) } -> std::same_as<Task*>;
};

// prefetch() returns false if the target needs no visit. It must be always_inline: GCC takes a
// function that only prefetches to have no effect, and drops the call. A visit may hold back its
// pushes until flush().
template <class V>
concept PrefetchingVisitor = TaskVisitor<V> && requires(V visitor, Narrow target, Task* top) {
  { visitor.prefetch(target) } -> std::same_as<bool>;
  { visitor.flush(top) } -> std::same_as<Task*>;
};

// A loop over an object's slots, with the counts of list and tree nodes spelt out.
template <class Visit>
[[gnu::always_inline]] inline void for_each_index(std::size_t count, Visit visit) {
  if (count == 2) {
    visit(0);
    visit(1);
  } else {
    for (std::size_t index = 0; index < count; ++index) visit(index);
  }
}

// Objects that were allocated together lie together, and plain depth-first order streams through
// them. Scattered objects each cost a cache miss, which a prefetch queue between the stack and the
// visit overlaps with the others'. The queue only slows a stream, so each batch counts how often
// one object was near the one before, and that decides how the next batch goes.
class Traversal {
 public:
  static constexpr std::size_t batch_tasks = 512;
  static constexpr std::size_t max_queue_tasks = Techniques::max_prefetch_queue_tasks;
  static constexpr std::size_t slice_slots = 512;  // of a long array, scanned at a time
  static constexpr std::size_t max_pushes_by_visit = 260;
  static constexpr std::size_t max_pushes_by_expand =
      RememberedSet::stripe_slots + Range::max_pushes;
  // Of a task and a flush() together. The queue and a whole deque must fit above the limit too.
  static constexpr std::size_t max_pushes = TaskStack::headroom - max_queue_tasks - 512;
  static_assert(max_pushes_by_expand <= max_pushes);

  explicit Traversal(const Techniques& techniques = {})
      : queue_tasks_(techniques.prefetch_queue_tasks),
        adapts_(techniques.traversal_order == TraversalOrder::adaptive),
        is_streaming_(techniques.traversal_order != TraversalOrder::prefetching) {}

  bool is_streaming() const { return is_streaming_; }

  // For a stream, which may run either way and often doubles back, defeating the hardware's guess.
  [[gnu::always_inline]] static void prefetch_around(Object* object) {
    constexpr std::size_t distance_bytes = 2 * KB;
    __builtin_prefetch(object->address() + distance_bytes);
    __builtin_prefetch(object->address() - distance_bytes);
  }

  template <TaskVisitor Visitor>
  [[gnu::always_inline]] void stream(TaskStack& stack, Visitor& visitor) {
    const Task* const limit = stack.limit();
    Task* const bottom = stack.bottom();
    Task* top = stack.top();
    Tally tally;
    while (top != bottom && tally.has_budget() && top < limit) {
      Task task = *--top;
      if (Range::is_range(task)) [[unlikely]] {
        top = expand(Range{task}, top, visitor, tally);
        continue;
      }
      for (Narrow target = visitor.target_of(task);; task = *--top) {
        --tally.budget;
        if (tally.is_jump_to(target)) [[unlikely]] {
          if (++tally.jumps == batch_tasks / tasks_per_jump && adapts_) tally.budget = 0;
        }
        const Visited visited = visitor.visit(task, target, top);
        top = visited.top;
        target = visited.next;
        tally.budget -= visited.further_tasks;
        if (target == 0 || !tally.has_budget() || top >= limit) break;
      }
    }
    stack.set_top(top);
    judge(tally, batch_tasks);
  }

  template <PrefetchingVisitor Visitor>
  [[gnu::always_inline]] void prefetch(TaskStack& stack, Visitor& visitor) {
    const Task* const limit = stack.limit();
    Task* const bottom = stack.bottom();
    Task* top = stack.top();
    const std::size_t queue_tasks = queue_tasks_;
    Tally tally;
    Queue queue;
    std::size_t entered = 0;
    std::size_t left = 0;
    while (tally.has_budget() && top < limit) {
      if (top != bottom) [[likely]] {
        const Task task = *--top;
        if (Range::is_range(task)) [[unlikely]] {
          top = expand(Range{task}, top, visitor, tally);
          continue;
        }
        const Narrow target = visitor.target_of(task);
        const bool enters = visitor.prefetch(target);
        queue.put(entered, task, target);
        entered += enters;
        tally.budget -= !enters;
        if (entered - left < queue_tasks) continue;
      } else if (entered == left) {
        if ((top = visitor.flush(top)) == bottom) break;
        continue;
      }
      auto [task, target] = queue.at(left++);
      for (;; task = *--top) {
        --tally.budget;
        const Visited visited = visitor.visit(task, target, top);
        top = visited.top;
        target = visited.next;
        if (target == 0 || !tally.has_budget() || top >= limit) break;
      }
    }
    // Counting the jumps of the last few spares the loop a twentieth of its instructions.
    const std::size_t counted = std::min(entered, max_queue_tasks - 1);
    for (std::size_t index = entered - counted; index != entered; ++index)
      tally.jumps += tally.is_jump_to(queue.at(index).second);
    top = visitor.flush(top);
    while (entered != left) *top++ = queue.at(--entered).first;
    stack.set_top(top);
    judge(tally, counted);
  }

 private:
  static constexpr std::ptrdiff_t expand_cost = max_pushes_by_expand / max_pushes_by_visit + 1;
  static constexpr std::size_t tasks_per_jump = 8;  // at least, in a stream

  struct Tally {
    static constexpr Narrow page_words = 4 * KB / word_bytes;

    std::ptrdiff_t budget = batch_tasks;
    std::size_t jumps = 0;
    Narrow previous = 0;

    bool has_budget() const { return budget > 0; }
    bool is_jump_to(Narrow target) {
      return (target ^ std::exchange(previous, target)) >= page_words;
    }
  };

  // The last `max_queue_tasks` that were put. The loop keeps the indices, in registers.
  class Queue {
   public:
    void put(std::size_t index, Task task, Narrow target) {
      tasks_[index % max_queue_tasks] = task;
      targets_[index % max_queue_tasks] = target;
    }
    std::pair<Task, Narrow> at(std::size_t index) const {
      return {tasks_[index % max_queue_tasks], targets_[index % max_queue_tasks]};
    }

   private:
    std::array<Task, max_queue_tasks> tasks_;
    std::array<Narrow, max_queue_tasks> targets_;
  };

  template <class Visitor>
  [[gnu::always_inline]] static Task* expand(Range range, Task* top, Visitor& visitor,
                                             Tally& tally) {
    tally.budget -= expand_cost;
    return visitor.expand(range, top);
  }

  void judge(const Tally& tally, std::size_t counted) {
    if (adapts_ && !tally.has_budget()) is_streaming_ = tally.jumps * tasks_per_jump < counted;
  }

  std::size_t queue_tasks_;
  bool adapts_;
  bool is_streaming_;
};

}  // namespace gclab
