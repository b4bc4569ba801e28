// What is wrong with a run, each with its evidence. A healthy run has no findings.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>

namespace gclab {

struct Finding {
  std::string id;        // "leak". docs/findings.md has the rules
  std::string title;     // "Probable leak"
  std::string evidence;  // a sentence with the numbers
  std::string remedy;
  std::vector<std::string> flags = {};  // to add to the JVM's, if that is the remedy
  // Where to look, in order of time: at most 100 of the pauses that show it, by their indices, and
  // when they began. Evidence that is no pause, such as a stall, has only the instant.
  std::vector<std::size_t> pauses = {};
  std::vector<double> instants_ms = {};
};

namespace findings {
struct History;
}

// Finds the same as diagnose() from one pause at a time, and keeps 64 bytes of each.
class Diagnosis {
 public:
  Diagnosis();
  ~Diagnosis();

  void add(const Pause& pause);

  // `run` tells all but the pauses.
  std::vector<Finding> findings(const Run& run) const;

 private:
  std::unique_ptr<findings::History> history_;
};

std::vector<Finding> diagnose(const Run& run);

// The flags of all, each once. Those of one run never contradict each other.
std::vector<std::string> advised_flags(std::span<const Finding> findings);

// A paragraph for each finding, and then the flags, for a terminal. Nothing if there are none.
void print_findings(std::ostream& out, std::span<const Finding> findings);

}  // namespace gclab
