// What follows from a collector's spaces() and nursery().
#include <gclab/heap/collector.hpp>

#include <algorithm>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {
namespace {

class NurseryAllocator final : public Allocator {
 public:
  explicit NurseryAllocator(Heap& heap) : heap_(heap), collector_(heap.collector()) {}

  std::byte* allocate(AllocationBuffer& tlab, std::size_t bytes) override {
    Space& nursery = collector_.nursery();
    // A mutator polls when it refills, so the upper bound also bounds the time to a safepoint.
    const std::size_t tlab_bytes =
        std::clamp(round_down(nursery.capacity() / 64, word_bytes), 2 * KB, 128 * KB);
    if (!heap_.options().uses_tlabs() || bytes > tlab_bytes / 8) {
      tlab.retire_if_last();
    } else if (tlab.refill(nursery, bytes, tlab_bytes)) {
      return tlab.take(bytes);
    }
    return collector_.allocate(bytes, heap_);
  }

  void retire(AllocationBuffer& tlab) override { tlab.retire(); }

 private:
  Heap& heap_;
  Collector& collector_;
};

}  // namespace

Space& Collector::nursery() {
  throw BadInput("the collector overrides neither nursery() nor make_allocator()");
}

std::unique_ptr<Allocator> Collector::make_allocator(MutatorThread& mutator) {
  return std::make_unique<NurseryAllocator>(mutator.heap());
}

Occupancy Collector::occupancy() const {
  Occupancy all;
  for (const NamedSpace& named : spaces()) {
    if (!named.is_to_space) all.push_back(named.space->usage(named.name));
  }
  return all;
}

std::string_view Collector::space_of(Object* object) const {
  for (const NamedSpace& named : spaces()) {
    if (named.space->contains(object)) return named.name;
  }
  return {};
}

void Collector::for_each_extent(const VisitExtent& visit) {
  for (const NamedSpace& named : spaces()) visit(named.name, named.space->extent());
}

const char* Collector::objection_to(const Narrow& slot) {
  const RememberedSet* set = remembered_set();
  const bool is_lost = set && set->boundary().is_crossed_by(&slot, slot) && !set->contains(&slot);
  return is_lost ? "is young, but the remembered set lacks the slot" : nullptr;
}

}  // namespace gclab
