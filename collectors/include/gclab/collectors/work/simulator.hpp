// Simulates more cores than the machine has. Given as Options::launcher, it has each Gang run its
// workers one at a time on one thread, under a virtual clock. They run the real algorithms on the
// real heap, and each is charged the time that its work took, and the Costs of working together.
//
// The heap's clock stays real, so policies see how long the simulation took. A listener gets the
// simulated times of each pause from on_virtual_clock().
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include <gclab/collectors/work/gang.hpp>
#include <gclab/collectors/work/launcher.hpp>
#include <gclab/collectors/work/virtual_cores.hpp>
#include <gclab/heap/events.hpp>

namespace gclab {

// What workers pay to work together. The defaults are round figures for a server of today.
struct CoordinationCosts {
  struct Call {
    double caller_ms;   // until the caller goes on
    double arrival_ms;  // until the helper starts
  };

  double cache_line_ms = 100e-6;  // to fetch one that another core has written
  Call spinning_helper = {1e-3, 2e-3};
  Call sleeping_helper = {10e-3, 50e-3};
  double spinning_ms = Gang::spinning_ms;  // how long a helper spins before it sleeps
  double helper_slowdown = 1;  // how much longer a helper takes than the leader, for the same work
  bool are_measured = false;

  // Times cache lines and calls between two of this machine's cores, in some 0.3 s. Without two
  // idle cores there is nothing to time, and it returns the defaults.
  static CoordinationCosts measure();
};

// Milliseconds for which the calling thread has had a core: thread_cpu_ms(), but cheap to read.
double running_ms();

class Simulator final : public Launcher {
 public:
  using TimeSource = std::function<double()>;

  explicit Simulator(const CoordinationCosts& costs) : costs_(costs) {}

  // Before the first job: the clock that times pauses, and the one that times a worker's turn.
  void use_clocks(TimeSource real_ms, TimeSource work_ms = running_ms);

  // For a gang of that size, which must keep the simulator alive.
  std::unique_ptr<VirtualCores> make_cores(unsigned count);
  unsigned most_cores() const { return most_cores_; }  // of any gang so far

  // Work outside any job, such as a gang's idle task, gets one real thread.
  void launch(Entry entry, void* argument) override;

  // The pause with each job's real duration replaced by its simulated one. Pauses come in order.
  Pause on_virtual_clock(Pause pause);

 private:
  class Scheduler;

  struct Job {
    double start_ms;  // both real
    double end_ms;
    double saved_ms;  // how much less it took on the virtual clock
  };

  double now_ms();
  void record(const Job& job);
  double virtual_ms(double real_ms) const;

  const CoordinationCosts costs_;
  TimeSource real_ms_ = running_ms;
  TimeSource work_ms_ = running_ms;
  unsigned most_cores_ = 0;
  std::shared_ptr<Launcher> real_launcher_ = make_tbb_launcher(1);

  std::mutex mutex_;            // for the rest: a concurrent cycle runs jobs on a thread of its own
  std::vector<Job> jobs_;       // that a pause to come may include
  double saved_before_ms_ = 0;  // by all earlier jobs
  double saved_ms_ = 0;         // by all jobs
};

}  // namespace gclab
