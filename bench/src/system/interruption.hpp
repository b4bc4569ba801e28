// Ctrl-C, SIGTERM and SIGHUP. Outside an Interruption they end the process at once, as usual. One
// that the process was started to ignore stays ignored.
#pragma once

#include <functional>
#include <stdexcept>
#include <thread>

namespace gclab {

// Ends the program, once the stack has unwound, by the signal that caused it.
struct Interrupted : std::runtime_error {
  explicit Interrupted(int number) : std::runtime_error("interrupted"), signal(number) {}
  int signal;
};

// While one exists, a signal asks the work in hand to stop. Signals belong to the process, so there
// is at most one at a time. Work that has not stopped a second later, as in the middle of a long
// library call, ends with the process.
class Interruption {
 public:
  // `stop_work` is called on a thread of its own. Work that polls `check` needs none.
  explicit Interruption(std::function<void()> stop_work = [] {});
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  // Throws Interrupted if a signal has come.
  static void check();

 private:
  std::thread watcher_;
};

// Says so on standard error, and dies of the signal, so that a calling shell stops its loop too.
[[noreturn]] void end_interrupted(int signal);

}  // namespace gclab
