// Concurrent cycles. A collector writes its cycle as a state machine: cycle_phase() names what is
// due, and step() does a little of it. So a full collection ends a cycle by resetting the state,
// and a test can hold a cycle at any phase and take its steps one by one.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include <gclab/heap/collector.hpp>
#include <gclab/heap/safepoint.hpp>

namespace gclab {

// What a collector is given for one step. No other step runs meanwhile.
class CycleStep final : public Notices {
 public:
  // A stop waits for the step, so it asks every few microseconds, and returns once this is true.
  // Any thread that helps with the step may ask.
  bool should_yield() const;

  // Stops the world for `work`. If another stop came first, it returns false without running it,
  // and the step should end, since that stop may have changed what is due.
  bool stop_world(const std::function<void(Stop&)>& work);

  // Once this step has ended, the next waits that long, or for a stop or a new wait.
  void rest(double ms) { rest_ms_ = ms; }
  // Mutators' waits for cycles are numbered. This is the latest that goes on, or 0 if none does.
  // A step that a mutator takes by itself counts as one.
  std::uint64_t wait() const { return wait_; }
  // Rests, though a cycle is due. The waits up to wait() end as if none were.
  void put_off(double ms) {
    rest(ms);
    is_put_off_ = true;
  }
  // Counts the CPU time of threads that helped.
  void add_cpu_ms(double ms) { cpu_ms_ += ms; }

  void notice(Notice::Kind kind, std::string text) override;

 private:
  friend class CollectorThread;
  CycleStep(Heap& heap, Participant& stepper, std::uint64_t wait);

  Heap& heap_;
  Participant& stepper_;
  std::uint64_t wait_;
  bool is_put_off_ = false;
  double deadline_ms_;
  double cpu_ms_ = 0;
  double rest_ms_ = 0;
};

// Takes a collector's steps, as a participant in safepoints, and records its phases. It works only
// while the heap has a mutator, so listeners may end once the last mutator has.
class CollectorThread {
 public:
  explicit CollectorThread(Heap& heap);  // throws SystemRefusal
  ~CollectorThread();

  // While it is held, it takes no step, and mutators that wait for a cycle take them instead.
  void set_held(bool is_held);

  // For running participants:
  void wake_if_due();
  void end_rest();
  // Returns false if nothing is due, or if another thread is taking a step.
  bool try_step(Participant& stepper);
  // Returns once `is_met`, or once nothing is due or the collector puts that off.
  void await(Participant& waiter, const std::function<bool()>& is_met);

  void add_mutator();
  void remove_mutator() noexcept;  // once it has left the safepoint; waits for a step under way

 private:
  class Wait;

  void run() noexcept;
  bool sleep_until_wanted(double rest_ms);
  double work(Participant& self);
  std::optional<double> step(Participant& stepper);
  void enter_phase(CyclePhase phase);
  bool may_work() const { return mutators_ != 0 && !is_held_ && !is_ending_; }

  Heap& heap_;

  std::mutex mutex_;  // guards this group
  std::condition_variable wanted_;
  std::condition_variable progressed_;
  unsigned mutators_ = 0;
  bool is_held_ = false;
  bool is_ending_ = false;
  bool is_working_ = false;
  bool has_stopped_ = false;  // the world has, since the last step
  std::uint64_t progress_ = 0;
  unsigned waiters_ = 0;
  std::uint64_t last_wait_ = 0;
  std::uint64_t seen_wait_ = 0;       // by the last step
  std::uint64_t put_off_wait_ = 0;    // the waits up to this one are over
  std::atomic<bool> is_due_ = false;  // also read without it, to spare taking it

  std::mutex step_mutex_;                 // held for a step, and never waited for while running
  std::optional<ConcurrentPhase> phase_;  // under way; the step's

  std::thread thread_;
};

}  // namespace gclab
