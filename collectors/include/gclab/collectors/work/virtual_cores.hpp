// What the parts of a collection tell the simulator. See simulator.hpp.
#pragma once

#include <functional>

#include <gclab/collectors/work/launcher.hpp>

namespace gclab {

// Runs one gang's workers in turns on the calling thread. Each has a clock of its own, which counts
// the time of its turns, and the worker whose clock is furthest behind goes next. What a worker
// does counts as done when its turn began. So it ends its turn before it signals to another, or
// that one would hear too soon.
class VirtualCores : public Launcher {
 public:
  enum class Access : bool { read, write };
  enum class Waiting : bool { spinning, asleep };

  // Of the job that this thread is simulating, or null.
  static inline constinit thread_local VirtualCores* current = nullptr;

  // Runs `leader`, and all the calls that are launched meanwhile. It lasts as long as the leader.
  virtual void run(const std::function<void()>& leader) = 0;
  virtual void run_unless_busy(const std::function<void()>& leader) = 0;

  // The calling worker's clock, or between jobs the simulator's.
  virtual double now_ms() = 0;

  // For the worker whose turn it is.
  virtual void end_turn(double extra_ms) = 0;
  virtual void wait_until(const std::function<bool()>& is_met, Waiting waiting) = 0;
  virtual void access(const void* address, Access access) = 0;
};

// Outside a simulation, each of these is one test of a thread-local. They belong between batches,
// not in a loop over objects.
namespace simulation {

inline bool is_on() { return VirtualCores::current != nullptr; }

// The caller must hold no mutex.
inline void end_turn() {
  if (is_on()) [[unlikely]]
    VirtualCores::current->end_turn(0);
}

// For memory that workers share: its cache line may have to come from another core.
inline void note_read(const void* address) {
  if (is_on()) [[unlikely]]
    VirtualCores::current->access(address, VirtualCores::Access::read);
}
inline void note_write(const void* address) {
  if (is_on()) [[unlikely]]
    VirtualCores::current->access(address, VirtualCores::Access::write);
}

}  // namespace simulation
}  // namespace gclab
