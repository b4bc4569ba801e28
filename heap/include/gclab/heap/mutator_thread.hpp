// A thread's attachment to a heap: all of a Mutator that does not depend on the write barrier.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include <gclab/heap/collector.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/heap/roots.hpp>
#include <gclab/heap/safepoint.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

class MutatorThread : public RootStack {
 public:
  MutatorThread(const MutatorThread&) = delete;
  MutatorThread& operator=(const MutatorThread&) = delete;

  Heap& heap() const { return heap_; }
  GlobalTable& globals() const { return heap_.globals_; }
  unsigned number() const { return participant_.number(); }
  std::string name() const { return participant_.name(); }

  // A safepoint. Allocation polls by itself; a long loop that does not allocate must call this.
  void poll() {
    epoch_.advance();
    if (participant_.is_wanted()) [[unlikely]]
      participant_.yield();
  }

  void collect();  // System.gc()
  void collect(const Request& request);

  // Stops the world for `look`, without collecting.
  void inspect(const std::function<void(const HeapView&)>& look);

  // Returns once no concurrent cycle is running or due.
  void settle();
  // Takes the smallest step of the cycle on this thread. Returns false if none is due, or if
  // another thread is taking one. See Heap::hold_cycles().
  bool step_cycle();
  // For an Allocator: waits until `has_room`, or for the end of the cycle, and records a Stall.
  // Within this mutator's own stop, it returns at once.
  void stall_until(const std::function<bool()>& has_room);

  // `hook` runs on this thread before each stop that it asks for, and before that stop's clock
  // starts. A runtime with handles of its own can drop the dead ones there. It must not allocate.
  void before_each_stop(std::function<void()> hook) { before_stop_ = std::move(hook); }

 protected:
  // Without a fast path, `tlab_` stays empty, and every object comes from allocate_slowly().
  MutatorThread(Heap& heap, std::string name, bool has_fast_path);
  ~MutatorThread();

  // Room for an object that the TLAB cannot take, anywhere in the heap. Throws OutOfMemory.
  std::byte* allocate_slowly(std::size_t bytes);
  // Throws OutOfMemory.
  void charge_metadata(std::size_t bytes, Global<Weak<void>> owner);
  [[noreturn]] void refuse_array(std::size_t length);

  bool is_heap_abandoned() const { return heap_.is_abandoned_; }
  virtual void flush_barrier() = 0;
  virtual void resume_barrier() = 0;

  AllocationBuffer tlab_;
  const Codec codec_;

 private:
  friend class Blocking;
  friend class Participant;
  friend class Stop;

  void hand_over();
  void retire_buffer();
  void collect_if_due();
  std::byte* allocate_without_collecting(std::size_t bytes);
  std::byte* collect_and_allocate(std::size_t bytes);
  void count_allocated_bytes();
  bool try_stop(const std::function<void(Stop&)>& work);
  [[noreturn]] void run_out_of_memory(const std::string& message);

  Heap& heap_;
  Participant participant_;
  AllocationBuffer slow_buffer_;
  AllocationBuffer& buffer_;  // the allocator's: `tlab_`, or without a fast path `slow_buffer_`
  // What Heap::allocated_bytes() lacks, modulo 2^64. All of `buffer_` counts, but during a refill.
  std::size_t uncounted_bytes_ = 0;
  bool is_refilling_ = false;
  std::unique_ptr<Allocator> allocator_;
  std::function<void()> before_stop_;
  bool is_stopping_ = false;
};

// A scope for a call that may block, such as a lock, a join or I/O. Collections go ahead without
// this thread, which must not touch any heap, its Roots or any Global's object meanwhile.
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
