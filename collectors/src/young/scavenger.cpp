#include "young/scavenger.hpp"

namespace gclab {
namespace {

template <class T>
std::vector<T> gather_lists(std::vector<Evacuator>& workers, std::vector<T> Evacuated::*list) {
  std::vector<T> all = std::move(workers[0].evacuated().*list);
  for (Evacuator& worker : std::span(workers).subspan(1)) {
    const std::vector<T>& own = worker.evacuated().*list;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

}  // namespace

Scavenger::Scavenger(const Reservation& memory, RememberedSet& remembered, WorkPool& pool)
    : codec_(memory.codec()),
      remembered_(remembered),
      pool_(pool),
      granules_(codec_.encode(memory.end())),
      workers_(pool.gang().size(), Evacuator{codec_, remembered, granules_}) {}

ScavengeResult Scavenger::run(Collection& collection, const ScavengePlan& plan) {
  const std::size_t old_used = plan.old.space->used();
  pool_.gang().begin_collection(collection.clock);
  collection.phase("roots", [&] {
    for (Evacuator& worker : workers_) worker.begin(plan);
    push_roots(collection.roots, plan.old.space->top());
  });
  collection.phase("copy", [&] {
    pool_.drain([this](unsigned worker, TaskStack& stack, bool is_alone) {
      workers_[worker].run_batch(stack, is_alone);
    });
    copy_large_arrays();
  });
  ScavengeResult result;
  collection.phase("finish", [&] {
    granules_.reset();
    resolve_weak_references();
    const bool failed = release_kept_objects();
    result = sum_up();
    result.promotion_failed = failed;
  });
  result.promoted_bytes = plan.old.space->used() - old_used;
  pool_.gang().end_collection(collection.pause);
  return result;
}

void Scavenger::push_roots(std::span<Narrow> roots, std::byte* old_top) {
  TaskStack& stack = pool_.leader_stack();
  stack.reserve(2 * Range::max_pushes);
  Task* top = Range::push_stripes(remembered_.begin_scan(old_top), stack.top());
  stack.set_top(Range::push_slots(roots, top));
}

void Scavenger::copy_large_arrays() {
  const std::vector<BulkCopy> pieces = gather_lists(workers_, &Evacuated::deferred);
  pool_.gang().for_each(pieces.size(),
                        [&pieces](unsigned /*worker*/, std::size_t index) { pieces[index].run(); });
}

void Scavenger::resolve_weak_references() {
  std::vector<Narrow*> slots = gather_lists(workers_, &Evacuated::weak_slots);
  pool_.gang().for_each_item(std::span(slots), 1024, [this](unsigned worker, Narrow* slot) {
    workers_[worker].resolve_weak(slot);
  });
}

// Returns whether there were any.
bool Scavenger::release_kept_objects() {
  std::vector<Narrow> kept = gather_lists(workers_, &Evacuated::kept);
  pool_.gang().for_each_item(std::span(kept), 4096, [this](unsigned /*worker*/, Narrow reference) {
    Object* object = codec_.decode(reference);
    object->set_header(object->header().released());
  });
  return !kept.empty();
}

ScavengeResult Scavenger::sum_up() {
  ScavengeResult result;
  result.bytes_by_age.resize(max_age + 1);
  for (unsigned index = 0; index < workers_.size(); ++index) {
    workers_[index].end();
    const Evacuated& done = workers_[index].evacuated();
    pool_.gang().log(index).add_objects(done.objects);
    result.survivor_overflowed |= done.survivor_overflowed;
    for (unsigned age = 0; age <= max_age; ++age) {
      result.bytes_by_age[age] += done.bytes_by_age[age];
      result.survived_bytes += done.bytes_by_age[age];
    }
  }
  return result;
}

}  // namespace gclab
