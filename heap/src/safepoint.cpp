#include <gclab/heap/safepoint.hpp>

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/fork.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {
namespace {

// Comes before a wait that is often over sooner than a sleeping thread wakes.
template <class Condition>
void spin_until(Condition is_met, double patience_ms) {
  if (is_met()) return;
  for (const Clock spin; !is_met() && spin.now_ms() < patience_ms;) std::this_thread::yield();
}

// Held for a stop by a thread that takes part in several heaps.
std::mutex& one_stop_at_a_time() {
  static std::mutex mutex;
  static const AfterFork after_fork{[] { renew(mutex); }};
  return mutex;
}

}  // namespace

bool Safepoint::try_attach(Participant& participant) {
  const std::lock_guard lock(mutex_);
  if (is_stopping_ && !cancellation_) return false;
  if (is_stopping_) std::rethrow_exception(cancellation_);
  if (participant.mutator_ != nullptr) {
    const auto place = std::find(participants_.begin() + 1, participants_.end(), nullptr);
    participant.place_ = static_cast<unsigned>(place - participants_.begin());
    if (participant.place_ > max_mutators) {
      throw BadInput(fmt::format("a heap takes at most {} mutators at once", max_mutators));
    }
    if (place == participants_.end()) participants_.emplace_back();
  }
  participants_[participant.place_] = &participant;
  set_running(participant, true);
  update_requests();
  return true;
}

void Safepoint::detach(Participant& participant) {
  const std::lock_guard lock(mutex_);
  set_running(participant, false);
  if (participant.is_requested_)
    participant.thread_->requests.fetch_sub(1, std::memory_order_relaxed);
  participants_[participant.place_] = nullptr;
}

void Safepoint::park(Participant& participant) {
  const std::lock_guard lock(mutex_);
  set_running(participant, false);
}

bool Safepoint::try_unpark(Participant& participant) {
  const std::lock_guard lock(mutex_);
  if (!is_stopping_) set_running(participant, true);
  return participant.is_running_;
}

void Safepoint::await_resumption() {
  const auto has_resumed = [this] { return !is_stopping_.load(std::memory_order_relaxed); };
  spin_until(has_resumed, 0.05);  // a longer stop needs the core
  if (has_resumed()) return;
  std::unique_lock lock(mutex_);
  if (running_ == 0 && !has_resumed())
    fail_check("the process forked during a collection, so the child cannot use that heap");
  resumed_.wait(lock, has_resumed);
}

void Safepoint::set_running(Participant& participant, bool is_running) {
  if (std::exchange(participant.is_running_, is_running) == is_running) return;
  if (is_running) {
    running_.fetch_add(1, std::memory_order_relaxed);
  } else if (running_.fetch_sub(1, std::memory_order_relaxed) == 2 && is_stopping_) {
    last_to_park_ = participant.name();
    all_parked_.notify_one();
  }
}

void Safepoint::update_requests() {
  const bool is_requested = is_stopping_ || cancellation_;
  for (Participant* each : participants_) {
    if (each == nullptr || std::exchange(each->is_requested_, is_requested) == is_requested)
      continue;
    each->thread_->requests.fetch_add(is_requested ? 1 : -1U, std::memory_order_relaxed);
  }
}

bool Safepoint::try_stop(Participant& requester, std::chrono::milliseconds patience,
                         const std::function<void(const std::string&)>& on_late) {
  std::unique_lock lock(mutex_);
  if (is_stopping_ || cancellation_) return false;
  is_stopping_.store(true, std::memory_order_relaxed);
  update_requests();
  last_to_park_.clear();
  const auto is_alone = [this] { return running_.load(std::memory_order_relaxed) == 1; };
  if (is_alone()) return true;

  lock.unlock();
  spin_until(is_alone, 0.2);
  lock.lock();

  if (!all_parked_.wait_for(lock, patience, is_alone)) {
    const std::string late = names_of_running(requester);
    lock.unlock();
    on_late(late);
    lock.lock();
    all_parked_.wait(lock, is_alone);
  }
  return true;
}

std::string Safepoint::names_of_running(const Participant& requester) const {
  std::vector<std::string> names;
  for (const Participant* each : participants_) {
    if (each != nullptr && each != &requester && each->is_running_) names.push_back(each->name());
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void Safepoint::resume() {
  const std::lock_guard lock(mutex_);
  is_stopping_.store(false, std::memory_order_relaxed);
  update_requests();
  resumed_.notify_all();
}

void Safepoint::cancel(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!cancellation_) cancellation_ = std::move(error);
  update_requests();
}

void Safepoint::throw_if_cancelled() {
  const std::lock_guard lock(mutex_);
  if (cancellation_) std::rethrow_exception(cancellation_);
}

// A stop that was under way stays so, with nobody running: see await_resumption().
bool Safepoint::drop_vanished_threads() {
  renew(mutex_);
  renew(all_parked_);
  renew(resumed_);
  bool any = false;
  running_ = 0;
  for (Participant*& each : participants_) {
    if (each != nullptr && each->thread_.get() != Participant::Thread::current) {
      each = nullptr;
      any = true;
    }
    if (each != nullptr && each->is_running_) ++running_;
  }
  if (running_ != 0) is_stopping_ = false;  // it was still waiting for this thread
  return any;
}

void Safepoint::for_each_mutator(const std::function<void(MutatorThread&)>& visit) const {
  for (const Participant* each : participants_) {
    if (each != nullptr && each->mutator_ != nullptr) visit(*each->mutator_);
  }
}

std::string Safepoint::last_to_park() const { return last_to_park_; }

thread_local Participant::Thread* Participant::Thread::current = nullptr;

Participant::Thread::~Thread() {
  if (current == this) current = nullptr;
}

std::shared_ptr<Participant::Thread> Participant::this_thread() {
  if (Thread::current != nullptr) return Thread::current->shared_from_this();
  auto thread = std::make_shared<Thread>();
  Thread::current = thread.get();
  return thread;
}

void Participant::Thread::park_everywhere() const {
  for (Participant* each : participants) {
    if (each->mutator_ != nullptr) each->mutator_->epoch_.advance();
    each->safepoint_.park(*each);
  }
}

void Participant::Thread::unpark_everywhere() const {
  const auto has_to_wait = [](Participant* each) {
    return each->blocks_ == 0 && !each->safepoint_.try_unpark(*each);
  };
  for (;;) {
    const auto waiting = std::ranges::find_if(participants, has_to_wait);
    if (waiting == participants.end()) return;
    park_everywhere();
    (*waiting)->safepoint_.await_resumption();
  }
}

Participant::Participant(Safepoint& safepoint, std::string name, MutatorThread* mutator)
    : safepoint_(safepoint), name_(std::move(name)), mutator_(mutator) {
  std::vector<Participant*>& others = thread_->participants;
  for (const Participant* other : others) {
    if (&other->safepoint_ == &safepoint && other->blocks_ == 0) {
      throw BadInput("this thread already runs a mutator of this heap, and would wait for itself");
    }
  }
  others.reserve(others.size() + 1);
  while (!safepoint.try_attach(*this)) {
    thread_->park_everywhere();
    safepoint.await_resumption();
    thread_->unpark_everywhere();
  }
  others.push_back(this);
}

void Participant::leave() {
  if (std::erase(thread_->participants, this) != 0) safepoint_.detach(*this);
}

std::string Participant::name() const {
  return name_.empty() ? fmt::format("mutator {}", number()) : name_;
}

void Participant::yield() {
  thread_->park_everywhere();
  thread_->unpark_everywhere();
  safepoint_.throw_if_cancelled();
}

void Participant::block() {
  if (blocks_++ == 0) thread_->park_everywhere();
}

void Participant::unblock() {
  if (--blocks_ == 0) thread_->unpark_everywhere();
}

bool Participant::try_stop(std::chrono::milliseconds patience,
                           const std::function<void(const std::string&)>& on_late,
                           const std::function<void()>& work) {
  std::unique_lock<std::mutex> turn;
  if (thread_->participants.size() > 1) {
    turn = std::unique_lock(one_stop_at_a_time(), std::try_to_lock);
    if (!turn) {
      thread_->park_everywhere();
      turn.lock();
    }
    if (!is_running_) turn.unlock();
  }
  if (!is_running_ || !safepoint_.try_stop(*this, patience, on_late)) {
    turn = {};
    yield();
    return false;
  }
  work();
  safepoint_.resume();
  return true;
}

}  // namespace gclab
