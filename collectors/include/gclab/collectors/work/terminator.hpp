// Knowing when a trace is over, and when one worker has all of it.
#pragma once

#include <atomic>

#include <gclab/heap/units.hpp>

namespace gclab {

// Counts active workers, not workers: it is right however many turn up, and whenever.
//
// Invariant: an inactive worker has no task, on its stack or in its deque. A thief becomes active
// before it steals. So at zero no task is left, and none can appear.
//
// Every operation is sequentially consistent, like the deque's, because the arguments here and in
// is_alone() need one order over both. `Atomic` is a parameter for the model checker.
template <template <class> class Atomic = std::atomic>
class alignas(cache_line_bytes) Terminator {
 public:
  void begin() { active_.store(1); }  // the leader, which has all the first tasks

  unsigned active() const { return active_.load(); }
  bool is_over() const { return active() == 0; }

  // Fails once the trace is over.
  bool try_activate() {
    for (unsigned seen = active(); seen != 0;) {
      if (active_.compare_exchange_strong(seen, seen + 1)) return true;
    }
    return false;
  }
  // Returns whether that ended the trace.
  bool deactivate() { return active_.fetch_sub(1) == 1; }

  // Whether the calling, active worker has all the work until it next pushes to its deque, and so
  // needs no atomics. The deque is read first: a thief that emptied it was counted by then, and is
  // still counted unless it has finished. A thief counted later finds every deque empty.
  template <class OwnDeque>
  bool is_alone(const OwnDeque& deque) const {
    return deque.size() == 0 && active() == 1;
  }

 private:
  Atomic<unsigned> active_{0};
};

}  // namespace gclab
