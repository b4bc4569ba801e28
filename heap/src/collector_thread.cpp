#include <gclab/heap/collector_thread.hpp>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

// Those who wait for a cycle hear of its progress this often.
constexpr double longest_step_ms = 0.25;

class Parked {
 public:
  explicit Parked(Participant& participant) : participant_(participant) { participant.block(); }
  ~Parked() { participant_.unblock(); }
  Parked(const Parked&) = delete;
  Parked& operator=(const Parked&) = delete;

 private:
  Participant& participant_;
};

}  // namespace

class CollectorThread::Wait {
 public:
  explicit Wait(CollectorThread& thread) : thread_(thread) {
    const std::lock_guard lock(thread.mutex_);
    ++thread.waiters_;
    number = ++thread.last_wait_;
    thread.wanted_.notify_one();
  }
  ~Wait() {
    const std::lock_guard lock(thread_.mutex_);
    --thread_.waiters_;
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

  std::uint64_t number = 0;

 private:
  CollectorThread& thread_;
};

// A mutator takes the smallest step there is.
CycleStep::CycleStep(Heap& heap, Participant& stepper, std::uint64_t wait)
    : heap_(heap),
      stepper_(stepper),
      wait_(wait),
      deadline_ms_(stepper.mutator() ? 0 : heap.clock().now_ms() + longest_step_ms) {}

bool CycleStep::should_yield() const {
  return stepper_.is_wanted() || heap_.clock().now_ms() >= deadline_ms_;
}

bool CycleStep::stop_world(const std::function<void(Stop&)>& work) {
  const double start_ms = thread_cpu_ms();
  const bool has_run = Stop::try_run(heap_, stepper_, work);
  cpu_ms_ -= thread_cpu_ms() - start_ms;  // which is the pause's
  return has_run;
}

void CycleStep::notice(Notice::Kind kind, std::string text) { heap_.notice(kind, std::move(text)); }

// It waits for the thread to attach, which takes memory that may not be there later.
CollectorThread::CollectorThread(Heap& heap) : heap_(heap) {
  std::unique_lock lock(mutex_);
  is_working_ = true;
  try {
    thread_ = std::thread([this] { run(); });
  } catch (const std::system_error& refusal) {
    throw SystemRefusal(fmt::format(
        "the system refused to start the collector's thread ({}); raise the process's limits",
        refusal.code().message()));
  }
  progressed_.wait(lock, [this] { return !is_working_; });
}

CollectorThread::~CollectorThread() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  wanted_.notify_one();
  thread_.join();
}

void CollectorThread::set_held(bool is_held) {
  const std::lock_guard lock(mutex_);
  is_held_ = is_held;
  wanted_.notify_one();
}

void CollectorThread::add_mutator() {
  const std::lock_guard lock(mutex_);
  ++mutators_;
  if (is_due_) wanted_.notify_one();
}

void CollectorThread::remove_mutator() noexcept {
  std::unique_lock lock(mutex_);
  --mutators_;
  progressed_.wait(lock, [this] { return !is_working_ || mutators_ != 0; });
  if (mutators_ != 0) return;
  try {
    enter_phase({});  // no step can begin while `mutex_` is held
  } catch (...) {
    heap_.cancel(std::current_exception());
  }
}

// Sequentially consistent: work() clears the flag and then asks the collector, and a caller has
// changed the collector and then reads the flag, so one of them sees the other.
void CollectorThread::wake_if_due() {
  if (heap_.collector().cycle_phase().name.empty() || is_due_) return;
  const std::lock_guard lock(mutex_);
  is_due_ = true;
  wanted_.notify_one();
}

void CollectorThread::end_rest() {
  const bool is_due = !heap_.collector().cycle_phase().name.empty();
  const std::lock_guard lock(mutex_);
  has_stopped_ = true;
  ++progress_;
  if (is_due) is_due_ = true;
  if (is_due_) wanted_.notify_one();
  progressed_.notify_all();
}

void CollectorThread::run() noexcept {
  try {
    Participant self(heap_.safepoint_, "the collector's thread", nullptr);
    for (double rest_ms = 0;; rest_ms = work(self)) {
      self.block();
      if (!sleep_until_wanted(rest_ms)) return;
      self.unblock();
    }
  } catch (...) {
    heap_.cancel(std::current_exception());
    const std::lock_guard lock(mutex_);
    is_working_ = false;
    progressed_.notify_all();
  }
}

// Returns false if the heap is ending.
bool CollectorThread::sleep_until_wanted(double rest_ms) {
  std::unique_lock lock(mutex_);
  is_working_ = false;
  progressed_.notify_all();
  if (rest_ms > 0) {
    wanted_.wait_for(lock, Milliseconds(rest_ms),
                     [this] { return is_ending_ || has_stopped_ || seen_wait_ != last_wait_; });
  }
  const auto is_wanted = [this] { return is_ending_ || (is_due_ && may_work()); };
  if (const std::optional<double> period_ms = heap_.collector().idle_check_ms()) {
    if (!wanted_.wait_for(lock, Milliseconds(*period_ms), is_wanted)) is_due_ = true;
  }
  wanted_.wait(lock, is_wanted);
  is_working_ = !is_ending_;
  return is_working_;
}

// Returns how long to rest.
double CollectorThread::work(Participant& self) {
  for (;;) {
    if (self.is_wanted()) self.yield();
    const std::optional<double> rest_ms = step(self);
    const std::lock_guard lock(mutex_);
    has_stopped_ = false;
    ++progress_;
    progressed_.notify_all();
    if (!rest_ms) {
      is_due_ = false;
      is_due_ = !heap_.collector().cycle_phase().name.empty();
    }
    if (rest_ms != 0 || !may_work()) return rest_ms.value_or(0);
  }
}

// Returns the rest that the step asks for, or nothing if it took none.
std::optional<double> CollectorThread::step(Participant& stepper) {
  const std::unique_lock stepping(step_mutex_, std::try_to_lock);
  if (!stepping) return std::nullopt;
  std::unique_lock lock(mutex_);
  seen_wait_ = last_wait_;
  const std::uint64_t wait = waiters_ != 0 ? last_wait_ : 0;
  lock.unlock();
  Collector& collector = heap_.collector();
  const CyclePhase phase = collector.cycle_phase();
  enter_phase(phase);
  if (phase.name.empty()) return std::nullopt;

  const double start_ms = thread_cpu_ms();
  CycleStep step(heap_, stepper, wait);
  collector.step(step);
  if (phase_) phase_->cpu_ms += step.cpu_ms_ + thread_cpu_ms() - start_ms;
  enter_phase(collector.cycle_phase());
  if (step.is_put_off_) {
    lock.lock();
    put_off_wait_ = std::max(put_off_wait_, wait);
  }
  return step.rest_ms_;
}

bool CollectorThread::try_step(Participant& stepper) {
  const Wait wait(*this);
  return step(stepper).has_value();
}

void CollectorThread::enter_phase(CyclePhase phase) {
  if (phase_ && phase_->name == phase.name) return;
  if (std::optional<ConcurrentPhase> ended = std::exchange(phase_, std::nullopt)) {
    ended->duration_ms = heap_.clock().now_ms() - ended->start_ms;
    heap_.tell_listeners([&](Listener& listener) { listener.on_concurrent_phase(*ended); });
  }
  if (phase.name.empty() || phase.is_pause) return;
  phase_ = {std::string{phase.name}, heap_.clock().now_ms()};
  heap_.tell_listeners([this](Listener& listener) { listener.on_concurrent_phase_start(*phase_); });
}

void CollectorThread::await(Participant& waiter, const std::function<bool()>& is_met) {
  const Wait wait(*this);
  for (;;) {
    if (waiter.is_wanted()) waiter.yield();
    std::unique_lock lock(mutex_);
    const std::uint64_t seen = progress_;
    const bool is_held = is_held_;
    const bool is_working = is_working_;
    if (put_off_wait_ >= wait.number) return;
    lock.unlock();
    // The last step's phase is recorded only after it, so that step is waited out too.
    if (is_met() || (heap_.collector().cycle_phase().name.empty() && !is_working)) return;
    if (is_held && step(waiter)) continue;
    wake_if_due();
    const Parked parked(waiter);
    // Neither a cancellation nor another mutator's step is notified.
    std::unique_lock waiting(mutex_);
    progressed_.wait_for(waiting, Milliseconds(is_held ? 0.1 : 10),
                         [&] { return progress_ != seen || is_working_ != is_working; });
  }
}

}  // namespace gclab
