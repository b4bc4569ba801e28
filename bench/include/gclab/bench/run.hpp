// The record of one run: of gclab's heap, of a peer, or of a JVM whose log was read. Every table,
// statistic and chart is made from it. What its source does not tell stays empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gclab/heap/events.hpp>

namespace gclab {

struct Machine {
  std::string cpu;
  unsigned cores = 0;
  std::size_t memory_bytes = 0;
  std::string system;

  bool operator==(const Machine&) const = default;
};

enum class RunStatus : std::uint8_t { done, out_of_memory, damaged, crashed, timed_out };

struct Run {
  // What was run, and how to repeat it.
  std::string collector;
  std::string workload;  // a workload's name, or the path of a scenario or a log
  std::map<std::string, std::int64_t> parameters;
  std::vector<std::string> flags;
  unsigned gc_threads = 0;
  std::string version;
  std::string build;
  std::string command;
  Machine machine;

  // What came of it.
  RunStatus status = RunStatus::done;
  std::string error;           // why the status is not `done`
  bool out_of_memory = false;  // an allocation failed, caught or not
  std::optional<std::uint64_t> checksum;
  std::optional<double> wall_ms;  // the workload alone; the pauses' instants count from its start
  std::optional<double> cpu_ms;   // of all threads, over the same time
  std::optional<std::size_t> allocated_bytes;
  std::optional<std::size_t> peak_resident_bytes;
  std::optional<std::size_t> side_table_bytes;  // the collector's tables and work stacks
  Occupancy initial;
  Occupancy final;
  std::vector<Pause> pauses;
};

}  // namespace gclab
