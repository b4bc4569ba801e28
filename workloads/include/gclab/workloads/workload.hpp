// What a workload is, apart from its programs for gclab's own heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gclab {

inline constexpr std::int64_t max_operations = 1'000'000'000'000'000;

struct Parameter {
  std::string name;
  std::int64_t fallback = 0;
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::string description;
  std::vector<std::string> options{};  // of a choice: the names of its values
};

// One out of several options. Its value is the option's number, from 0.
Parameter choice(std::string name, const std::vector<std::string>& options,
                 const std::string& fallback);

// A value for every parameter of a workload, `seed` and `mutators` included.
using Arguments = std::map<std::string, std::int64_t>;

struct Member;

// A workload's program, bound to a memory model.
using Program = std::function<void(const Member&)>;

// Empty unless compile_for_peers() was called.
struct PeerPrograms {
  Program jemalloc;
  Program boehm;
};

struct Workload {
  std::string name;
  std::string description;
  std::vector<Parameter> parameters;  // registration adds `seed` and `mutators`
  // About the most that one mutator keeps alive.
  std::function<double(const Arguments&)> live_bytes;
  // Why malloc and free cannot run it; empty if its program releases what it drops.
  std::string needs_collector = {};
  bool is_in_suite = true;  // that `all` stands for
  PeerPrograms peer_programs = {};

  // Completes `key=value` words with the defaults. Throws BadInput, naming all that are wrong.
  Arguments parse_arguments(const std::vector<std::string>& words) const;

  // The heap that it gets when no flag sizes one: roomy enough, yet collected often.
  std::size_t default_heap_bytes(const Arguments& arguments) const;
};

}  // namespace gclab
