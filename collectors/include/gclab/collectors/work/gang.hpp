// The workers of a collection: the collecting thread, and helpers that it summons.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gclab/collectors/work/launcher.hpp>
#include <gclab/collectors/work/virtual_cores.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/events.hpp>
#include <gclab/heap/fork.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

// What one worker did in the current collection. Only that worker writes it.
class alignas(cache_line_bytes) WorkerLog {
 public:
  void add_span(WorkerSpan::State state, double start_ms, double end_ms);
  void add_objects(std::uint64_t count) { record_.objects += count; }
  double busy_ms() const { return record_.busy_ms; }
  void add_steal() { ++record_.steals; }
  WorkerRecord take();

 private:
  WorkerRecord record_;
};

// A job never waits for a helper to arrive: the leader, worker 0, can finish it alone. Helpers
// enter while it is open, and leave when they find nothing to do, so none sleeps inside.
class Gang {
 public:
  // Waking a helper costs the leader about a third of this, so shorter jobs wake none.
  static constexpr double summon_after_ms = 0.03;
  static constexpr double spinning_ms = 0.1;  // for about so long, an idle helper stays awake
  static constexpr std::size_t fan_out = 4;   // the most helpers that one worker calls at a time

  // A gang of one starts no thread. A null launcher means oneTBB's, and a Simulator means
  // that the workers take turns on the thread that runs a job.
  explicit Gang(unsigned size, std::shared_ptr<Launcher> launcher = nullptr);

  unsigned size() const { return static_cast<unsigned>(logs_.size()); }

  // Between these two calls, jobs are timed and logged.
  void begin_collection(const Clock& clock);
  void end_collection(Pause& pause);
  double take_helpers_ms();  // how long they were busy, in jobs that belong to no collection
  double now_ms() const { return cores_ ? cores_->now_ms() : clock_.now_ms(); }
  WorkerLog& log(unsigned worker) { return logs_[worker]; }

  // Calls `job(0)` here, and `job(worker)` on each helper that arrives meanwhile. No two calls at
  // once share a worker number. Returns when all have returned. `job` must not throw.
  void run(const std::function<void(unsigned worker)>& job);

  // Within a job: calls for so many more helpers, unless all are here or on their way.
  void summon(std::size_t count = 1);
  // When a job that begins now should first summon: at once, if the helpers are still awake.
  double summon_from_ms() const;

  // Wakes the helpers ahead of a job, if the last collection was long enough to use them.
  void wake_ahead();

  // The idle task is work for a helper that no job needs. It calls `step` until that returns false
  // or the helper is summoned. Setting one may wait for the old one to end, and `step` must not
  // throw.
  void set_idle_task(std::function<bool()> step);
  void start_idle_task();  // from any thread; it does nothing if it is under way

  // Calls `visit` once for each index below `count`. Indices are claimed in rising order.
  void for_each(std::size_t count, const std::function<void(unsigned worker, std::size_t)>& visit);

  // Calls `visit(worker, item)` once for each item, for work too light to claim one by one.
  template <class T, class Visit>
  void for_each_item(std::span<T> items, std::size_t chunk, Visit visit) {
    for_each(divide_up(items.size(), chunk), [&](unsigned worker, std::size_t index) {
      const std::span<T> rest = items.subspan(index * chunk);
      for (T& item : rest.first(std::min(chunk, rest.size()))) visit(worker, item);
    });
  }

 private:
  struct Gate;
  struct HelperCall;

  void lead(const std::function<void(unsigned worker)>& job);
  void make_way_if_overdue();
  bool call_helper();
  bool send_helper(Launcher* launcher, void (Gate::*task)(), int cpu_to_avoid) noexcept;
  static void help(void* call) noexcept;
  void go_on_alone();

  std::shared_ptr<Launcher> launcher_;   // null in a forked child
  std::unique_ptr<VirtualCores> cores_;  // null unless the launcher is a Simulator
  std::shared_ptr<Gate> gate_;           // a late helper may reach it after the gang is gone
  std::vector<WorkerLog> logs_;
  Clock clock_;
  bool expects_work_ = true;
  std::atomic<bool> is_woken_ahead_ = false;  // it orders nothing
  double awake_until_ms_ = 0;                 // a guess at when the helpers fall asleep
  double overdue_at_ms_ = 0;                  // when the leader next makes way for a missing helper
  AfterFork after_fork_{[this] { go_on_alone(); }};
};

}  // namespace gclab
