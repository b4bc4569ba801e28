// Evacuation: copies what the roots and the remembered slots reach out of the collected memory. It
// knows no layout; see evacuation.hpp for what it asks of one.
//
// 1. Roots. The roots and the stripes of remembered slots become the first tasks.
// 2. Copy. A task is a slot that holds a traced reference. A worker reserves room, claims the
//    object by installing its forwarding address, copies it, and pushes the copy's slots. An object
//    that fits nowhere is claimed by its kept bit, and its slots are pushed where it lies.
// 3. Finish. Weak references follow their referents or are cleared, and kept bits are cleared.
//
// Each object is claimed by one worker, and only that worker pushes its slots, so each slot is
// pushed exactly once. Rivals use the forwarding address and never read the copy, so it may be
// written after the claim. Afterwards every slot of a reached object is right, and every reached
// header clean, whether or not there was room. Nothing is freed: that is for the caller.
#pragma once

#include <array>
#include <vector>

#include <gclab/collectors/trace/evacuation_worker.hpp>
#include <gclab/collectors/work/work_pool.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {

template <EvacuationLayout Layout>
class Evacuator final : Tracer {
 public:
  Evacuator(const Reservation& heap, const Layout& layout, WorkPool& pool)
      : codec_(heap.codec()),
        heap_slots_(std::size_t{codec_.encode(heap.end())} * word_bytes / sizeof(Narrow)),
        layout_(layout),
        pool_(pool),
        gang_(pool.gang()),
        shared_(heap, gang_.size(), pool.techniques()) {
    workers_.reserve(gang_.size());
    for (unsigned index = 0; index < gang_.size(); ++index)
      workers_.emplace_back(index, codec_, layout, shared_);
  }

  void set_layout(const Layout& layout) {  // between runs
    layout_ = layout;
    for (Worker& worker : workers_) worker.set_layout(layout);
  }

  // Adds its phases to the pause. It belongs between the gang's begin_ and end_collection().
  EvacuationResult run(Collection& collection, const EvacuationPlan& plan) {
    collection.phase("roots", [&] {
      for (Worker& worker : workers_) worker.begin(plan, gang_.size());
      TaskStack& stack = pool_.leader_stack();
      Task* top = Range::push_stripes(plan.remembered_stripes, stack.top());
      stack.set_top(Range::push_slots(collection.roots, top));
    });
    collection.phase("copy", [&] {
      pool_.drain(*this);
      shared_.bulk_copies.run(gang_);
    });
    EvacuationResult result;
    collection.phase("finish", [&] {
      shared_.granules.reset();
      shared_.references.take_each(
          gang_, [this](unsigned worker, Narrow* slot) { workers_[worker].resolve_weak(slot); });
      for (unsigned index = 0; index < workers_.size(); ++index)
        gang_.log(index).add_objects(workers_[index].end(result));
      result.has_kept_objects = !shared_.kept.empty();
      release_kept_objects();
    });
    return result;
  }

  std::size_t resident_bytes() const {
    return shared_.kept.peak_bytes() + workers_.size() * sizeof(Worker);
  }

 private:
  using Worker = EvacuationWorker<Layout>;

  void run_batch(unsigned worker, TaskStack& stack, bool is_alone) override {
    workers_[worker].run_batch(stack, is_alone);
  }

  // A slot's number is its place in the heap. Roots have none, and stay, as do stripes.
  bool spill(Task task, SparseBitSet::Inserter& overflow) override {
    std::span<Narrow> slots{reinterpret_cast<Narrow*>(task), 1};
    if (Range::is_range(task)) {
      if (Range{task}.kind() == Range::Kind::stripes) return false;
      slots = Range{task}.slots();
    }
    const std::size_t first = (reinterpret_cast<Task>(slots.data()) - restore(0)) / sizeof(Narrow);
    if (first >= heap_slots_) return false;
    for (std::size_t index = 0; index < slots.size(); ++index) {
      if (!Range::is_range(task) || layout_.is_traced(slots[index])) overflow.insert(first + index);
    }
    return true;
  }
  Task restore(std::size_t number) const override {
    return reinterpret_cast<Task>(codec_.base()) + number * sizeof(Narrow);
  }

  void release_kept_objects() {
    gang_.for_each(shared_.kept.stripes(), [this](unsigned /*worker*/, std::size_t /*stripe*/) {
      std::array<std::uintptr_t, SparseBitSet::stripe_bits> kept;
      for (const std::uintptr_t reference :
           std::span(kept.data(), shared_.kept.take(kept.data()))) {
        Object* object = codec_.decode(static_cast<Narrow>(reference));
        check(object->header().is_claimed() && !object->header().is_forwarded(),
              "an object that was kept in place has lost its kept bit");
        object->set_header(object->header().released());
        layout_.keep(object);
      }
    });
    shared_.kept.shrink_if_unused();
  }

  const Codec codec_;
  const std::size_t heap_slots_;
  Layout layout_;
  WorkPool& pool_;
  Gang& gang_;
  EvacuationShared shared_;
  std::vector<Worker> workers_;
};

}  // namespace gclab
