// Where worker threads come from.
#pragma once

#include <memory>

namespace gclab {

// Nothing relies on a launched call starting soon, or beside any other.
class Launcher {
 public:
  using Entry = void (*)(void*) noexcept;

  virtual ~Launcher() = default;
  // Has `entry(argument)` called once, on another thread, and returns at once. Any thread may ask.
  // If it throws std::bad_alloc, the call is not made.
  virtual void launch(Entry entry, void* argument) = 0;
};

// A oneTBB arena of its own, with room for `threads` calls at once. Throws SystemRefusal if the
// system has no room for that many threads. Null in the child of a process that had started
// oneTBB's threads, since oneTBB does not survive a fork.
std::shared_ptr<Launcher> make_tbb_launcher(unsigned threads);

}  // namespace gclab
