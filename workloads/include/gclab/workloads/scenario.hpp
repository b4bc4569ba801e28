// Scenarios: small Lua programs that allocate on a real heap. docs/scenarios.md has the language.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <gclab/heap/mutator_thread.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

inline constexpr std::size_t max_scenario_bytes = 16 * MB;

// What a scenario needs of whoever runs it. What any of these throws ends the script, past pcall.
struct ScenarioHost {
  // Gets the text of each call of flags(). It is called once, when the script first needs the heap
  // or else at its end. The heap must outlive the scenario.
  std::function<Heap&(const std::vector<std::string>& flags)> open_heap;

  std::function<void(const std::string& line)> print = [](const std::string&) {};

  // Called every few thousand instructions, so that the host can stop an endless script.
  std::function<void()> poll = [] {};

  // Called after the last line, while the script's variables still hold their objects.
  std::function<void(MutatorThread&)> at_end = {};

  std::int64_t seed = 0;  // of math.random
  std::size_t max_lua_bytes = 1 * GB;
};

// Throws BadInput with the file and line of an error in the script, and OutOfMemory if the script
// did not catch it.
void run_scenario(const std::string& path, const ScenarioHost& host);
void run_scenario_text(const std::string& text, const std::string& name, const ScenarioHost& host);

}  // namespace gclab
