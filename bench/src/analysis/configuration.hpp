// What decides whether two runs are repetitions of one another, and names that say what sets them
// apart and leave out what they share.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/run.hpp>

namespace gclab {

// Runs of the same work must agree on their checksum.
struct Work {
  std::string workload;
  std::map<std::string, std::int64_t> parameters;
  std::string source_hash = {};  // of a scenario's text, where its result tells

  auto operator<=>(const Work&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct HeapSize {
  std::size_t bytes = 0;  // 0 where no experiment set it
  double multiple = 0;    // of the minimum heap, where it was given so

  auto operator<=>(const HeapSize&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Configuration {
  Machine machine;
  Work work;
  HeapSize heap;
  bool any_heap = false;
  std::string contender;
  std::string runtime;
  unsigned threads = 0;
  std::vector<std::string> flags;  // but for those that choose the above, or only log
  std::string build;

  auto operator<=>(const Configuration&) const = default;  // NOLINT(modernize-use-nullptr)
};

Configuration configuration_of(const Run& run);

struct Repetitions {
  Configuration configuration;
  std::vector<std::size_t> runs;  // indexes
};

// In the order of their experiment's matrix, or else of their first runs. A copy of a run is left
// out, since counting it again would narrow the intervals.
std::vector<Repetitions> group_repetitions(std::span<const Run> runs);

// "cache entries=2000 seed=1", or "my.lua seed=1 (script 0123456789ab)".
std::string describe(const Work& work);

// "256.0 MB", "2x (80.0 MB)", "2x" or nothing.
std::string describe(const HeapSize& heap);

// Whether a flag is one of HotSpot's -XX:+Use...GC.
bool is_collector_switch(std::string_view flag);

// Sets the `contender` and `label` of each cell, from the group at the same index.
void name_cells(std::span<Cell> cells, std::span<const Repetitions> groups);

// The workload, with the parameters that were asked for or in which `others` differ from it.
std::string title_of(const Run& run, std::span<const Work> others);

// Why runs of a cell failed, or nothing.
std::string describe_failures(std::span<const Run> runs, std::span<const std::size_t> indexes);

}  // namespace gclab
