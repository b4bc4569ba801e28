// The first half of a full collection: sets the live map's bits for all that the roots reach.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gclab/collectors/work/traversal.hpp>
#include <gclab/collectors/work/work_pool.hpp>

#include "full/live_map.hpp"

namespace gclab {

// A task is a reference. Workers do not claim objects: marking one twice does no harm, and is rare.
class Marker {
 public:
  Marker(Codec codec, LiveMap& live, WorkPool& pool);

  // Also clears the weak references, and if asked the soft ones, whose referents it did not reach.
  void run(std::span<Narrow> roots, bool clears_soft);

 private:
  struct alignas(cache_line_bytes) Worker {
    Traversal traversal;
    std::uint64_t objects = 0;
    std::vector<Narrow*> weak_slots;
  };

  template <bool is_alone, bool streaming>
  class Visitor;

  void run_batch(Worker& worker, TaskStack& stack, bool is_alone);
  template <bool is_alone, bool streaming>
  void run_batch(Worker& worker, TaskStack& stack);
  Task* push_irregular(Worker& worker, Object* object, Task* top) const;
  void clear_dead_referents();

  Codec codec_;
  LiveMap& live_;
  WorkPool& pool_;
  std::vector<Worker> workers_;
  bool clears_soft_ = false;
};

}  // namespace gclab
