// A garbage-collected heap. Several can work at once in one process.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include <gclab/heap/clock.hpp>
#include <gclab/heap/collector.hpp>
#include <gclab/heap/events.hpp>
#include <gclab/heap/fork.hpp>
#include <gclab/heap/metadata.hpp>
#include <gclab/heap/roots.hpp>
#include <gclab/heap/safepoint.hpp>
#include <gclab/heap/types.hpp>

namespace gclab {

class CollectorThread;

// What holds under any collector.
struct HeapOptions {
  bool use_tlab = true;              // UseTLAB
  bool disable_explicit_gc = false;  // DisableExplicitGC
  bool verify_before = false;        // VerifyBeforeGC
  bool verify_after = false;         // VerifyAfterGC
  std::uint64_t collect_every = 0;   // allocations; 0 is never
  MetadataOptions metadata = {};
  // A mutator that takes longer than this to stop is named in a Notice.
  std::chrono::milliseconds safepoint_patience{5000};

  // Counting allocations takes them all off the fast path.
  bool uses_tlabs() const { return use_tlab && collect_every == 0; }
};

// Threads use a heap through their Mutators. All Mutators and Globals end before it does.
//
// A forked child may go on with a heap that no other thread was using. Any other is cancelled.
class Heap final : public Notices {
 public:
  explicit Heap(std::unique_ptr<Collector> collector, HeapOptions options = {});
  ~Heap();

  Collector& collector() const { return *collector_; }
  const HeapOptions& options() const { return options_; }
  TypeTable& types() { return types_; }
  const Clock& clock() const { return clock_; }

  void add_listener(Listener& listener);
  void remove_listener(Listener& listener);

  // For a running mutator, or any thread while there is none. A TLAB counts as used until it is
  // retired, which happens at each stop and when its mutator ends.
  Occupancy occupancy() const { return collector_->occupancy(); }
  std::size_t allocated_bytes() const { return allocated_bytes_.load(std::memory_order_relaxed); }
  SpaceUsage metadata() const { return metadata_.usage(); }
  // The stops that have collected. Listeners hear of the latest only after the world has resumed.
  std::uint64_t stops() const { return stops_; }

  // For tests. While cycles are held, only mutators advance them: see MutatorThread::step_cycle().
  void hold_cycles(bool are_held = true);

  // Makes every mutator throw `error` at each safepoint from now on. Any thread may call it.
  void cancel(std::exception_ptr error) { safepoint_.cancel(std::move(error)); }

  // Tells the listeners now. Within a stop, use the Stop's.
  void notice(Notice::Kind kind, std::string text) override;

 private:
  friend class CollectorThread;
  friend class HeapView;
  friend class MutatorThread;
  friend class Stop;

  template <class Tell>
  void tell_listeners(Tell tell) {
    const std::lock_guard lock(listeners_mutex_);
    for (Listener* listener : listeners_) tell(*listener);
  }
  void refill_reserve() noexcept;
  void repair_after_fork();

  std::unique_ptr<Collector> collector_;
  HeapOptions options_;
  Clock clock_;
  TypeTable types_;
  Safepoint safepoint_;
  GlobalTable globals_;
  MetadataArea metadata_;
  std::mutex listeners_mutex_;
  std::vector<Listener*> listeners_;
  std::uint64_t stops_ = 0;
  std::atomic<std::size_t> allocated_bytes_ = 0;
  std::atomic<std::uint64_t> allocations_ = 0;  // counted only for collect_every
  // Freed for each stop, so that its few records find room in a process that can get no more.
  std::array<std::unique_ptr<std::byte[]>, 2> reserve_;
  const Request system_gc_;    // made once, since its strings take memory
  bool is_abandoned_ = false;  // in a forked child, where the collector may be in any state
  std::unique_ptr<CollectorThread> collector_thread_;  // if the collector is concurrent
  AfterFork after_fork_{[this] { repair_after_fork(); }};
};

}  // namespace gclab
