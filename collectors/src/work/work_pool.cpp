#include <gclab/collectors/work/work_pool.hpp>

#include <algorithm>
#include <utility>

#include <gclab/collectors/work/backoff.hpp>

namespace gclab {
namespace {

// How many of a deque's tasks to take at once. A short deque comes from a deep, narrow graph, in
// which the oldest task is half of all the work. A long one comes from a wide graph's small tasks.
std::size_t portion_of(std::size_t tasks) { return tasks < 32 ? 1 : tasks / 2; }

}  // namespace

void WorkPool::drain(const Batch& batch) {
  terminator_.begin();
  share_from_ms_ = gang_.now_ms() + Gang::summon_after_ms;
  gang_.run([&](unsigned index) { work(index, batch); });
}

void WorkPool::work(unsigned index, const Batch& batch) {
  for (bool is_active = index == 0 || find_work(index); is_active; is_active = find_work(index)) {
    const double start_ms = gang_.now_ms();
    work_off_own_tasks(index, batch);
    gang_.log(index).add_span(WorkerSpan::State::busy, start_ms, gang_.now_ms());
    deactivate();
  }
}

void WorkPool::work_off_own_tasks(unsigned index, const Batch& batch) {
  Worker& self = workers_[index];
  for (;;) {
    while (!self.stack.empty()) {
      batch(index, self.stack, terminator_.is_alone(self.deque));
      if (terminator_.active() < workers_.size()) share(self);
    }
    self.stack.reserve(deque_capacity);
    for (std::size_t wanted = portion_of(self.deque.size()); wanted > 0; --wanted) {
      if (const auto task = self.deque.pop()) self.stack.push(*task);
    }
    if (self.stack.empty()) return;
  }
}

void WorkPool::share(Worker& worker) {
  TaskStack& stack = worker.stack;
  if (worker.deque.size() == 0) {
    // Only a task that has sat out a whole batch is spare. Sharing the next link of a list would
    // just send it from core to core.
    if (stack.empty() || std::exchange(worker.oldest, *stack.bottom()) != *stack.bottom()) return;
    if (stack.size() < 2 || gang_.now_ms() < share_from_ms_) return;
    const std::size_t count = std::min(stack.size() / 2, deque_capacity);
    worker.deque.push({stack.bottom(), count});
    stack.drop_oldest(count);
  }
  wake_leader();
  gang_.summon();
}

// Returns true as an active worker with tasks. Otherwise the trace is over, or this is a helper
// that has looked for long enough: it leaves, and will be summoned when there is work again.
bool WorkPool::find_work(unsigned index) {
  constexpr double patience_ms = 0.04;
  for (;;) {
    const double start_ms = gang_.now_ms();
    bool found = false;
    while (!terminator_.is_over() && gang_.now_ms() - start_ms < patience_ms) {
      found = try_steal(index);
      if (found) break;
      spin_hint();
    }
    gang_.log(index).add_span(WorkerSpan::State::stealing, start_ms, gang_.now_ms());
    if (found || index != 0 || terminator_.is_over()) return found;
    sleep_until_needed();
  }
}

bool WorkPool::try_steal(unsigned thief) {
  TaskStack& stack = workers_[thief].stack;
  for (std::size_t step = 1; step < workers_.size(); ++step) {
    auto& victim = workers_[(thief + step) % workers_.size()].deque;
    const std::size_t available = victim.size();
    if (available == 0) continue;
    stack.reserve(deque_capacity);
    if (!terminator_.try_activate()) return false;
    for (std::size_t wanted = portion_of(std::min(available, deque_capacity)); wanted > 0;
         --wanted) {
      const auto task = victim.steal();
      if (!task) break;
      stack.push(*task);
    }
    if (!stack.empty()) {
      gang_.log(thief).add_steal();
      return true;
    }
    deactivate();
  }
  return false;
}

void WorkPool::deactivate() {
  if (terminator_.deactivate()) wake_leader();
}

// The leader sets its flag and then looks for news; others make news and then look at the flag.
// All of it is sequentially consistent, so at least one side sees the other.
void WorkPool::sleep_until_needed() {
  std::unique_lock lock(sleep_mutex_);
  leader_sleeps_.store(true);
  const auto has_tasks = [](const Worker& worker) { return worker.deque.size() != 0; };
  if (!terminator_.is_over() && std::ranges::none_of(workers_, has_tasks)) {
    needed_.wait(lock, [this] { return !leader_sleeps_.load(); });
  }
  leader_sleeps_.store(false);
}

void WorkPool::wake_leader() {
  if (!leader_sleeps_.load()) return;
  {
    const std::lock_guard lock(sleep_mutex_);
    leader_sleeps_.store(false);
  }
  needed_.notify_one();
}

std::size_t WorkPool::touched_bytes() const {
  std::size_t bytes = 0;
  for (const Worker& worker : workers_) bytes += sizeof worker + worker.stack.touched_bytes();
  return bytes;
}

}  // namespace gclab
