// Memory managers other than gclab's heap, which go wherever a collector's name does.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/registry.hpp>
#include <gclab/bench/run.hpp>
#include <gclab/workloads/workload.hpp>

#include "run/request.hpp"

namespace gclab {

struct Peer {
  std::string name;
  std::string description;
  // Fills in what came of the run, with its flags. A run that fails is returned with its status.
  std::function<Run(const Registry&, const RunRequest&, const Workload&, const Arguments&)> run;
  // Empty if it can. An experiment shows the reason in place of figures.
  std::function<std::string(const Workload&)> why_cannot_run = [](const Workload&) { return ""; };
  // Whether a flag can change its runs. Null for a Java peer, whose Jvm knows.
  bool (*heeds)(std::string_view flag) = nullptr;
  bool has_threads = true;    // that -XX:ParallelGCThreads sets
  bool has_heap_size = true;  // that -Xmx sets
};

const std::vector<Peer>& all_peers();
const Peer* find_peer(std::string_view name);  // or null

}  // namespace gclab
