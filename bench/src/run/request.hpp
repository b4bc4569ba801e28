// One run, as it is asked for.
#pragma once

#include <string>
#include <vector>

#include "jvm_logs/writer/log_writer.hpp"
#include "run/inspect/inspection.hpp"
#include "run/target.hpp"

namespace gclab {

struct RunRequest {
  Target target;
  std::string java;  // the JVM of a Java peer; empty for the one on PATH
  bool explain = false;
  Inspection inspection;
  std::vector<std::string> outputs;  // all its result files, which no log may share
  TextSink console;                  // standard output, unless a result has taken it
};

}  // namespace gclab
