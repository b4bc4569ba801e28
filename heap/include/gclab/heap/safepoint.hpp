// Stopping the world: who is running, and who waits for whom.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace gclab {

class MutatorThread;

// A mutator is running, and may hold Refs, or parked, and holds none. The world is stopped when
// all but one are parked. Every change of state takes the mutex, which orders the mutators' writes
// before the collection and the collection's before the mutators' next reads.
class Safepoint {
 public:
  static constexpr std::size_t max_mutators = 256;

  // Relaxed: it is only a hint to call park(), which looks again under the mutex.
  bool wants_attention() const { return attention_.load(std::memory_order_relaxed); }

  // Returns the mutator's number: the lowest not in use. Waits out a stop.
  unsigned attach(MutatorThread& mutator);
  void detach(MutatorThread& mutator);

  void park(MutatorThread& mutator);
  void unpark(MutatorThread& mutator);  // waits out a stop

  // Waits until every other mutator has parked. Returns false at once if another has asked first.
  // Once `patience` has run out, `on_late` is told who is still running.
  bool try_stop(MutatorThread& self, std::chrono::milliseconds patience,
                const std::function<void(const std::string&)>& on_late);
  void resume();

  void cancel(std::exception_ptr error);  // the first error stands
  void throw_if_cancelled();

  // With the world stopped:
  template <class Visit>
  void for_each_mutator(Visit visit) const {
    for (const Seat& seat : seats_) {
      if (seat.mutator != nullptr) visit(*seat.mutator);
    }
  }
  const std::string& last_to_park() const { return last_to_park_; }

 private:
  struct Seat {
    MutatorThread* mutator = nullptr;
    bool running = false;
  };

  void set_running(MutatorThread& mutator, bool running);
  std::string names_of_running(const MutatorThread& self) const;

  std::mutex mutex_;
  std::condition_variable all_parked_;
  std::condition_variable resumed_;
  std::vector<Seat> seats_;            // by mutator number
  std::atomic<unsigned> running_ = 0;  // written under the mutex
  bool stopping_ = false;
  std::exception_ptr cancellation_;
  std::string last_to_park_;
  std::atomic<bool> attention_ = false;  // stopping or cancelled
};

}  // namespace gclab
