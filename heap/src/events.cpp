#include <gclab/heap/events.hpp>

#include <array>

namespace gclab {

std::string_view name_of(PauseKind kind) {
  return std::array{"young", "full", "mixed", "cycle"}[static_cast<std::size_t>(kind)];
}

std::string default_pause_name(PauseKind kind) {
  constexpr std::array names{"Pause Young", "Pause Full", "Pause Young (Mixed)", "Pause Cycle"};
  return names[static_cast<std::size_t>(kind)];
}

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
