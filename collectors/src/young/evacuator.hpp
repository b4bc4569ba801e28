// One worker's part in a scavenge.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <gclab/collectors/work/task.hpp>
#include <gclab/collectors/work/traversal.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/remembered_set.hpp>

#include "young/claims.hpp"
#include "young/plab.hpp"

namespace gclab {

// What all workers of one scavenge share.
struct ScavengePlan {
  Destination survivor;
  Destination old;
  unsigned tenuring_threshold = 0;
  std::size_t promotion_allowance = 0;  // for each worker
};

struct BulkCopy {
  static constexpr std::size_t piece_bytes = 256 * KB;

  std::byte* to;
  const std::byte* from;
  std::size_t bytes;

  void run() const { std::memcpy(to, from, bytes); }
};

// What a worker has to tell when the trace is over.
struct Evacuated {
  std::uint64_t objects = 0;
  std::array<std::size_t, max_age + 1> bytes_by_age = {};
  bool survivor_overflowed = false;
  std::vector<Narrow> kept;         // objects for which there was no room
  std::vector<Narrow*> weak_slots;  // of surviving weak references, whose referents are young
  // Nothing reads a large array of plain data during the trace, so all workers copy it afterwards.
  std::vector<BulkCopy> deferred;
};

// A task is the address of a slot that refers to an object in eden or from-space. Each such slot
// is pushed exactly once: by the worker that claims its holder, or that scans its stripe.
class alignas(cache_line_bytes) Evacuator {
 public:
  Evacuator(Codec codec, RememberedSet& remembered, Granules& granules);

  void begin(const ScavengePlan& plan);
  void run_batch(TaskStack& stack, bool is_alone);
  // After the trace: forwards the slot if its referent survived, and otherwise clears it.
  void resolve_weak(Narrow* slot);
  void end();

  Evacuated& evacuated() { return evacuated_; }

 private:
  template <class Claims, bool streaming>
  class Visitor;
  struct Room {
    std::byte* address = nullptr;
    Plab* plab = nullptr;
  };

  template <class Claims, bool streaming>
  void run(TaskStack& stack);
  template <class Claims>
  Task* evacuate_slowly(Narrow* slot, Task* top);
  Room reserve_for(Header header);
  void defer(BulkCopy copy);
  Task* push_slots_of(Object* object, Header header, Task* top);
  Task* expand(Range range, Task* top);
  bool is_in_old(const Narrow* slot) const;
  void update(Narrow* slot, Narrow target);
  void flush_remembered();

  const Codec codec_;
  const GenerationBoundary boundary_;
  const std::size_t old_bytes_;  // from the heap's base
  RememberedSet& remembered_;
  Granules& granules_;
  unsigned threshold_ = 0;
  Plab survivor_;
  Plab old_;
  Evacuated evacuated_;
  Traversal traversal_;
  // How far into a scattered object to prefetch: the size of the object that the average byte of
  // the last batch lay in. A fixed third line saves 15% on `cache` and costs as much on `trie`.
  std::size_t reach_ = 0;
  // Old slots that still refer to young objects. A batch cannot overflow it.
  std::size_t crossing_count_ = 0;
  std::array<Narrow*, 2 * Traversal::batch_tasks + 1> crossing_;
};

}  // namespace gclab
