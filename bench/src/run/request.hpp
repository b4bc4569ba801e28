// One run as it is asked for: TARGET [key=value ...] [JVM flags], and the files that it writes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/registry.hpp>
#include <gclab/bench/run.hpp>

#include "jvm_logs/writer/log_writer.hpp"
#include "run/inspect/inspector.hpp"
#include "run/simulation.hpp"

namespace gclab {

struct HeapGraph;
class WorkloadRegistry;

// Each of its files is read once, so no later edit reaches any run of the command.
struct Target {
  std::string name;                                // a workload's, or a scenario's or dump's path
  std::map<std::string, std::int64_t> parameters;  // those given, not yet checked against it
  std::map<std::string, std::string> choices;      // parameters given by name, until resolved
  std::vector<std::string> flags;                  // with @files read
  std::shared_ptr<const std::string> source;       // a scenario's text
  std::shared_ptr<const HeapGraph> dump;
  std::string source_hash;         // of either
  std::vector<std::string> files;  // that all this came from

  void set_parameter(const std::string& key, const std::string& value);
  void assign(const std::string& word);  // "key=value"

  // Turns `choices` into `parameters`. Throws BadInput for a name that is no option.
  void resolve_choices(const WorkloadRegistry& registry);

  // Reads the scenario or dump that it names, if any. A scenario's text is in `text_file`, if
  // given.
  void read_file(const std::string& text_file = {});

  bool is_scenario() const;
  bool is_file() const;           // a scenario or a dump
  std::string collector() const;  // as the last --collector names it, or empty
  std::vector<std::string> assignments() const;

  // This program, one of its commands, and the words that name this target.
  std::vector<std::string> command(const char* verb) const;
};

// Twelve hexadecimal digits that tell one text from another.
std::string fingerprint_of(std::string_view text);

struct RunRequest {
  Target target;
  std::string java;  // the JVM of a Java peer; empty for the one on PATH
  bool explain = false;
  bool keeps_pauses = true;  // or only what the summary and the findings need
  Inspection inspection;
  SimulationRequest simulation;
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

// A scenario's has only its parameters.
Workload workload_of(const Registry& registry, const Target& target);

// The target's parameters, with the defaults. Throws BadInput for an unknown workload or
// parameter, or a value out of range.
Arguments arguments_of(const Registry& registry, const Target& target);

// Throws BadInput unless a collector or a peer has this name.
void require_contender(const Registry& registry, const std::string& name);

// Records what was run, by which gclab and on which machine.
void identify(Run& run, const Target& target, const Arguments& arguments, std::string command);

// A run that ends out of memory or damaged is returned with that status. Other failures throw.
Run perform_run(const Registry& registry, const RunRequest& request);

}  // namespace gclab
