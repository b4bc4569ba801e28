#include "analysis/caveats.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace gclab {

std::vector<std::string> simulation_caveats(std::span<const Run> runs) {
  const auto met_busy_cores = [](const Run& run) {
    return run.simulation && !run.simulation->costs_are_measured && run.machine.cores > 1;
  };
  std::vector<std::string> caveats;
  if (std::ranges::any_of(runs, met_busy_cores)) {
    caveats.emplace_back(
        "Other programs held the cores, so the simulated speed-ups are unreliable. "
        "Simulate again on an idle machine.");
  }
  for (const Run& run : runs) {
    for (const std::string& why : run.not_simulated) {
      std::string caveat =
          fmt::format("No simulated speed-up for {} under {}, as {}.", run.workload,
                      run.trial ? run.trial->contender : run.collector, why);
      if (std::ranges::count(caveats, caveat) == 0) caveats.push_back(std::move(caveat));
    }
  }
  return caveats;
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
