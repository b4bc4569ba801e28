// One run as it is asked for, and the files that its flags make it write.
#pragma once

#include <string>
#include <vector>

#include "jvm_logs/writer/log_writer.hpp"
#include "run/inspect/inspector.hpp"
#include "run/target.hpp"

namespace gclab {

struct RunRequest {
  Target target;
  std::string java;  // the JVM of a Java peer; empty for the one on PATH
  bool explain = false;
  bool keeps_pauses = true;  // or only what the summary and the findings need
  Inspection inspection;
  std::vector<std::string> outputs;  // all its result files, which no log may share
  TextSink console;                  // standard output, unless a result has taken it
};

// The files that -Xlog and -Xloggc name. It reads any JVM's flags, also those that gclab refuses.
std::vector<std::string> logs_named_by(std::vector<std::string> flags);

// The flags with `suffix` in the name of each log and heap dump, which are then one run's alone.
std::vector<std::string> with_own_files(std::vector<std::string> flags, const std::string& suffix);

// Throws BadInput if a log, a result or the dump of -XX:HeapDumpPath would replace an input or
// another of them.
void check_files(const RunRequest& request, std::vector<std::string> logs);

}  // namespace gclab
