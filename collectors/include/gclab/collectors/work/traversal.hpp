// The order in which a worker visits its tasks, chosen batch by batch to suit the heap's shape.
#pragma once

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
// it at hand, and otherwise null. In a stream, a visit may go on to some of the tasks that it
// pushed.
struct Visited {
  Task* top;
  Narrow next = 0;
  std::uint32_t further_tasks = 0;
};

// Each of visit() and expand() may push tasks, and returns the new top of the stack. prefetch()
// must be always_inline: GCC takes a function that only prefetches to have no effect, and drops the
// call.
template <class V>
concept TaskVisitor = requires(V visitor, Task task, Range range, Narrow target, Task* top) {
  { visitor.target_of(task) } -> std::same_as<Narrow>;  // the object that the task leads to
  visitor.prefetch(target);
  { visitor.visit(task, target, top) } -> std::same_as<Visited>;
  { visitor.expand(range, top) } -> std::same_as<Task*>;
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
// them. Scattered objects each cost a cache miss, which a prefetch ring between the stack and the
// visit overlaps with the others'. The ring only slows a stream, so each batch counts how often
// one object was near the one before, and that decides how the next batch goes.
class Traversal {
 public:
  static constexpr std::size_t batch_tasks = 512;
  static constexpr std::size_t slice_slots = 512;  // of a long array, scanned at a time
  static constexpr std::size_t max_pushes_by_visit = 260;
  static constexpr std::size_t max_pushes_by_expand =
      RememberedSet::stripe_slots + Range::max_pushes;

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
        if (tally.count(target)) [[unlikely]] {
          if (++tally.jumps == max_jumps && adapts_) tally.budget = 0;
        }
        const Visited visited = visitor.visit(task, target, top);
        top = visited.top;
        target = visited.next;
        tally.budget -= visited.further_tasks;
        if (target == 0 || !tally.has_budget() || top >= limit) break;
      }
    }
    stack.set_top(top);
    judge(tally);
  }

  template <TaskVisitor Visitor>
  [[gnu::always_inline]] void prefetch(TaskStack& stack, Visitor& visitor) {
    const Task* const limit = stack.limit();
    Task* const bottom = stack.bottom();
    Task* top = stack.top();
    Tally tally;
    std::array<Task, ring_size> ring;
    std::size_t entered = 0;
    std::size_t left = 0;
    while (tally.has_budget() && top < limit) {
      if (top != bottom) {
        const Task task = *--top;
        if (Range::is_range(task)) [[unlikely]] {
          top = expand(Range{task}, top, visitor, tally);
          continue;
        }
        visitor.prefetch(visitor.target_of(task));
        ring[entered++ % ring_size] = task;
        if (entered - left < queue_tasks_) continue;
      } else if (entered == left) {
        break;
      }
      const Task task = ring[left++ % ring_size];
      const Narrow target = visitor.target_of(task);
      tally.jumps += tally.count(target);
      top = visitor.visit(task, target, top).top;
    }
    while (entered != left) *top++ = ring[--entered % ring_size];
    stack.set_top(top);
    judge(tally);
  }

 private:
  static constexpr std::size_t ring_size = Techniques::max_prefetch_queue_tasks;
  static constexpr std::size_t expand_cost = max_pushes_by_expand / max_pushes_by_visit + 1;
  static_assert(max_pushes_by_expand + ring_size + 512 <= TaskStack::headroom,
                "a task's pushes, the ring and a whole deque fit above the limit");

  static constexpr std::size_t max_jumps = batch_tasks / 8;  // in a stream

  struct Tally {
    static constexpr Narrow page_words = 4 * KB / word_bytes;

    std::ptrdiff_t budget = batch_tasks;
    std::size_t jumps = 0;
    Narrow previous = 0;

    bool has_budget() const { return budget > 0; }
    // Returns whether the visit is a jump to another page.
    bool count(Narrow target) {
      --budget;
      return (target ^ std::exchange(previous, target)) >= page_words;
    }
  };

  template <class Visitor>
  [[gnu::always_inline]] static Task* expand(Range range, Task* top, Visitor& visitor,
                                             Tally& tally) {
    tally.budget -= static_cast<std::ptrdiff_t>(expand_cost);
    return visitor.expand(range, top);
  }

  void judge(const Tally& tally) {
    if (adapts_ && !tally.has_budget()) is_streaming_ = tally.jumps < max_jumps;
  }

  std::size_t queue_tasks_;
  bool adapts_;
  bool is_streaming_;
};

}  // namespace gclab
