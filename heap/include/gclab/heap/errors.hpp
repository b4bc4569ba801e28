// The ways in which gclab fails. Each message names the cause and, if there is one, the remedy.
#pragma once

#include <stdexcept>

namespace gclab {

// A flag, parameter, file or request that is wrong or past a limit.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An allocation that no collection could make room for. The heap stays usable.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The system refused address space, memory or a thread, so a larger heap would be no remedy.
struct SystemRefusal : OutOfMemory {
  using OutOfMemory::OutOfMemory;
};

// The verifier's findings, one to a line. The heap is not usable afterwards.
struct HeapDamaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gclab
