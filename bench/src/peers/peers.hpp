// Memory managers other than gclab's heap, which go wherever a collector's name does.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/run.hpp>
#include <gclab/workloads/workload.hpp>

#include "run/request.hpp"

namespace gclab {

struct Peer {
  std::string name;
  std::string description;
  // Fills in what came of the run, with its flags. A run that fails is returned with its status.
  std::function<Run(const RunRequest&, const Workload&, const Arguments&)> run;
};

const std::vector<Peer>& all_peers();
const Peer* find_peer(std::string_view name);  // or null

}  // namespace gclab
