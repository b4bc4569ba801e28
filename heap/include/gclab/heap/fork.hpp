// What becomes of shared state in a forked child, where every other thread has vanished.
#pragma once

#include <functional>
#include <memory>

namespace gclab {

// While it lives, `repair` runs in each forked child before fork() returns there.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> repair);
  ~AfterFork();
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;

 private:
  std::function<void()> repair_;
};

// Starts `object` afresh without ending it: a vanished thread may hold it or wait for it.
template <class T, class... Args>
void renew(T& object, Args... args) {
  std::construct_at(&object, args...);
}

}  // namespace gclab
