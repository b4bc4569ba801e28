// What a command is to run: TARGET [key=value ...] [JVM flags].
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

class WorkloadRegistry;

// Each of its files is read once, so no later edit reaches any run of the command.
struct Target {
  std::string name;                                // a workload's, or the path of a scenario
  std::map<std::string, std::int64_t> parameters;  // those given, not yet checked against it
  std::map<std::string, std::string> choices;      // parameters given by name, until resolved
  std::vector<std::string> flags;                  // with @files read
  std::shared_ptr<const std::string> source;       // a scenario's text
  std::string source_hash;
  std::vector<std::string> files;  // that all this came from

  void set_parameter(const std::string& key, const std::string& value);
  void assign(const std::string& word);  // "key=value"

  // Turns `choices` into `parameters`. Throws BadInput for a name that is no option.
  void resolve_choices(const WorkloadRegistry& registry);

  // If this is a scenario, takes its text from `path`.
  void read_scenario(const std::string& path);

  bool is_scenario() const;
  std::string collector() const;  // as the last --collector names it, or empty
  std::vector<std::string> assignments() const;

  // The words that name this target on a command line.
  std::vector<std::string> words() const;
};

// Twelve hexadecimal digits that tell one text from another.
std::string fingerprint_of(std::string_view text);

}  // namespace gclab
