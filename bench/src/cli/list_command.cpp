// gclab list: what the other commands can be given.
#include <fmt/format.h>

#include <gclab/bench/registry.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

#include "cli/commands.hpp"
#include "run/peers/peers.hpp"

namespace gclab {
namespace {

void list_collectors(const CollectorRegistry& registry) {
  fmt::print("Collectors:\n");
  for (const CollectorEntry& collector : registry.collectors()) {
    fmt::print("  {:<20} {}\n", collector.name, collector.description);
  }
  fmt::print("\nPeers:\n");
  for (const Peer& peer : all_peers()) fmt::print("  {:<20} {}\n", peer.name, peer.description);
}

void list_workloads(const WorkloadRegistry& registry) {
  fmt::print("Workloads, with their parameters' defaults and the heap that goes with those:\n");
  for (const Workload& workload : registry.workloads()) {
    fmt::print("\n  {}: {}\n", workload.name, workload.description);
    for (const Parameter& parameter : workload.parameters) {
      fmt::print("    {:<24} {}\n", fmt::format("{}={}", parameter.name, parameter.fallback),
                 parameter.description);
    }
    fmt::print("    default heap: {} MB\n",
               workload.default_heap_bytes(workload.parse_arguments({})) / MB);
  }
}

}  // namespace

ExitStatus list_command(const Registry& registry, const std::string& what) {
  if (what == "collectors") {
    list_collectors(registry.collectors);
  } else if (what == "workloads") {
    list_workloads(registry.workloads);
  } else if (what == "flags") {
    fmt::print("{}", flag_listing(registry.collectors.collectors()));
  } else if (what.empty()) {
    list_collectors(registry.collectors);
    fmt::print("\n");
    list_workloads(registry.workloads);
    fmt::print("\n`gclab list flags` shows the JVM flags.\n");
  } else {
    throw BadInput(fmt::format("cannot list '{}'; choose collectors, workloads or flags", what));
  }
  return ExitStatus::done;
}

}  // namespace gclab
