// The young collection: copies what the roots and the remembered set reach out of eden and
// from-space.
#pragma once

#include <vector>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/work/work_pool.hpp>
#include <gclab/heap/stop.hpp>

#include "young/evacuator.hpp"

namespace gclab {

class Scavenger {
 public:
  Scavenger(const Reservation& memory, RememberedSet& remembered, WorkPool& pool);

  // Leaves every slot right and every live header clean, even if promotion fails. It frees
  // nothing: that is for the caller, if promotion did not fail.
  ScavengeResult run(Collection& collection, const ScavengePlan& plan);

 private:
  void push_roots(std::span<Narrow> roots, std::byte* old_top);
  void copy_large_arrays();
  void resolve_weak_references();
  bool release_kept_objects();
  ScavengeResult sum_up();

  Codec codec_;
  RememberedSet& remembered_;
  WorkPool& pool_;
  Granules granules_;
  std::vector<Evacuator> workers_;
};

}  // namespace gclab
