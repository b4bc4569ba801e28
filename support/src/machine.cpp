#include <gclab/support/machine.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

// This process's cgroup folders and their ancestors: version 2's, and version 1's for
// `controller`. A limit in any of them binds.
std::vector<std::string> cgroup_folders(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream memberships("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    const bool listed = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (!listed && !controllers.empty()) continue;
    const std::string root = "/sys/fs/cgroup/" + controllers;
    for (; !path.empty(); path.erase(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

// The `index`th number in a file, or 0 if there is none. Cgroups write no limit as "max" or -1.
std::size_t number_in(const std::string& path, int index = 0) {
  std::ifstream file(path);
  long long number = 0;
  for (int i = 0; i <= index; ++i) file >> number;
  return file && number > 0 ? static_cast<std::size_t>(number) : 0;
}

}  // namespace

unsigned available_cpus() {
  cpu_set_t mask;
  auto cpus = static_cast<std::size_t>(sched_getaffinity(0, sizeof mask, &mask) == 0
                                           ? CPU_COUNT(&mask)
                                           : sysconf(_SC_NPROCESSORS_ONLN));
  const auto limit_to = [&cpus](std::size_t quota, std::size_t period) {
    if (quota != 0 && period != 0) cpus = std::min(cpus, divide_up(quota, period));
  };
  for (const std::string& folder : cgroup_folders("cpu")) {
    limit_to(number_in(folder + "/cpu.max"), number_in(folder + "/cpu.max", 1));
    limit_to(number_in(folder + "/cpu.cfs_quota_us"), number_in(folder + "/cpu.cfs_period_us"));
  }
  return static_cast<unsigned>(cpus);
}

std::size_t available_memory_bytes() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::string& folder : cgroup_folders("memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (const std::size_t limit = number_in(folder + file)) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace gclab
