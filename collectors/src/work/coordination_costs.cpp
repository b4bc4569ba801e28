// The microbenchmark behind a simulation. Each figure is the lower quartile of many short trials,
// since other programs only ever add to one.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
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

double lower_quartile(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 4];
}

// The first two that this thread may run on.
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

}  // namespace

CoordinationCosts CoordinationCosts::measure() {
  CoordinationCosts costs;
  const std::vector<int> cpus = two_cpus();
  const std::shared_ptr<Launcher> launcher = make_tbb_launcher(1);
  if (cpus.size() < 2 || !launcher) return costs;
  costs.cache_line_ms = time_cache_line(cpus[0], cpus[1]);
  Gang gang(2, launcher);
  costs.sleeping_helper = time_call(gang, std::chrono::milliseconds(2));
  costs.spinning_helper = time_call(gang, {});
  costs.are_measured = true;
  return costs;
}

}  // namespace gclab
