#include <sys/utsname.h>

#include <fstream>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/run.hpp>
#include <gclab/heap/units.hpp>
#include <gclab/support/machine.hpp>

namespace gclab {
namespace {

std::string cpu_model(const utsname& system) {
  std::ifstream cpus("/proc/cpuinfo");
  std::string model = system.machine;
  for (std::string line; std::getline(cpus, line) && !line.empty();) {  // the first CPU
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    if (line.starts_with("model name")) return line.substr(colon + 2);
    // Arm names its CPUs only by number.
    if (line.starts_with("CPU implementer") || line.starts_with("CPU part"))
      model += line.substr(colon + 1);
  }
  return model;
}

}  // namespace

Machine this_machine() {
  utsname system{};
  uname(&system);
  Machine machine;
  machine.cpu = cpu_model(system);
  machine.cores = available_cpus();
  // Rounded, because the kernel keeps a slightly different amount for itself at each boot.
  machine.memory_bytes = round_up(available_memory_bytes(), 256 * MB);
  machine.system = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
  return machine;
}

std::string describe(const Machine& machine) {
  std::vector<std::string> parts{machine.cpu};
  if (machine.cores != 0) {
    parts.push_back(fmt::format("{} core{}", machine.cores, machine.cores > 1 ? "s" : ""));
  }
  if (machine.memory_bytes != 0) parts.push_back(format_size(machine.memory_bytes));
  parts.push_back(machine.system);
  for (const auto& [key, value] : machine.other) parts.push_back(fmt::format("{} {}", key, value));
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace gclab
