// --simulate-threads: a run repeated under the simulator, once for each number of workers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

class Clock;
class Simulator;
struct CoordinationCosts;

struct SimulationRequest {
  std::vector<unsigned> workers;  // none, for no simulation
  double bandwidth_gb_per_s = 200;

  bool is_wanted() const { return !workers.empty(); }
  std::vector<std::string> words() const;  // that ask for it on a command line
};

// One of the repeated runs. Whoever performs it gives the heap its launcher, and it the pauses.
class SimulatedRepetition {
 public:
  SimulatedRepetition(unsigned workers, const CoordinationCosts& costs, double bandwidth_gb_per_s);

  unsigned workers() const { return result_.workers; }
  const std::shared_ptr<Simulator>& launcher() const { return simulator_; }

  // Once the heap is made. Throws BadInput if its collector has not taken the launcher.
  void begin(const Clock& heap_clock, const std::string& collector);
  void add(const Pause& real);
  SimulatedRun take() && { return std::move(result_); }

 private:
  std::shared_ptr<Simulator> simulator_;
  double bytes_per_ms_;
  SimulatedRun result_;
};

// Adds the simulation to a run that has ended well. `repeat` performs the same run again.
void simulate(Run& run, const SimulationRequest& request,
              const std::function<Run(SimulatedRepetition&)>& repeat);

}  // namespace gclab
