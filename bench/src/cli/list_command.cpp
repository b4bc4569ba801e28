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

class ListCommand final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax;
    syntax.name = "list";
    syntax.summary = "List the collectors, workloads or flags";
    syntax.examples = {"gclab list workloads", "gclab list flags"};
    syntax.operands = {
        {"WHAT", "collectors, workloads or flags", store_in(what_), Syntax::Count::at_most_one}};
    return syntax;
  }

  ExitStatus execute(const Registry& registry) override {
    if (what_ == "collectors") {
      list_collectors(registry.collectors);
    } else if (what_ == "workloads") {
      list_workloads(registry.workloads);
    } else if (what_ == "flags") {
      fmt::print("{}", flag_listing());
    } else if (what_.empty()) {
      list_collectors(registry.collectors);
      fmt::print("\n");
      list_workloads(registry.workloads);
      fmt::print("\n`gclab list flags` shows the JVM flags.\n");
    } else {
      throw BadInput(fmt::format("cannot list '{}'; choose collectors, workloads or flags", what_));
    }
    return ExitStatus::done;
  }

 private:
  std::string what_;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace gclab
