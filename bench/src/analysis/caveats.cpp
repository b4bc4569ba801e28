#include "analysis/caveats.hpp"

#include <algorithm>

namespace gclab {

std::vector<std::string> simulation_caveats(std::span<const Run> runs) {
  const auto met_busy_cores = [](const Run& run) {
    return run.simulation && !run.simulation->costs_are_measured && run.machine.cores > 1;
  };
  if (std::ranges::none_of(runs, met_busy_cores)) return {};
  return {
      "Other programs held the cores, so the simulated speed-ups are unreliable. Simulate again on "
      "an idle machine."};
}

std::vector<std::string> caveats_of(std::span<const Run> runs) {
  std::vector<std::string> caveats = simulation_caveats(runs);
  for (const Run& run : runs) {
    if (!run.log) continue;
    for (const std::string& caveat : run.log->caveats)
      caveats.push_back(run.workload + ": " + caveat);
  }
  return caveats;
}

}  // namespace gclab
