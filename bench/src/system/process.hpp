// Runs another program to its end.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace gclab {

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

// `words[0]` is looked up on PATH unless it has a slash. The child has no standard input, and dies
// with this process. One that cannot be started ends with not_started_status. Throws
// Interrupted on Ctrl-C, within an Interruption.
ProcessResult run_process(const std::vector<std::string>& words,
                          std::optional<double> timeout_seconds = {});

// The `error` of a run that was stopped at this limit.
std::string timeout_message(double seconds);

}  // namespace gclab
