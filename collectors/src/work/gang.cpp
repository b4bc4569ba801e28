#include <gclab/collectors/work/gang.hpp>

#include <sched.h>

#include <atomic>
#include <limits>
#include <mutex>
#include <new>
#include <tuple>
#include <utility>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/collectors/work/simulator.hpp>

namespace gclab {
namespace {

// When mutators have kept every core busy, Linux often wakes a helper on the leader's core and
// leaves it queued there for a whole tick, while the cores of the parked mutators idle. So the
// leader yields once if no helper has come, and the first helper moves off the leader's core.
constexpr double helper_overdue_ms = 0.25;

void move_off(int cpu) {
  cpu_set_t allowed;
  if (sched_getcpu() != cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

void WorkerLog::add_span(WorkerSpan::State state, double start_ms, double end_ms) {
  const bool is_busy = state == WorkerSpan::State::busy;
  if (is_busy) record_.busy_ms += end_ms - start_ms;

  // Totals are exact, but the picture drops gaps too short to see. The more spans there are, the
  // more it drops, which bounds a long collection's record.
  std::vector<WorkerSpan>& spans = record_.spans;
  const double visible_ms = 0.01 * (1 + static_cast<double>(spans.size() * spans.size()) / 64);
  if (!is_busy && end_ms - start_ms < visible_ms) return;
  if (!spans.empty() && spans.back().state == state &&
      start_ms - spans.back().start_ms - spans.back().duration_ms < visible_ms) {
    spans.back().duration_ms = end_ms - spans.back().start_ms;
  } else {
    try {
      spans.push_back({state, start_ms, end_ms - start_ms});
    } catch (const std::bad_alloc&) {
      // The picture lacks a span, and the collection goes on.
    }
  }
}

WorkerRecord WorkerLog::take() { return std::exchange(record_, {}); }

struct Gang::Gate {
  static constexpr unsigned open = 1U << 31;

  explicit Gate(unsigned size) : is_taken(size) {}

  // Acquire pairs with the release that opened the gate: the job and its data are visible.
  bool try_enter() {
    unsigned seen = state.load(std::memory_order_relaxed);
    while ((seen & open) != 0) {
      simulation::note_write(&state);
      if (state.compare_exchange_weak(seen, seen + 1, std::memory_order_acquire)) return true;
    }
    return false;
  }

  // There are as many numbers as helpers can be summoned. Acquire and release hand a number's
  // worker state from one helper to the next.
  void work() {
    unsigned worker = 1;
    while (is_taken[worker].load(std::memory_order_relaxed) ||
           is_taken[worker].exchange(true, std::memory_order_acquire)) {
      worker = worker + 1 < is_taken.size() ? worker + 1 : 1;
    }
    simulation::note_write(&is_taken[worker]);
    (*job)(worker);
    is_taken[worker].store(false, std::memory_order_release);
  }

  void join() {
    const bool entered = try_enter();
    if (entered) work();
    simulation::end_turn();
    simulation::note_write(&state);
    summoned.fetch_sub(1, std::memory_order_relaxed);
    if (entered) state.fetch_sub(1, std::memory_order_release);
  }

  bool take_idle_step() {
    const std::lock_guard lock(idle_task_mutex);
    return idle_task && idle_task();
  }
  void run_idle_task() {
    while (summoned.load(std::memory_order_relaxed) == 0 && take_idle_step()) {
    }
    is_idling.store(false, std::memory_order_relaxed);
  }

  std::atomic<unsigned> state = 0;     // `open`, plus the helpers inside
  std::atomic<unsigned> summoned = 0;  // helpers inside or on their way; it orders nothing
  std::vector<std::atomic<bool>> is_taken;
  const std::function<void(unsigned)>* job = nullptr;
  std::atomic<bool> is_idling = false;  // it orders nothing
  std::mutex idle_task_mutex;
  std::function<bool()> idle_task;
};

// Carries a share in the gate to a helper.
struct Gang::HelperCall {
  std::shared_ptr<Gate> gate;
  void (Gate::*task)();
  int cpu_to_avoid;                     // or -1
  std::atomic<bool> is_issued = false;  // repeats the launcher's ordering where TSan can see it
};

Gang::Gang(unsigned size, std::shared_ptr<Launcher> launcher)
    : launcher_(launcher || size == 1 ? std::move(launcher) : make_tbb_launcher(size - 1)),
      gate_(std::make_shared<Gate>(size)),
      logs_(size) {
  if (auto* simulator = dynamic_cast<Simulator*>(launcher_.get())) {
    cores_ = simulator->make_cores(size);
  } else {
    for (unsigned helper = 1; helper < size; ++helper) call_helper();  // to start its thread now
  }
}

// One call is enough: oneTBB then wakes the whole arena, each thread two more.
void Gang::wake_ahead() {
  if (!expects_work_) return;
  const auto call = [this] { call_helper(); };
  cores_ ? cores_->run_unless_busy(call) : call();
  is_woken_ahead_.store(true, std::memory_order_relaxed);
}

void Gang::begin_collection(const Clock& clock) {
  clock_ = clock;
  if (is_woken_ahead_.exchange(false, std::memory_order_relaxed))
    awake_until_ms_ = now_ms() + spinning_ms;
  for (WorkerLog& each : logs_) each.take();
}

double Gang::take_helpers_ms() {
  double busy_ms = -logs_[0].busy_ms();
  for (WorkerLog& each : logs_) busy_ms += each.take().busy_ms;
  return busy_ms;
}

// The helpers have vanished, perhaps holding the gate's mutex or the launcher's.
void Gang::go_on_alone() {
  renew(*gate_, size());
  if (!cores_) renew(launcher_);
}

void Gang::end_collection(Pause& pause) {
  pause.workers.resize(std::max(pause.workers.size(), logs_.size()));
  for (std::size_t worker = 0; worker < logs_.size(); ++worker) {
    WorkerRecord done = logs_[worker].take();
    if (worker == 0) expects_work_ = done.busy_ms > 4 * summon_after_ms;
    WorkerRecord& total = pause.workers[worker];  // a pause may hold a young and a full collection
    total.objects += done.objects;
    total.steals += done.steals;
    total.busy_ms += done.busy_ms;
    if (total.spans.empty()) total.spans.swap(done.spans);
    total.spans.insert(total.spans.end(), done.spans.begin(), done.spans.end());
  }
}

void Gang::run(const std::function<void(unsigned)>& job) {
  cores_ ? cores_->run([&] { lead(job); }) : lead(job);
}

void Gang::lead(const std::function<void(unsigned)>& job) {
  gate_->job = &job;
  overdue_at_ms_ = now_ms() + helper_overdue_ms;
  gate_->state.store(Gate::open, std::memory_order_release);
  job(0);
  simulation::end_turn();
  simulation::note_write(&gate_->state);
  gate_->state.fetch_and(~Gate::open, std::memory_order_relaxed);
  const bool had_help = gate_->summoned.load(std::memory_order_relaxed) != 0;
  // Acquire pairs with each helper's release on leaving: its work is visible.
  wait_until([this] { return gate_->state.load(std::memory_order_acquire) == 0; });
  if (had_help) awake_until_ms_ = now_ms() + spinning_ms;
}

double Gang::summon_from_ms() const {
  const double now = now_ms();
  return now < awake_until_ms_ ? now : now + summon_after_ms;
}

void Gang::summon(std::size_t count) {
  if (gate_->summoned.load(std::memory_order_relaxed) != 0) make_way_if_overdue();
  while (count-- > 0 && call_helper()) {
  }
}

// Returns false if it is no use to call another.
bool Gang::call_helper() {
  unsigned summoned = gate_->summoned.load(std::memory_order_relaxed);
  simulation::note_read(&gate_->summoned);
  if (summoned + 1 == size()) return false;
  simulation::note_write(&gate_->summoned);
  if (!gate_->summoned.compare_exchange_strong(summoned, summoned + 1, std::memory_order_relaxed))
    return true;
  const int cpu_to_avoid = summoned == 0 && !cores_ ? sched_getcpu() : -1;
  if (send_helper(cores_ ? cores_.get() : launcher_.get(), &Gate::join, cpu_to_avoid)) return true;
  gate_->summoned.fetch_sub(1, std::memory_order_relaxed);
  return false;
}

void Gang::set_idle_task(std::function<bool()> step) {
  const std::lock_guard lock(gate_->idle_task_mutex);
  gate_->idle_task = std::move(step);
}

void Gang::start_idle_task() {
  if (size() == 1 || gate_->summoned.load(std::memory_order_relaxed) != 0) return;
  if (gate_->is_idling.exchange(true, std::memory_order_relaxed)) return;
  if (!send_helper(launcher_.get(), &Gate::run_idle_task, sched_getcpu()))
    gate_->is_idling.store(false, std::memory_order_relaxed);
}

// No job needs a helper, so it is no error if there is no memory to call one.
bool Gang::send_helper(Launcher* launcher, void (Gate::*task)(), int cpu_to_avoid) noexcept {
  if (launcher == nullptr) return false;
  try {
    std::unique_ptr<HelperCall> call{new HelperCall{gate_, task, cpu_to_avoid}};
    call->is_issued.store(true, std::memory_order_release);
    launcher->launch(&help, call.get());
    std::ignore = call.release();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void Gang::make_way_if_overdue() {
  const bool is_lone_leader = gate_->state.load(std::memory_order_relaxed) == Gate::open;
  if (!is_lone_leader || cores_ || now_ms() < overdue_at_ms_) return;
  overdue_at_ms_ = std::numeric_limits<double>::infinity();
  std::this_thread::yield();
}

void Gang::help(void* call) noexcept {
  const std::unique_ptr<HelperCall> owned(static_cast<HelperCall*>(call));
  static_cast<void>(owned->is_issued.load(std::memory_order_acquire));
  if (owned->cpu_to_avoid >= 0) move_off(owned->cpu_to_avoid);
  std::invoke(owned->task, *owned->gate);
}

void Gang::for_each(std::size_t count, const std::function<void(unsigned, std::size_t)>& visit) {
  if (count == 0) return;
  // Relaxed: it only deals out indices.
  alignas(cache_line_bytes) std::atomic<std::size_t> next = 0;
  const double summon_at_ms = summon_from_ms();
  run([&, count, summon_at_ms](unsigned worker) {
    const double start_ms = now_ms();
    bool is_long = false;
    for (std::size_t index; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
      simulation::note_write(&next);
      is_long = is_long || (size() > 1 && now_ms() >= summon_at_ms);
      if (is_long) summon(std::min(count - index - 1, fan_out));
      visit(worker, index);
      simulation::end_turn();
    }
    log(worker).add_span(WorkerSpan::State::busy, start_ms, now_ms());
  });
}

}  // namespace gclab
