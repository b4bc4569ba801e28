// What a command is to run: TARGET [key=value ...] [JVM flags].
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace gclab {

class WorkloadRegistry;

struct Target {
  std::string name;                                // a workload's, or the path of a scenario
  std::map<std::string, std::int64_t> parameters;  // those given, not yet checked against it
  std::vector<std::string> flags;
  std::map<std::string, std::string> choices{};  // parameters given by name, until resolved

  void set_parameter(const std::string& key, const std::string& value);

  // Turns `choices` into `parameters`. Throws BadInput for a name that is no option.
  void resolve_choices(const WorkloadRegistry& registry);

  bool is_scenario() const;
  std::string collector() const;           // as the last --collector names it, or empty
  std::vector<std::string> files() const;  // that it reads
  std::vector<std::string> assignments() const;

  // Stores an option's value among the flags, as `option`=value.
  Accept as_flag(std::string option);

  // Adds the operands, the JVM flags and the heap's own options to `syntax`, which then fills this
  // target.
  void declare_in(Syntax& syntax);

  // The words that name this target on a command line.
  std::vector<std::string> words() const;
};

}  // namespace gclab
