// Work stealing: spreads one trace over however many of a gang's workers turn up.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include <gclab/collectors/work/deque.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/collectors/work/task.hpp>
#include <gclab/collectors/work/terminator.hpp>

namespace gclab {

// Each worker takes tasks from its private stack, a batch at a time. Between batches, if another
// worker could be working and is not, it moves its older tasks to its deque and calls for help.
class WorkPool {
 public:
  // Works on the stack for some microseconds. While `is_alone`, no other worker touches the heap.
  using Batch = std::function<void(unsigned worker, TaskStack& stack, bool is_alone)>;

  explicit WorkPool(Gang& gang) : gang_(gang), workers_(gang.size()) {}

  Gang& gang() const { return gang_; }

  // Where the first tasks go.
  TaskStack& leader_stack() { return workers_[0].stack; }

  // Returns when no task is left.
  void drain(const Batch& batch);

  std::size_t touched_bytes() const;

 private:
  static constexpr std::size_t deque_capacity = 512;

  struct Worker {
    TaskStack stack;
    Task oldest = 0;  // of the stack, after the previous batch
    Deque<deque_capacity> deque;
  };

  void work(unsigned index, const Batch& batch);
  void work_off_own_tasks(unsigned index, const Batch& batch);
  void share(Worker& worker);
  bool find_work(unsigned index);
  bool try_steal(unsigned thief);
  void deactivate();
  void sleep_until_needed();
  void wake_leader();

  Gang& gang_;
  std::vector<Worker> workers_;
  double share_from_ms_ = 0;
  Terminator<> terminator_;
  alignas(cache_line_bytes) std::atomic<bool> leader_sleeps_ = false;
  std::mutex sleep_mutex_;
  std::condition_variable needed_;
};

}  // namespace gclab
