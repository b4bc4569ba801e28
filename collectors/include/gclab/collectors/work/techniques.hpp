// The techniques that make a trace fast, as switches, so that an experiment can show what each is
// worth. No hot loop tests one for each object: they choose between loops, or set a loop's bounds.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gclab/heap/units.hpp>

namespace gclab {

enum class TraversalOrder : std::uint8_t { adaptive, streaming, prefetching };
enum class StealAmount : std::uint8_t { adaptive, one, half };
enum class StealVictim : std::uint8_t { next, random, best_of_two };

struct Techniques {
  static constexpr std::size_t max_prefetch_queue_tasks = 64;
  static constexpr std::size_t min_plab_bytes = 2 * KB;

  TraversalOrder traversal_order = TraversalOrder::adaptive;
  std::size_t prefetch_queue_tasks = 32;
  bool uses_solo_batches = true;
  bool uses_leases = true;
  bool uses_node_runs = true;
  std::size_t max_plab_bytes = 256 * KB;
  StealAmount steal_amount = StealAmount::adaptive;
  StealVictim steal_victim = StealVictim::next;
};

}  // namespace gclab
