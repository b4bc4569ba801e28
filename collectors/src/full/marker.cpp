#include "full/marker.hpp"

#include <atomic>

namespace gclab {

// The hot loop. It gathers the bits of one block in a register, so objects that lie together cost
// one update of the bitmap, atomic or not, for all of them.
template <bool is_alone, bool streaming>
class Marker::Visitor {
 public:
  Visitor(Marker& marker, Worker& worker)
      : marker_(marker), worker_(worker), codec_(marker.codec_), blocks_(marker.live_.blocks()) {}
  ~Visitor() {
    flush();
    worker_.objects += objects_;
  }

  static Narrow target_of(Task task) { return static_cast<Narrow>(task); }

  [[gnu::always_inline]] void prefetch(Narrow target) const {
    const std::byte* object = codec_.decode(target)->address();
    __builtin_prefetch(object);
    __builtin_prefetch(object + 3 * word_bytes);  // its first slots may lie in the next line
    __builtin_prefetch(blocks_ + target / block_words, 1);
  }

  [[gnu::always_inline]] Task* expand(Range range, Task* top) {
    top = range.trim_to(Traversal::slice_slots, top);
    const std::span<Narrow> slots = range.slots();
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) top = push_unmarked(*slot, top);
    return top;
  }

  [[gnu::always_inline]] Visited visit(Task /*task*/, Narrow target, Task* top) {
    const std::size_t bit = target % block_words;
    if (!streaming || target / block_words != block_) {
      flush();
      block_ = target / block_words;
    }
    if (((load(block_) | gathered_) >> bit & 1) != 0) return {top};

    Object* const object = codec_.decode(target);
    if constexpr (streaming) Traversal::prefetch_around(object);
    const Header header = object->header();
    const std::size_t words = header.size_bytes() / word_bytes;
    if (bit + words <= block_words) {
      gathered_ |= ~std::uint64_t{0} >> (block_words - words) << bit;
    } else {
      gathered_ |= ~std::uint64_t{0} << bit;
      marker_.live_.template mark_tail<is_alone>(target, header);
    }
    ++objects_;

    if (header.is_irregular()) [[unlikely]]
      return {marker_.push_irregular(worker_, object, top)};
    Narrow last = 0;
    for_each_index(header.regular_slots(), [&](std::size_t index) {
      const Narrow child = object->first_slot()[index];
      if constexpr (streaming) {
        if (child != 0) *top++ = last = child;
      } else {
        *top = child;
        top += child != 0;
      }
    });
    return {top, last};
  }

  // Keeps the stack short. A visit does not test the children that it pushes, since the next pop
  // would wait for the bitmap; here the loads overlap.
  Task* drop_marked(Task* first, Task* top) const {
    for (const Task task : std::span(first, top)) {
      if (Range::is_range(task)) [[unlikely]] {
        *first++ = task;
      } else {
        first = push_unmarked(target_of(task), first);
      }
    }
    return first;
  }

 private:
  std::uint64_t load(std::size_t block) const {
    return is_alone ? blocks_[block]
                    : std::atomic_ref(blocks_[block]).load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] Task* push_unmarked(Narrow reference, Task* top) const {
    *top = reference;
    return top + (~load(reference / block_words) >> reference % block_words & 1);
  }

  [[gnu::always_inline]] void flush() {
    if (gathered_ != 0) marker_.live_.template set_bits<is_alone>(block_, gathered_);
    gathered_ = 0;
  }

  Marker& marker_;
  Worker& worker_;
  const Codec codec_;
  std::uint64_t* const blocks_;
  std::size_t block_ = 0;
  std::uint64_t gathered_ = 0;
  std::uint64_t objects_ = 0;
};

Marker::Marker(Codec codec, LiveMap& live, WorkPool& pool)
    : codec_(codec), live_(live), pool_(pool), workers_(pool.gang().size()) {}

void Marker::run(std::span<Narrow> roots, bool clears_soft) {
  clears_soft_ = clears_soft;
  TaskStack& first_tasks = pool_.leader_stack();
  first_tasks.reserve(Range::max_pushes);
  first_tasks.set_top(Range::push_slots(roots, first_tasks.top()));
  pool_.drain([this](unsigned worker, TaskStack& stack, bool is_alone) {
    run_batch(workers_[worker], stack, is_alone);
  });
  clear_dead_referents();
  for (unsigned index = 0; index < workers_.size(); ++index) {
    pool_.gang().log(index).add_objects(workers_[index].objects);
    workers_[index] = {};
  }
}

void Marker::run_batch(Worker& worker, TaskStack& stack, bool is_alone) {
  if (worker.traversal.is_streaming()) {
    is_alone ? run_batch<true, true>(worker, stack) : run_batch<false, true>(worker, stack);
  } else {
    is_alone ? run_batch<true, false>(worker, stack) : run_batch<false, false>(worker, stack);
  }
}

template <bool is_alone, bool streaming>
[[gnu::noinline]] void Marker::run_batch(Worker& worker, TaskStack& stack) {
  Visitor<is_alone, streaming> visitor{*this, worker};
  if constexpr (streaming) {
    worker.traversal.stream(stack, visitor);
  } else {
    const std::size_t older = stack.size();
    worker.traversal.prefetch(stack, visitor);
    if (stack.size() > older)
      stack.set_top(visitor.drop_marked(stack.bottom() + older, stack.top()));
  }
}

[[gnu::noinline]] Task* Marker::push_irregular(Worker& worker, Object* object, Task* top) const {
  const Header header = object->header();
  if (!header.is_weak() && !(header.is_soft() && clears_soft_))
    return Range::push_slots(object->slots(), top);
  worker.weak_slots.push_back(object->first_slot());
  return top;
}

// Atomic, because a reference that was marked twice is listed twice.
void Marker::clear_dead_referents() {
  for (Worker& finder : workers_) {
    pool_.gang().for_each_item(std::span(finder.weak_slots), 1024,
                               [this](unsigned /*worker*/, Narrow* slot) {
                                 const std::atomic_ref referent(*slot);
                                 if (!live_.is_live(referent.load(std::memory_order_relaxed)))
                                   referent.store(0, std::memory_order_relaxed);
                               });
  }
}

}  // namespace gclab
