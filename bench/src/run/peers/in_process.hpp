// The peers that run a workload's own C++ source, in this process.
#pragma once

#include "run/peers/peers.hpp"

namespace gclab {

Peer jemalloc_peer();
Peer boehm_peer();

}  // namespace gclab
