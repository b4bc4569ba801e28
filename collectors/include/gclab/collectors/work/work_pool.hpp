// Work stealing: spreads one trace over however many of a gang's workers turn up.
//
// 1. Each worker takes tasks from its private stack, a batch at a time.
// 2. Between batches, if another worker could be working and is not, it moves its older tasks to
//    its deque and calls for help.
// 3. If its stack is full, it spills the older half into the overflow set, a bit for each task.
// 4. When its stack is empty it turns to its deque, then to the overflow set, and only then
//    becomes inactive and tries to steal.
//
// Whoever spills a task is active, and looks at the overflow set before it becomes inactive. So no
// task is left when the Terminator counts no active worker. All memory is reserved beforehand: no
// graph makes a trace ask for more.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <limits>
#include <mutex>
#include <random>
#include <vector>

#include <gclab/collectors/work/deque.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/collectors/work/sparse_bit_set.hpp>
#include <gclab/collectors/work/task.hpp>
#include <gclab/collectors/work/techniques.hpp>
#include <gclab/collectors/work/terminator.hpp>

namespace gclab {

// What a trace does with its tasks.
class Tracer {
 public:
  // Works on the stack for some microseconds, and begins no task while its top is past its limit.
  // While `is_alone`, no other worker touches the heap.
  virtual void run_batch(unsigned worker, TaskStack& stack, bool is_alone) = 0;

  // Inserts numbers that stand for the task: at most two for each word of the heap. It may return
  // false, and have the task stay, for a thousand or so of a stack's tasks.
  virtual bool spill(Task task, SparseBitSet::Inserter& overflow) = 0;
  virtual Task restore(std::size_t number) const = 0;

 protected:
  ~Tracer() = default;
};

class WorkPool {
 public:
  // For a trace that runs beside the program.
  struct Limits {
    unsigned workers = std::numeric_limits<unsigned>::max();
    std::function<bool()> should_yield = {};  // each worker asks after each batch
  };

  // The stacks together take at most 1/64 of the heap, or 32 KB each if that is more.
  WorkPool(Gang& gang, const Reservation& heap, const Techniques& techniques = {});

  Gang& gang() const { return gang_; }
  const Techniques& techniques() const { return techniques_; }  // for its tracers too

  // Where the first tasks go. It has room for TaskStack::headroom of them.
  TaskStack& leader_stack() { return workers_[0].stack; }
  // Any thread may add work here at any time. A drain may miss what comes while it runs.
  SparseBitSet& overflow() { return overflow_; }

  // Returns true when no task is left. Returns false if it has yielded; the next drain goes on.
  bool drain(Tracer& tracer, const Limits& limits);
  void drain(Tracer& tracer) { drain(tracer, {}); }
  void drop_tasks();

  std::size_t peak_bytes() const;

 private:
  static constexpr std::size_t deque_capacity = 512;

  struct Worker {
    TaskStack stack;
    Task oldest = 0;              // of the stack, after the previous batch
    std::minstd_rand random;      // for its choice of victims
    bool last_was_brief = false;  // the tasks that it last took lasted only a batch
    alignas(cache_line_bytes) std::atomic<bool> has_thief = false;
    Deque<deque_capacity> deque;
  };

  bool gather_leftovers();
  void work(unsigned index);
  bool work_off_own_tasks(unsigned index);
  void make_room(TaskStack& stack);
  static void take_back(Worker& worker, std::size_t count);
  void refill(TaskStack& stack);
  void share(Worker& worker, std::size_t missing_workers);
  bool find_work(unsigned index);
  bool steal_patiently(unsigned thief);
  bool try_steal(unsigned thief);
  std::size_t first_victim(unsigned thief);
  bool steal_from(Worker& victim, Worker& thief);
  void deactivate();
  void sleep_until_needed();
  void wake_leader();
  void shrink_now_and_then();

  Gang& gang_;
  const Techniques techniques_;
  std::vector<Worker> workers_;
  SideTable<Task> stacks_;
  SparseBitSet overflow_;
  std::size_t traces_ = 0;
  std::size_t peak_stack_bytes_ = 0;
  // Of the drain under way.
  Tracer* tracer_ = nullptr;
  const Limits* limits_ = nullptr;
  double share_from_ms_ = 0;
  Terminator<> terminator_;
  alignas(cache_line_bytes) std::atomic<bool> leader_sleeps_ = false;
  std::mutex sleep_mutex_;
  std::condition_variable needed_;
};

// A gang with its pool.
struct Workers {
  Workers(unsigned count, std::shared_ptr<Launcher> launcher, const Reservation& heap,
          const Techniques& techniques = {})
      : gang(count, std::move(launcher)), pool(gang, heap, techniques) {}

  Gang gang;
  WorkPool pool;
};

}  // namespace gclab
