#include <gclab/collectors/work/simulator.hpp>

#include <algorithm>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <deque>
#include <limits>
#include <new>
#include <optional>
#include <queue>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/units.hpp>

#include "work/fiber.hpp"

namespace gclab {
namespace {

constexpr double long_ago_ms = -std::numeric_limits<double>::infinity();
constexpr unsigned max_virtual_cores = 256;

// Which cores hold a cache line. It goes from writer to writer, so writers queue for it.
class SharedLine {
 public:
  // Each returns when the core has the line.
  double read(unsigned core, double now_ms, double transfer_ms) {
    if (holders_[core]) return now_ms;
    holders_.set(core);
    is_exclusive_ = false;
    return now_ms + transfer_ms;
  }

  double write(unsigned core, double now_ms, double transfer_ms) {
    if (is_exclusive_ && holders_[core]) return now_ms;
    holders_.reset().set(core);
    is_exclusive_ = true;
    if (now_ms < asked_at_ms_) return now_ms + transfer_ms;  // the other has only run ahead
    asked_at_ms_ = now_ms;
    return free_at_ms_ = std::max(now_ms, free_at_ms_) + transfer_ms;
  }

 private:
  std::bitset<max_virtual_cores> holders_{1};  // the leader has prepared the job
  bool is_exclusive_ = true;
  double asked_at_ms_ = long_ago_ms;
  double free_at_ms_ = long_ago_ms;
};

}  // namespace

// Each core with a call to make is running, or in `ready_`, or in `waiting_`. Core 0 leads.
class Simulator::Scheduler final : public VirtualCores {
 public:
  Scheduler(Simulator& simulator, unsigned count) : simulator_(simulator) {
    cores_.emplace_back(0).fiber.emplace();
    for (unsigned number = 1; number < count; ++number)
      cores_.emplace_back(number).fiber.emplace([this] { serve_calls(); });
  }

  void run(const std::function<void()>& leader) override {
    const std::lock_guard lock(mutex_);
    simulate(leader);
  }

  void run_unless_busy(const std::function<void()>& leader) override {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) simulate(leader);
  }

  double now_ms() override {
    if (current != this) return simulator_.now_ms();
    charge_work();
    return running_->now_ms;
  }

  void launch(Entry entry, void* argument) override {
    const double called_ms = now_ms();
    access(&backlog_, Access::write);  // a real launcher's queue has a lock
    Core& helper = *std::ranges::min_element(cores_.begin() + 1, cores_.end(), {}, [&](Core& core) {
      return std::tuple(core.entry != nullptr, sleeps(core, called_ms),
                        std::max(core.now_ms, called_ms));
    });
    if (sleeps(helper, called_ms)) {
      wake_sleepers(called_ms);
    } else {
      running_->now_ms += costs().spinning_helper.caller_ms;
    }
    if (helper.entry != nullptr) {
      backlog_.emplace(entry, argument);
    } else {
      std::tie(helper.entry, helper.argument) = std::pair(entry, argument);
      helper.now_ms = std::max(helper.now_ms, called_ms + costs().spinning_helper.arrival_ms);
      make_ready(helper);
    }
    restart_stopwatch();
  }

  void end_turn(double extra_ms) override {
    charge_work();
    running_->now_ms += extra_ms;
    release_waiters();
    make_ready(*running_);
    hand_over();
  }

  void wait_until(const std::function<bool()>& is_met, Waiting waiting) override {
    for (end_turn(0); !is_met(); hand_over()) {
      charge_work();
      release_waiters();
      waiting_.push_back({running_, &is_met, waiting});
    }
  }

  void access(const void* address, Access access) override {
    if (cores_.size() == 1) return;
    SharedLine& line = lines_[reinterpret_cast<std::uintptr_t>(address) / cache_line_bytes];
    Core& core = *running_;
    core.now_ms = access == Access::write
                      ? line.write(core.number, core.now_ms, costs().cache_line_ms)
                      : line.read(core.number, core.now_ms, costs().cache_line_ms);
  }

 private:
  struct Core {
    explicit Core(unsigned index) : number(index) {}

    unsigned number;
    double now_ms = long_ago_ms;  // of an idle core: when it began to spin
    Entry entry = nullptr;
    void* argument = nullptr;
    std::optional<Fiber> fiber;
  };
  struct Waiter {
    Core* core;
    const std::function<bool()>* is_met;
    Waiting waiting;
  };
  using Turn = std::pair<double, unsigned>;  // when, and whose

  const CoordinationCosts& costs() const { return simulator_.costs_; }

  void simulate(const std::function<void()>& leader) {
    const double real_start_ms = simulator_.real_ms_();
    const double start_ms = simulator_.now_ms();
    VirtualCores* const outer = std::exchange(current, this);
    running_ = &cores_[0];
    running_->now_ms = turn_start_ms_ = start_ms;
    restart_stopwatch();
    leader();
    const double duration_ms = now_ms() - start_ms;
    finish_late_calls();
    current = outer;
    lines_.clear();
    const double real_end_ms = simulator_.real_ms_();
    simulator_.record({real_start_ms, real_end_ms, real_end_ms - real_start_ms - duration_ms});
  }

  bool sleeps(const Core& core, double at_ms) const {
    return core.entry == nullptr && at_ms >= core.now_ms + costs().spinning_ms;
  }

  // As in oneTBB, they all wake: the caller wakes two, one after the other, and so does each that
  // has woken.
  void wake_sleepers(double called_ms) {
    const CoordinationCosts::Call wake = costs().sleeping_helper;
    std::vector<double> awake_ms{called_ms};  // the caller, and then each in the order of its call
    for (auto core = cores_.begin() + 1; core != cores_.end(); ++core) {
      if (!sleeps(*core, called_ms)) continue;
      const std::size_t waker = (awake_ms.size() - 1) / 2;
      const bool is_second = awake_ms.size() % 2 == 0;
      core->now_ms = awake_ms[waker] + (is_second ? wake.caller_ms : 0) + wake.arrival_ms;
      awake_ms.push_back(core->now_ms);
      if (waker == 0) running_->now_ms += wake.caller_ms;
    }
  }

  // They find nothing left to do, but their cores spin for a while afterwards.
  void finish_late_calls() {
    release_waiters();
    while (!ready_.empty() || !waiting_.empty()) {
      ready_.emplace(std::numeric_limits<double>::infinity(), 0);
      hand_over();
    }
  }

  [[noreturn]] void serve_calls() {
    for (Core& self = *running_;;) {
      restart_stopwatch();
      self.entry(self.argument);
      charge_work();
      release_waiters();
      if (backlog_.empty()) {
        self.entry = nullptr;
      } else {
        std::tie(self.entry, self.argument) = backlog_.front();
        backlog_.pop();
        make_ready(self);
      }
      hand_over();
    }
  }

  void make_ready(const Core& core) { ready_.emplace(core.now_ms, core.number); }

  // Those whose wait the running core has ended in this turn.
  void release_waiters() {
    std::erase_if(waiting_, [this](const Waiter& waiter) {
      if (!(*waiter.is_met)()) return false;
      const auto call = waiter.waiting == Waiting::asleep
                            ? costs().sleeping_helper
                            : CoordinationCosts::Call{0, costs().cache_line_ms};
      running_->now_ms += call.caller_ms;
      waiter.core->now_ms = std::max(waiter.core->now_ms, turn_start_ms_ + call.arrival_ms);
      make_ready(*waiter.core);
      return true;
    });
  }

  void hand_over() {
    while (ready_.empty()) {  // all wait for a real thread, such as a mutator
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      release_waiters();
    }
    Core& previous = *std::exchange(running_, &cores_[ready_.top().second]);
    ready_.pop();
    turn_start_ms_ = running_->now_ms;
    if (running_ != &previous) previous.fiber->switch_to(*running_->fiber);
    restart_stopwatch();
  }

  // The scheduler's own time falls between these two, and is charged to nobody.
  void charge_work() {
    const double since_ms = std::exchange(stopwatch_ms_, simulator_.work_ms_());
    const double slowdown = running_->number == 0 ? 1 : costs().helper_slowdown;
    running_->now_ms += (stopwatch_ms_ - since_ms) * slowdown;
  }
  void restart_stopwatch() { stopwatch_ms_ = simulator_.work_ms_(); }

  Simulator& simulator_;
  std::mutex mutex_;  // held throughout a job
  std::deque<Core> cores_;
  Core* running_ = nullptr;
  double turn_start_ms_ = 0;
  double stopwatch_ms_ = 0;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
  std::vector<Waiter> waiting_;
  std::queue<std::pair<Entry, void*>> backlog_;  // calls that found every core busy
  std::unordered_map<std::uintptr_t, SharedLine> lines_;
};

// Asking the system costs a tenth of a batch. A thread cannot lose its core and regain it within a
// short interval, so only the long ones need that.
double running_ms() {
  constexpr double short_ms = 0.03;
  static const Clock clock;
  thread_local double last_ms = clock.now_ms();
  thread_local double wall_less_cpu_ms = last_ms - thread_cpu_ms();
  thread_local double lost_ms = 0;
  const double now_ms = clock.now_ms();
  const double interval_ms = now_ms - std::exchange(last_ms, now_ms);
  if (interval_ms > short_ms) {
    const double before_ms = std::exchange(wall_less_cpu_ms, now_ms - thread_cpu_ms());
    lost_ms += std::clamp(wall_less_cpu_ms - before_ms, 0.0, interval_ms);
  }
  return now_ms - lost_ms;
}

void Simulator::use_clocks(TimeSource real_ms, TimeSource work_ms) {
  real_ms_ = std::move(real_ms);
  work_ms_ = std::move(work_ms);
}

std::unique_ptr<VirtualCores> Simulator::make_cores(unsigned count) {
  if (count > max_virtual_cores) fail_check("a simulated gang has more than 256 workers");
  most_cores_ = std::max(most_cores_, count);
  return std::make_unique<Scheduler>(*this, count);
}

void Simulator::launch(Entry entry, void* argument) {
  if (!real_launcher_) throw std::bad_alloc();  // in a forked child
  real_launcher_->launch(entry, argument);
}

double Simulator::now_ms() {
  const std::lock_guard lock(mutex_);
  return real_ms_() - saved_ms_;
}

void Simulator::record(const Job& job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(job);
  saved_ms_ += job.saved_ms;
}

// A pause may begin within a concurrent job, which then counts in proportion.
double Simulator::virtual_ms(double real_ms) const {
  double saved_ms = saved_before_ms_;
  for (const Job& job : jobs_) {
    if (real_ms >= job.end_ms) {
      saved_ms += job.saved_ms;
    } else if (real_ms > job.start_ms) {
      saved_ms += job.saved_ms * (real_ms - job.start_ms) / (job.end_ms - job.start_ms);
    }
  }
  return real_ms - saved_ms;
}

// The workers' spans are on the virtual clock already.
Pause Simulator::on_virtual_clock(Pause pause) {
  const std::lock_guard lock(mutex_);
  std::erase_if(jobs_, [&](const Job& job) {
    if (job.end_ms > pause.start_ms) return false;
    saved_before_ms_ += job.saved_ms;
    return true;
  });
  const auto convert = [this](double start_ms, double& duration_ms) {
    duration_ms = std::max(0.0, virtual_ms(start_ms + duration_ms) - virtual_ms(start_ms));
    return virtual_ms(start_ms);
  };
  convert(pause.start_ms, pause.safepoint_ms);
  if (pause.young_attempt) convert(pause.start_ms, pause.young_attempt->duration_ms);
  pause.start_ms = convert(pause.start_ms, pause.duration_ms);
  for (Phase& phase : pause.phases) phase.start_ms = convert(phase.start_ms, phase.duration_ms);
  for (WorkerRecord& worker : pause.workers)
    worker.idle_ms = std::max(0.0, pause.duration_ms - worker.busy_ms);
  pause.user_ms = pause.system_ms = 0;  // which were the simulation's
  return pause;
}

}  // namespace gclab
