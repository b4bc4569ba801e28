#include <gclab/workloads/registry.hpp>

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/errors.hpp>

namespace gclab {

void WorkloadRegistry::add(Workload workload) {
  if (std::ranges::count(workloads_, workload.name, &Workload::name) != 0) {
    throw BadInput(fmt::format("a workload named '{}' is already registered", workload.name));
  }
  using Limits = std::numeric_limits<std::int64_t>;
  workload.parameters.push_back({"seed", 1, Limits::min(), Limits::max(), "of the random numbers"});
  if (std::ranges::count(workload.parameters, "mutators", &Parameter::name) == 0) {
    workload.parameters.push_back(
        {"mutators", 1, 1, Safepoint::max_mutators, "threads, each with its own copy and seed"});
  }
  workloads_.push_back(std::move(workload));
}

void WorkloadRegistry::set_peer_programs(std::string_view workload, PeerPrograms programs) {
  const_cast<Workload&>(find(workload)).peer_programs = std::move(programs);
}

const Workload& WorkloadRegistry::find(std::string_view name) const {
  const auto found = std::ranges::find(workloads_, name, &Workload::name);
  if (found != workloads_.end()) return *found;
  std::vector<std::string_view> known(workloads_.size());
  std::ranges::transform(workloads_, known.begin(), &Workload::name);
  throw BadInput(fmt::format(
      "there is no workload named '{}'; choose {}, a .lua scenario or an .hprof heap dump", name,
      fmt::join(known, ", ")));
}

WorkloadResult WorkloadRegistry::run(const Workload& workload, const Arguments& arguments,
                                     Heap& heap, Team::Epilogue epilogue) const {
  const auto compiled =
      std::find_if(programs_.rbegin(), programs_.rend(), [&](const Compiled& each) {
        return each.workload == workload.name && each.suits(heap.collector());
      });
  if (compiled == programs_.rend()) throw BadInput(workload.name + " is not in this registry");
  return Team{arguments, &heap, std::move(epilogue)}.run(compiled->program);
}

}  // namespace gclab
