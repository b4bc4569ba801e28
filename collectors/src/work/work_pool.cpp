#include <gclab/collectors/work/work_pool.hpp>

#include <algorithm>
#include <utility>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

constexpr std::size_t many_tasks = 32;

// How many of a deque's tasks to take at once. A short deque comes from a deep, narrow graph, in
// which the oldest task is half of all the work. A long one comes from a wide graph's small tasks,
// and so does a short one if the worker's last portion lasted only a batch.
std::size_t portion_of(std::size_t tasks, bool last_was_brief) {
  return tasks < many_tasks && !last_was_brief ? 1 : std::max(tasks / 2, many_tasks);
}

// The older half of a stack. But ranges go alone: small tasks behind them would cost a steal for
// every few objects, while other deques still held ranges.
std::size_t count_to_share(const TaskStack& stack, std::size_t most) {
  const std::span<const Task> older(stack.bottom(), std::min(stack.size() / 2, most));
  const auto small = std::ranges::find_if_not(older, Range::is_range);
  return small == older.begin() ? older.size() : static_cast<std::size_t>(small - older.begin());
}

std::size_t tasks_per_stack(const Reservation& heap, unsigned workers) {
  constexpr std::size_t grain_bytes = 32 * KB;
  const auto share_bytes = static_cast<std::size_t>(heap.end() - heap.begin()) / 64 / workers;
  return std::max(round_down(share_bytes, grain_bytes), grain_bytes) / sizeof(Task) +
         TaskStack::headroom;
}

}  // namespace

WorkPool::WorkPool(Gang& gang, const Reservation& heap, const Techniques& techniques)
    : gang_(gang),
      techniques_(techniques),
      workers_(gang.size()),
      stacks_(gang.size() * tasks_per_stack(heap, gang.size()), {.huge_pages = false}),
      overflow_(2 * std::size_t{heap.codec().encode(heap.end())}) {
  const std::size_t tasks = tasks_per_stack(heap, gang.size());
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    workers_[index].stack = TaskStack{{&stacks_[index * tasks], tasks}};
    workers_[index].random.seed(index + 1);
  }
}

bool WorkPool::drain(Tracer& tracer, const Limits& limits) {
  tracer_ = &tracer;
  limits_ = &limits;
  do {
    terminator_.begin();
    share_from_ms_ = gang_.summon_from_ms();
    gang_.run([this](unsigned index) { work(index); });
    check(terminator_.is_over(), "a trace ended while a worker was active");
    if (!gather_leftovers()) {
      shrink_now_and_then();
      return true;
    }
  } while (!limits.should_yield || !limits.should_yield());
  return false;
}

// A helper that yields leaves its tasks on its stack, and may never come again. So the leader takes
// over such stacks, one by one. Returns whether any task is left.
bool WorkPool::gather_leftovers() {
  for (Worker& worker : workers_) {
    check(worker.deque.size() == 0, "an inactive worker has tasks in its deque");
    if (worker.stack.empty()) continue;
    std::swap(worker.stack, workers_[0].stack);
    return true;
  }
  return !overflow_.empty();
}

void WorkPool::drop_tasks() {
  for (Worker& worker : workers_) worker.stack.set_top(worker.stack.bottom());
  overflow_.clear();
}

void WorkPool::work(unsigned index) {
  for (bool is_active = index == 0 || find_work(index); is_active;) {
    const double start_ms = gang_.now_ms();
    const bool has_yielded = !work_off_own_tasks(index);
    gang_.log(index).add_span(WorkerSpan::State::busy, start_ms, gang_.now_ms());
    deactivate();
    is_active = !has_yielded && find_work(index);
  }
}

// Returns false if it has yielded.
bool WorkPool::work_off_own_tasks(unsigned index) {
  Worker& self = workers_[index];
  const std::size_t wanted_workers = std::min<std::size_t>(workers_.size(), limits_->workers);
  for (;;) {
    for (bool is_first = true; !self.stack.empty(); is_first = false) {
      self.last_was_brief = is_first;
      if (self.stack.top() >= self.stack.limit()) make_room(self.stack);
      simulation::note_read(&self.deque);
      simulation::note_read(&terminator_);
      tracer_->run_batch(index, self.stack,
                         techniques_.uses_solo_batches && terminator_.is_alone(self.deque));
      simulation::end_turn();
      if (limits_->should_yield && limits_->should_yield()) {
        take_back(self, deque_capacity);
        if (self.stack.top() >= self.stack.limit()) make_room(self.stack);
        return false;
      }
      const unsigned active = terminator_.active();
      if (active < wanted_workers) share(self, wanted_workers - active);
    }
    take_back(self, portion_of(self.deque.size(), self.last_was_brief));
    if (self.stack.empty()) refill(self.stack);
    if (self.stack.empty()) return true;
  }
}

void WorkPool::make_room(TaskStack& stack) {
  const std::size_t most = stack.capacity() / 2;
  if (stack.size() > most) {
    SparseBitSet::Inserter overflow(overflow_);
    Task* const newer = stack.top() - most;
    Task* const kept_end = std::remove_if(
        stack.bottom(), newer, [&](Task task) { return tracer_->spill(task, overflow); });
    if (kept_end != newer) stack.set_top(std::copy(newer, stack.top(), kept_end));
  }
  stack.slide_down();
  if (stack.top() >= stack.limit()) fail_check("a tracer has refused to spill too many tasks");
}

void WorkPool::take_back(Worker& worker, std::size_t count) {
  if (worker.deque.size() == 0) return;
  simulation::note_write(&worker.deque);
  for (; count > 0; --count) {
    const std::optional<Task> task = worker.deque.pop();
    if (!task) return;
    worker.stack.push(*task);
  }
}

void WorkPool::refill(TaskStack& stack) {
  Task* top = stack.top();
  while (!overflow_.empty() && top < stack.top() + deque_capacity) top = overflow_.take(top);
  for (Task& task : std::span(stack.top(), top)) task = tracer_->restore(task);
  stack.set_top(top);
}

// A deep trace may come only with every full collection, and each page costs a fault to get back.
void WorkPool::shrink_now_and_then() {
  if (++traces_ % 32 != 0) return;
  peak_stack_bytes_ = std::max(peak_stack_bytes_, stacks_.resident_bytes());
  for (Worker& worker : workers_) worker.stack.shrink();
  overflow_.shrink_if_unused();
}

void WorkPool::share(Worker& worker, std::size_t missing_workers) {
  TaskStack& stack = worker.stack;
  if (worker.deque.size() == 0) {
    // On a short stack, only a range or a task that has sat out a whole batch is spare. Sharing the
    // next link of a list would just send it from core to core.
    if (stack.empty()) return;
    const Task oldest = *stack.bottom();
    const bool is_spare = std::exchange(worker.oldest, oldest) == oldest ||
                          Range::is_range(oldest) || stack.size() >= 2 * many_tasks;
    if (!is_spare || stack.size() < 2 || gang_.now_ms() < share_from_ms_) return;
    const std::size_t count = count_to_share(stack, deque_capacity);
    simulation::note_write(&worker.deque);
    worker.deque.push({stack.bottom(), count});
    stack.drop_oldest(count);
  }
  wake_leader();
  gang_.summon(std::min({missing_workers, worker.deque.size(), Gang::fan_out}));
}

// Returns true as an active worker with tasks. Otherwise the trace is over, or this is a helper
// that has looked for long enough: it leaves, and will be summoned when there is work again.
bool WorkPool::find_work(unsigned index) {
  for (;;) {
    const double start_ms = gang_.now_ms();
    const bool found = steal_patiently(index);
    gang_.log(index).add_span(WorkerSpan::State::stealing, start_ms, gang_.now_ms());
    if (found || index != 0 || terminator_.is_over()) return found;
    sleep_until_needed();
  }
}

// While others keep running out of work, the end is near, and a sleeper would be late for it.
bool WorkPool::steal_patiently(unsigned thief) {
  constexpr double patience_ms = 0.04;
  double until_ms = 0;
  for (unsigned fewest_active = ~0U;; spin_hint()) {
    simulation::note_read(&terminator_);
    const unsigned active = terminator_.active();
    if (active == 0) return false;
    if (active < fewest_active) until_ms = gang_.now_ms() + patience_ms;
    fewest_active = std::min(fewest_active, active);
    if (try_steal(thief)) return true;
    if (gang_.now_ms() >= until_ms) return false;
  }
}

// Looks at each deque in turn, from the first victim on.
bool WorkPool::try_steal(unsigned thief) {
  const std::size_t first = first_victim(thief);
  for (std::size_t step = 0; step < workers_.size(); ++step) {
    Worker& victim = workers_[(first + step) % workers_.size()];
    simulation::note_read(&victim.deque);
    if (victim.deque.size() == 0) continue;
    // One thief at a time, or all idle workers would fall on each deque and on the terminator.
    // Relaxed: the deque is right with any number of thieves.
    simulation::note_read(&victim.has_thief);
    if (victim.has_thief.load(std::memory_order_relaxed)) continue;
    simulation::note_write(&victim.has_thief);
    simulation::end_turn();
    if (victim.has_thief.exchange(true, std::memory_order_relaxed)) continue;
    const bool has_stolen = steal_from(victim, workers_[thief]);
    simulation::note_write(&victim.has_thief);
    victim.has_thief.store(false, std::memory_order_relaxed);
    if (!has_stolen) continue;
    gang_.log(thief).add_steal();
    return true;
  }
  return false;
}

std::size_t WorkPool::first_victim(unsigned thief) {
  const auto any_other = [&] {
    return (thief + 1 + workers_[thief].random() % (workers_.size() - 1)) % workers_.size();
  };
  if (techniques_.steal_victim == StealVictim::next || workers_.size() == 1) return thief + 1;
  if (techniques_.steal_victim == StealVictim::random) return any_other();
  const auto tasks_of = [this](std::size_t index) {
    simulation::note_read(&workers_[index].deque);
    return workers_[index].deque.size();
  };
  const std::size_t first = any_other();
  const std::size_t second = any_other();
  return tasks_of(first) >= tasks_of(second) ? first : second;
}

// If it returns true, the thief is active.
bool WorkPool::steal_from(Worker& victim, Worker& thief) {
  const StealAmount amount = techniques_.steal_amount;
  const std::size_t available = std::min(victim.deque.size(), deque_capacity);
  if (available == 0) return false;
  simulation::note_write(&terminator_);
  simulation::note_write(&victim.deque);
  simulation::end_turn();
  if (!terminator_.try_activate()) return false;

  std::size_t wanted = amount == StealAmount::one ? 1 : divide_up(available, 2);
  if (amount == StealAmount::adaptive) wanted = portion_of(available, thief.last_was_brief);
  const std::size_t leftovers = thief.stack.size();
  for (; wanted > 0; --wanted) {
    const std::optional<Task> task = victim.deque.steal();
    if (!task) break;
    thief.stack.push(*task);
    // An array's ranges lie side by side. A thief that took them all would leave only crumbs, and
    // the array would pass whole from thief to thief.
    if (amount == StealAmount::adaptive && Range::is_range(*task)) break;
  }
  if (thief.stack.size() != leftovers) return true;
  deactivate();
  return false;
}

void WorkPool::deactivate() {
  simulation::note_write(&terminator_);
  if (terminator_.deactivate()) wake_leader();
}

// The leader sets its flag and then looks for news; others make news and then look at the flag.
// All of it is sequentially consistent, so at least one side sees the other.
void WorkPool::sleep_until_needed() {
  std::unique_lock lock(sleep_mutex_);
  leader_sleeps_.store(true);
  const auto has_tasks = [](const Worker& worker) { return worker.deque.size() != 0; };
  if (!terminator_.is_over() && std::ranges::none_of(workers_, has_tasks)) {
    const auto is_woken = [this] { return !leader_sleeps_.load(); };
    if (simulation::is_on()) {
      lock.unlock();
      VirtualCores::current->wait_until(is_woken, VirtualCores::Waiting::asleep);
    } else {
      needed_.wait(lock, is_woken);
    }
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

std::size_t WorkPool::peak_bytes() const {
  return std::max(peak_stack_bytes_, stacks_.resident_bytes()) + overflow_.peak_bytes() +
         workers_.size() * sizeof(Worker);
}

}  // namespace gclab
