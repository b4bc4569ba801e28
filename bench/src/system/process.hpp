// This process, the signals that end it, and the programs that it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace gclab {

enum class ExitStatus : std::uint8_t { done, failed, bad_input, out_of_memory, damaged };  // ours

inline constexpr int not_started_status = 127;  // as in a shell

struct ProcessResult {
  std::optional<int> exit_status;  // empty if a signal ended it
  int signal = 0;
  bool timed_out = false;
  std::string output;
  std::string errors;  // the end of its standard error
  std::size_t peak_resident_bytes = 0;

  // "killed by signal 11 (Segmentation fault)", or its status with what it last said.
  std::string describe_end() const;
};

// `words[0]` is looked up on PATH unless it has a slash. The child reads `input`, and dies
// with this process. One that cannot be started ends with not_started_status. Throws
// Interrupted on Ctrl-C, within an Interruption.
ProcessResult run_process(const std::vector<std::string>& words,
                          std::optional<double> timeout_seconds = {}, std::string_view input = "");

// The `error` of a run that was stopped at this limit.
std::string timeout_message(double seconds);

// The words as one command for a POSIX shell, which will take each of them literally.
std::string shell_command(std::vector<std::string> words);

// The full path of this program.
std::string program_path();

// Removes each environment variable whose NAME=VALUE starts so. Returns whether there was any.
bool unset_variables(std::string_view prefix);

std::string version();            // "0.1.0"
std::string build_description();  // "Release, GNU 12.2.0, AVX2"

// Ctrl-C, SIGTERM and SIGHUP. Outside an Interruption they end the process at once, as usual. One
// that the process was started to ignore stays ignored.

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
