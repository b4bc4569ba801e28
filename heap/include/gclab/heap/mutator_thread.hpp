// A thread's attachment to a heap: all of a Mutator that does not depend on the write barrier.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <thread>

#include <gclab/heap/collector.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/heap/roots.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

class MutatorThread : public RootStack {
 public:
  MutatorThread(const MutatorThread&) = delete;
  MutatorThread& operator=(const MutatorThread&) = delete;

  Heap& heap() const { return heap_; }
  GlobalTable& globals() const { return heap_.globals_; }
  unsigned number() const { return number_; }
  std::string name() const;
  std::thread::id thread() const { return thread_; }

  // A safepoint. Allocation polls by itself; a long loop that does not allocate must call this.
  void poll() {
    epoch_.advance();
    if (heap_.safepoint_.wants_attention()) [[unlikely]]
      attend();
  }

  void collect();  // System.gc()
  void collect(const Request& request);

  // Stops the world for `look`, without collecting.
  void inspect(const std::function<void(const HeapView&)>& look);

  // `hook` runs on this thread before each stop that it asks for, and before that stop's clock
  // starts. A runtime with handles of its own can drop the dead ones there. It must not allocate.
  void before_each_stop(std::function<void()> hook) { before_stop_ = std::move(hook); }

 protected:
  MutatorThread(Heap& heap, std::string name);
  ~MutatorThread();

  // Room for an object that the TLAB cannot take, anywhere in the heap. Throws OutOfMemory.
  std::byte* allocate_slowly(std::size_t bytes);
  // Throws OutOfMemory.
  void charge_metadata(std::size_t bytes, Global<Weak<void>> owner);
  [[noreturn]] void refuse_array(std::size_t length);

  virtual void flush_barrier() = 0;

  AllocationBuffer tlab_;
  const Codec codec_;

 private:
  friend class Blocking;
  friend class Stop;

  void attend();
  void hand_over();
  void retire_tlab();
  void collect_if_due();
  std::byte* allocate_without_collecting(std::size_t bytes);
  bool try_stop(const std::function<void(Stop&)>& work);
  [[noreturn]] void run_out_of_memory(const std::string& message);

  Heap& heap_;
  const std::string name_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::function<void()> before_stop_;
  unsigned blocking_scopes_ = 0;
  const unsigned number_;  // last: taking it attaches the thread
};

// A scope for a call that may block, such as a lock, a join or I/O. Collections go ahead without
// this thread, which must not touch the heap, its Roots or any Global's object meanwhile.
// Scopes may nest.
class Blocking {
 public:
  explicit Blocking(MutatorThread& mutator);
  ~Blocking();
  Blocking(const Blocking&) = delete;
  Blocking& operator=(const Blocking&) = delete;

 private:
  MutatorThread& mutator_;
};

}  // namespace gclab
