// Marking: sets the bitmap's bits for all that the roots reach. It knows no layout.
//
// A task is a reference. Workers do not claim objects: marking one twice does no harm, and is rare.
//
// With the world stopped, mark() does it all. Beside the program, a cycle goes:
//
// 1. In a stop: begin_cycle(), set_scope() for the memory in use, and shade() the roots. An object
//    outside the scope, or marked already, counts as live and is never entered. So the collector
//    keeps the marker out of what is new or may move, by either means.
// 2. step() until it returns true. Meanwhile the barrier calls shade(): with overwritten values
//    for a snapshot at the beginning, or with written slots for incremental update.
// 3. In a stop: finish_cycle(), once all that remains has been shaded.
//
// Every live object in the scope is then marked, because the mutators cannot have hidden one: each
// reference that they removed from the graph, or else each that they added, has been shaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <gclab/collectors/trace/mark_bitmap.hpp>
#include <gclab/collectors/trace/references.hpp>
#include <gclab/collectors/work/traversal.hpp>
#include <gclab/collectors/work/work_pool.hpp>
#include <gclab/heap/collector_thread.hpp>
#include <gclab/heap/remembered_set.hpp>

namespace gclab {

class Marker final : Tracer {
 public:
  // Who else touches the heap during a batch: nobody, other workers, or mutators too.
  enum class Mode : std::uint8_t { alone, shared, concurrent };

  // Tasks stay in the pool throughout a cycle, so other traces then need another.
  Marker(const Reservation& heap, MarkBitmap& marks, WorkPool& pool);

  // Also clears the weak references, and if asked the soft ones, whose referents it did not reach.
  void mark(std::span<Narrow> roots, SoftReferences soft);

  void begin_cycle(SoftReferences soft);
  // `range` begins on a granule. Its end is the granule's top at mark start.
  void set_scope(std::span<std::byte> range);
  void clear_scope(std::span<std::byte> granules);
  // Queues the objects that these refer to. Any running thread may call it, and null is allowed.
  void shade(std::span<const Narrow> references);
  // Marks until the step should yield. Returns whether nothing is left for now.
  bool step(CycleStep& step, unsigned workers = 1);
  // Likewise within a stop that must not last long.
  bool mark_until(const std::function<bool()>& is_late);
  void finish_cycle();  // and clears references, as mark() does
  void abort_cycle();   // leaves the marks made so far

  // After a cycle, while its scope and marks stand. Null is live.
  bool is_live(Narrow object) const { return !is_in_scope(object) || marks_.is_marked(object); }

  std::size_t resident_bytes() const { return tops_.resident_bytes(); }

 private:
  struct alignas(cache_line_bytes) Worker {
    Traversal traversal;
    std::uint64_t objects = 0;
  };

  template <Mode mode>
  class Visitor;
  template <Mode mode>
  class Streaming;
  template <Mode mode>
  class Prefetching;

  void run_batch(unsigned worker, TaskStack& stack, bool is_alone) override;
  bool spill(Task task, SparseBitSet::Inserter& overflow) override;
  Task restore(std::size_t number) const override { return number; }

  template <Mode mode>
  void run_batch(unsigned worker, TaskStack& stack);
  Task* push_irregular(unsigned worker, Object* object, Task* top);
  bool is_in_scope(Narrow object) const { return object < tops_[object / granule_words]; }
  bool needs_marking(Narrow object) const {
    return is_in_cycle_ ? !is_live(object) : !marks_.is_marked(object);
  }
  void insert_unmarked(std::span<const Narrow> references, SparseBitSet::Inserter& overflow) const;
  Worker fresh_worker() const { return {Traversal{pool_.techniques()}}; }
  void finish();

  Codec codec_;
  MarkBitmap& marks_;
  WorkPool& pool_;
  std::vector<Worker> workers_;
  DiscoveredReferences references_;
  SideTable<std::uint64_t> tops_;  // by granule; written only in stops
  SoftReferences soft_ = SoftReferences::keep;
  bool is_in_cycle_ = false;
};

// Stores a slot that a marker may be reading. Release pairs with the marker's acquire: it sees the
// header and the marks of a new object before any reference to it. On x86 both are plain moves.
inline void store_beside_marker(Narrow* slot, Narrow value) {
  std::atomic_ref(*slot).store(value, std::memory_order_release);
}

// Likewise, as memmove.
void copy_beside_marker(Narrow* to, const Narrow* from, std::size_t count);

// One mutator's references on their way to Marker::shade().
class ShadeBuffer : StoreBuffer<Marker, &Marker::shade, Narrow> {
 public:
  explicit ShadeBuffer(Marker& marker) : StoreBuffer(&marker) {}

  void push(Narrow reference) { push_if(reference != 0, reference); }
  using StoreBuffer::flush;
};

}  // namespace gclab
