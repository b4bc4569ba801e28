// Stopping the world: who is running, and who waits for whom.
//
// A participant is running, and may touch the heap, or parked, and does not. The world is stopped
// when all but one are parked. Every change of state takes the safepoint's mutex, which orders the
// participants' writes before the collection, and the collection's before their next reads.
//
// One thread may take part in several heaps. Three rules then keep it from deadlock:
//
// 1. A poll in any of its heaps answers a request to stop from any of them.
// 2. It blocks, or waits for the end of a stop, only while it is parked in all of them.
// 3. Of all such threads in the process, one at a time stops a world.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace gclab {

class MutatorThread;
class Participant;

class Safepoint {
 public:
  static constexpr std::size_t max_mutators = 256;

  Safepoint() { participants_.reserve(max_mutators + 1); }

  void cancel(std::exception_ptr error);  // the first error stands
  void throw_if_cancelled();

  // In a forked child: drops the participants of other threads, and returns whether there were any.
  bool drop_vanished_threads();

  // With the world stopped:
  void for_each_mutator(const std::function<void(MutatorThread&)>& visit) const;
  std::string last_to_park() const;  // "" if nobody was waited for

 private:
  friend class Participant;

  bool try_attach(Participant& participant);
  void detach(Participant& participant);
  void park(Participant& participant);
  bool try_unpark(Participant& participant);
  void await_resumption();
  bool try_stop(Participant& requester, std::chrono::milliseconds patience,
                const std::function<void(const std::string&)>& on_late);
  void resume();

  // With the mutex held:
  void set_running(Participant& participant, bool is_running);
  void update_requests();
  std::string names_of_running(const Participant& requester) const;

  std::mutex mutex_;
  std::condition_variable all_parked_;
  std::condition_variable resumed_;
  // The collector's thread, and then the mutators by number. An unused place is null.
  std::vector<Participant*> participants_{nullptr};
  // Both are written under the mutex. They are read without it only as a hint to stop spinning.
  std::atomic<unsigned> running_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::exception_ptr cancellation_;
  std::string last_to_park_;
};

// The calling thread's part in one heap's safepoints. Only that thread may use it.
class Participant {
 public:
  // Waits out a stop, and is then running. `mutator` is null for the collector's thread.
  Participant(Safepoint& safepoint, std::string name, MutatorThread* mutator);
  ~Participant() { leave(); }
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  unsigned number() const { return place_ == 0 ? 0 : place_ - 1; }  // the lowest not in use
  std::string name() const;
  MutatorThread* mutator() const { return mutator_; }

  // Relaxed: it is only a hint to call yield(), which looks again under the mutex.
  bool is_wanted() const { return thread_->requests.load(std::memory_order_relaxed) != 0; }
  // Lets every stop that waits for this thread go ahead. Throws if the heap has been cancelled.
  void yield();

  // It is parked from the first block() until the matching unblock(), and so are its thread's other
  // participants, unless they yield or stop a world meanwhile.
  void block();
  void unblock();

  // Runs `work` with the world stopped. Returns false, having yielded, if another stop came first.
  // Once `patience` has run out, `on_late` is told who is still running. Neither may throw.
  bool try_stop(std::chrono::milliseconds patience,
                const std::function<void(const std::string&)>& on_late,
                const std::function<void()>& work);

  void leave();  // for good

 private:
  friend class Safepoint;

  // It lives for as long as its thread has a participant, even while the thread is ending.
  struct Thread : std::enable_shared_from_this<Thread> {
    static thread_local Thread* current;
    ~Thread();

    std::atomic<unsigned> requests = 0;  // from heaps that are stopping or cancelled
    std::vector<Participant*> participants;

    void park_everywhere() const;
    void unpark_everywhere() const;  // but where it is blocked
  };
  static std::shared_ptr<Thread> this_thread();

  const std::shared_ptr<Thread> thread_ = this_thread();
  Safepoint& safepoint_;
  const std::string name_;
  MutatorThread* const mutator_;
  unsigned place_ = 0;
  unsigned blocks_ = 0;
  // Written under the safepoint's mutex.
  bool is_running_ = false;
  bool is_requested_ = false;
};

}  // namespace gclab
