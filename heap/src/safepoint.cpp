#include <gclab/heap/safepoint.hpp>

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include <gclab/heap/clock.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {
namespace {

// Comes before a wait that is often over sooner than a sleeping thread wakes.
template <class Condition>
void spin_until(Condition is_met, double patience_ms) {
  if (is_met()) return;
  for (const Clock spin; !is_met() && spin.now_ms() < patience_ms;) std::this_thread::yield();
}

}  // namespace

unsigned Safepoint::attach(MutatorThread& mutator) {
  std::unique_lock lock(mutex_);
  for (const Seat& seat : seats_) {
    if (seat.running && seat.mutator->thread() == mutator.thread()) {
      throw BadInput("this thread already runs a mutator of this heap, and would wait for itself");
    }
  }
  resumed_.wait(lock, [this] { return !stopping_; });
  const auto number =
      static_cast<unsigned>(std::ranges::find(seats_, nullptr, &Seat::mutator) - seats_.begin());
  if (number == max_mutators) {
    throw BadInput(fmt::format("a heap takes at most {} mutators at once", max_mutators));
  }
  if (number == seats_.size()) seats_.emplace_back();
  seats_[number] = {&mutator, true};
  running_.fetch_add(1, std::memory_order_relaxed);
  return number;
}

void Safepoint::detach(MutatorThread& mutator) {
  const std::lock_guard lock(mutex_);
  set_running(mutator, false);
  seats_[mutator.number()].mutator = nullptr;
}

void Safepoint::park(MutatorThread& mutator) {
  const std::lock_guard lock(mutex_);
  set_running(mutator, false);
}

void Safepoint::unpark(MutatorThread& mutator) {
  spin_until([this] { return !wants_attention(); }, 0.05);  // a longer stop needs the core
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [this] { return !stopping_; });
  set_running(mutator, true);
}

void Safepoint::set_running(MutatorThread& mutator, bool running) {
  seats_[mutator.number()].running = running;
  if (running) {
    running_.fetch_add(1, std::memory_order_relaxed);
  } else if (running_.fetch_sub(1, std::memory_order_relaxed) == 2 && stopping_) {
    last_to_park_ = mutator.name();
    all_parked_.notify_one();
  }
}

bool Safepoint::try_stop(MutatorThread& self, std::chrono::milliseconds patience,
                         const std::function<void(const std::string&)>& on_late) {
  std::unique_lock lock(mutex_);
  if (stopping_ || cancellation_) return false;
  stopping_ = true;
  attention_.store(true, std::memory_order_relaxed);
  last_to_park_.clear();
  const auto is_alone = [this] { return running_.load(std::memory_order_relaxed) == 1; };
  if (is_alone()) return true;

  lock.unlock();
  spin_until(is_alone, 0.2);
  lock.lock();

  if (!all_parked_.wait_for(lock, patience, is_alone)) {
    const std::string late = names_of_running(self);
    lock.unlock();
    on_late(late);
    lock.lock();
    all_parked_.wait(lock, is_alone);
  }
  return true;
}

std::string Safepoint::names_of_running(const MutatorThread& self) const {
  std::string names;
  for (const Seat& seat : seats_) {
    if (!seat.running || seat.mutator == &self) continue;
    names += (names.empty() ? "" : ", ") + seat.mutator->name();
  }
  return names;
}

void Safepoint::resume() {
  const std::lock_guard lock(mutex_);
  stopping_ = false;
  attention_.store(cancellation_ != nullptr, std::memory_order_relaxed);
  resumed_.notify_all();
}

void Safepoint::cancel(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!cancellation_) cancellation_ = std::move(error);
  attention_.store(true, std::memory_order_relaxed);
}

void Safepoint::throw_if_cancelled() {
  const std::lock_guard lock(mutex_);
  if (cancellation_) std::rethrow_exception(cancellation_);
}

}  // namespace gclab
