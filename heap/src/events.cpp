#include <gclab/heap/events.hpp>

namespace gclab {

std::size_t total_used(const Occupancy& spaces) {
  std::size_t sum = 0;
  for (const SpaceUsage& space : spaces) sum += space.used;
  return sum;
}

std::size_t total_capacity(const Occupancy& spaces) {
  std::size_t sum = 0;
  for (const SpaceUsage& space : spaces) sum += space.capacity;
  return sum;
}

const SpaceUsage* find_space(const Occupancy& spaces, std::string_view name) {
  for (const SpaceUsage& space : spaces) {
    if (space.name == name) return &space;
  }
  return nullptr;
}

}  // namespace gclab
