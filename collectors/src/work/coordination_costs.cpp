// The microbenchmark behind a simulation. Each time is the lower quartile of many short trials,
// since other programs only ever add to one.
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <span>
#include <thread>
#include <vector>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/collectors/work/gang.hpp>
#include <gclab/collectors/work/simulator.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr int cost_trials = 24;
constexpr double time_slice_ms = 1;  // the shortest; a wake-up on an idle core takes a twentieth

struct CopiedNode {
  std::size_t header;
  std::size_t body;
};

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples[static_cast<std::size_t>(share * static_cast<double>(samples.size()))];
}

double lower_quartile(const std::vector<double>& samples) { return quantile(samples, 0.25); }

// Two that this thread may run on.
std::vector<int> two_cpus() {
  std::vector<int> cpus;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  // Neighbouring numbers, or the two halves of the list, may be threads of one core.
  if (cpus.size() > 2) cpus = {cpus.front(), cpus.back()};
  return cpus;
}

void pin_to(int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  sched_setaffinity(0, sizeof only, &only);
}

// Two threads take turns to add one to a counter.
double time_cache_line(int one_cpu, int other_cpu) {
  constexpr int trips = 50;
  alignas(cache_line_bytes) std::atomic<int> count = 0;
  const auto play = [&count](int cpu, int next) {
    pin_to(cpu);
    std::vector<double> samples;
    for (int trial = 0; trial < cost_trials; ++trial) {
      const Clock clock;
      for (int trip = 0; trip < trips; ++trip, next += 2) {
        wait_until([&] { return count.load() == next; });
        count.store(next + 1);
      }
      samples.push_back(clock.now_ms() / (2 * trips));
    }
    return lower_quartile(samples);
  };
  double transfer_ms = 0;
  std::thread one([&] { transfer_ms = play(one_cpu, 0); });
  std::thread other(play, other_cpu, 1);
  one.join();
  other.join();
  return transfer_ms;
}

// Rivals leave a thread half of its core at most, over several of the scheduler's time slices.
bool has_a_core_to_itself() {
  const Clock clock;
  const double start_ms = thread_cpu_ms();
  while (clock.now_ms() < 50) spin_hint();
  return thread_cpu_ms() - start_ms > 0.7 * clock.now_ms();
}

// A new gang has called its helper already. If that call finds the gate shut, it still counts as on
// its way for a moment, and a single summons in that moment would bring nobody.
void meet_helper(Gang& gang) {
  std::atomic<bool> has_come = false;
  std::atomic<bool> may_leave = false;  // not before the last summons, which would call it again
  gang.run([&](unsigned worker) {
    if (worker != 0) {
      has_come = true;
      return wait_until([&may_leave] { return may_leave.load(); });
    }
    wait_until([&] {
      gang.summon();
      return has_come.load();
    });
    may_leave = true;
  });
}

// Summons the gang's helper, each time after it has had `rest` since it last came.
CoordinationCosts::Call time_call(Gang& gang, std::chrono::microseconds rest) {
  std::vector<double> caller;
  std::vector<double> arrival;
  for (int trial = 0; trial < cost_trials; ++trial) {
    std::this_thread::sleep_for(rest);
    const Clock clock;
    std::atomic<bool> has_come = false;
    gang.run([&](unsigned worker) {
      if (worker == 0) gang.summon();
      (worker == 0 ? caller : arrival).push_back(clock.now_ms());
      if (worker != 0) has_come = true;
      wait_until([&has_come] { return has_come.load(); });
    });
  }
  return {lower_quartile(caller), lower_quartile(arrival)};
}

// Like an evacuation, it copies each node and leaves a forwarding address behind.
[[gnu::noinline]] void evacuate_nodes(std::span<CopiedNode> from, std::span<CopiedNode> to) {
  for (std::size_t index = 0; index < from.size(); ++index) {
    CopiedNode& node = from[from.size() - 1 - index];
    to[index] = node;
    node.header = index;
  }
}

// The leader writes nodes while the helper sleeps, as a program does before a pause. Then one of
// the two evacuates them. The helper's core has been idle, and its cache lacks the nodes.
double time_helper_slowdown(Gang& gang) {
  std::vector<CopiedNode> from(4 * MB / sizeof(CopiedNode));
  std::vector<CopiedNode> to(from.size());
  std::array<std::vector<double>, 2> copy_ms;  // by worker
  for (unsigned trial = 0; trial < 2 * cost_trials; ++trial) {
    for (const Clock rest; rest.now_ms() < 2;) std::ranges::fill(from, CopiedNode{trial, trial});
    std::atomic<bool> is_done = false;
    gang.run([&, copier = trial % 2](unsigned worker) {
      if (worker == copier) {
        const double start_ms = thread_cpu_ms();
        evacuate_nodes(from, to);
        copy_ms[worker].push_back(thread_cpu_ms() - start_ms);
        is_done = true;
      } else {
        gang.summon();
      }
      wait_until([&is_done] { return is_done.load(); });
    });
  }
  // Medians, since here the usual case is wanted, and CPU time leaves other programs out.
  return std::max(1.0, quantile(copy_ms[1], 0.5) / quantile(copy_ms[0], 0.5));
}

}  // namespace

CoordinationCosts CoordinationCosts::measure() {
  CoordinationCosts costs;
  const std::vector<int> cpus = two_cpus();
  const std::shared_ptr<Launcher> launcher = make_tbb_launcher(1);
  if (cpus.size() < 2 || !launcher || !has_a_core_to_itself()) return {};
  costs.cache_line_ms = time_cache_line(cpus[0], cpus[1]);
  Gang gang(2, launcher);
  meet_helper(gang);
  costs.sleeping_helper = time_call(gang, std::chrono::milliseconds(2));
  if (costs.sleeping_helper.arrival_ms > time_slice_ms) return {};  // it queued for a core
  costs.spinning_helper = time_call(gang, {});
  costs.helper_slowdown = time_helper_slowdown(gang);
  costs.are_measured = true;
  return costs;
}

}  // namespace gclab
