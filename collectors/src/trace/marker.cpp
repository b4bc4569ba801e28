#include <gclab/collectors/trace/marker.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include <gclab/collectors/trace/slot_filter.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {

namespace {

// See store_beside_marker().
Narrow read_beside_mutators(const Narrow& slot) {
  return std::atomic_ref(const_cast<Narrow&>(slot)).load(std::memory_order_acquire);
}

}  // namespace

// What the two hot loops share. Each sets the bits of all of an object's words, and pushes its
// children before its batch ends. So between batches an object is marked only if its children are
// marked or on some stack.
template <Marker::Mode mode>
class Marker::Visitor {
 public:
  Visitor(Marker& marker, unsigned worker)
      : marker_(marker), worker_(worker), codec_(marker.codec_), bits_{marker.marks_.cells()} {}
  ~Visitor() { marker_.workers_[worker_].objects += objects_; }

  static Narrow target_of(Task task) { return static_cast<Narrow>(task); }

  [[gnu::always_inline]] Task* expand(Range range, Task* top) {
    top = range.trim_to(Traversal::slice_slots, top);
    return push_unmarked(bits_, range.slots(), top);
  }

 protected:
  static constexpr bool is_alone = mode == Mode::alone;

  // The bitmap, for a loop to keep in a register.
  struct Bits {
    std::uint64_t* cells;

    std::uint64_t load(std::size_t cell) const {
      return is_alone ? cells[cell] : std::atomic_ref(cells[cell]).load(std::memory_order_relaxed);
    }
    bool is_unmarked(std::size_t word) const {
      return (~load(word / cell_words) >> word % cell_words & 1) != 0;
    }
  };

  static Narrow read(const Narrow& slot) {
    return mode == Mode::concurrent ? read_beside_mutators(slot) : slot;
  }

  bool is_out_of_scope(Narrow object) const {
    return mode == Mode::concurrent && !marker_.is_in_scope(object);
  }

  // Marks the object beyond its first cell, and returns its bits in that cell.
  [[gnu::always_inline]] std::uint64_t mark_all_but_first_cell(Narrow object, Header header) {
    const std::size_t bit = object % cell_words;
    const std::size_t words = header.size_bytes() / word_bytes;
    if (bit + words <= cell_words) [[likely]]
      return ~std::uint64_t{0} >> (cell_words - words) << bit;
    marker_.marks_.template mark_tail<is_alone>(object, header);
    return ~std::uint64_t{0} << bit;
  }

  // They will be popped in their own order.
  [[gnu::always_inline]] static Task* push_unmarked(Bits bits, std::span<const Narrow> references,
                                                    Task* top) {
    for (auto slot = references.rbegin(); slot != references.rend(); ++slot) {
      const Narrow reference = read(*slot);
      *top = reference;
      top += bits.is_unmarked(reference);
    }
    return top;
  }

  Marker& marker_;
  const unsigned worker_;
  const Codec codec_;
  const Bits bits_;
  std::uint64_t objects_ = 0;
};

// It gathers the bits of one cell in a register, so objects that lie together cost one update of
// the bitmap, atomic or not, for all of them. It does not test the children that it pushes, since
// the next pop would wait for the bitmap.
template <Marker::Mode mode>
class Marker::Streaming : public Visitor<mode> {
 public:
  using Visitor<mode>::Visitor;
  ~Streaming() { flush(); }

  [[gnu::always_inline]] Visited visit(Task /*task*/, Narrow target, Task* top) {
    if (this->is_out_of_scope(target)) return {top};
    if (target / cell_words != cell_) {
      flush();
      cell_ = target / cell_words;
    }
    if (((this->bits_.load(cell_) | gathered_) >> target % cell_words & 1) != 0) return {top};

    Object* const object = this->codec_.decode(target);
    Traversal::prefetch_around(object);
    const Header header = object->header();
    gathered_ |= this->mark_all_but_first_cell(target, header);
    ++this->objects_;

    if (header.is_irregular()) [[unlikely]]
      return {this->marker_.push_irregular(this->worker_, object, top)};
    Narrow last = 0;
    for_each_index(header.regular_slots(), [&](std::size_t index) {
      const Narrow child = this->read(object->first_slot()[index]);
      if (child != 0) *top++ = last = child;
    });
    return {top, last};
  }

 private:
  [[gnu::always_inline]] void flush() {
    if (gathered_ != 0)
      this->marker_.marks_.template set_bits<mode == Mode::alone>(cell_, gathered_);
    gathered_ = 0;
  }

  std::size_t cell_ = 0;
  std::uint64_t gathered_ = 0;
};

// Among scattered objects of mixed shapes, a loop over each one's slots would mispredict its end
// and wait for the bitmap. So a visit only marks, and the children of many objects are tested in
// one loop, whose loads overlap.
template <Marker::Mode mode>
class Marker::Prefetching : public Visitor<mode> {
 public:
  static constexpr std::size_t max_parents = 60;

  // `parents` has room for max_parents. It lies outside, so that the rest can stay in registers.
  Prefetching(Marker& marker, unsigned worker, Object** parents)
      : Visitor<mode>(marker, worker), parents_(parents) {}

  // An object may have been marked while its task lay on the stack. To spare a branch, the one
  // before it is then loaded again.
  [[gnu::always_inline]] bool prefetch(Narrow target) {
    const bool is_unmarked = this->bits_.is_unmarked(target);
    prefetched_ ^= (prefetched_ ^ target) & -Narrow{is_unmarked};
    Object* const object = this->codec_.decode(prefetched_);
    __builtin_prefetch(object);
    __builtin_prefetch(object->first_slot() + filter_slots_at_once - 1);
    return is_unmarked;
  }

  [[gnu::always_inline]] Visited visit(Task /*task*/, Narrow target, Task* top) {
    if (!this->bits_.is_unmarked(target) || this->is_out_of_scope(target)) [[unlikely]]
      return {top};
    Object* const object = this->codec_.decode(target);
    const Header header = object->header();
    const std::size_t slots = header.regular_slots();
    __builtin_prefetch(object->first_slot() +
                       (slots > filter_slots_at_once ? 2 * filter_slots_at_once - 1 : 0));
    this->marker_.marks_.template set_bits<mode == Mode::alone>(
        target / cell_words, this->mark_all_but_first_cell(target, header));
    ++this->objects_;
    parents_[parent_count_] = object;
    parent_count_ += slots != 0;
    return {parent_count_ == max_parents ? flush(top) : top};
  }

  [[gnu::always_inline]] Task* flush(Task* top) {
    return push_children(this->marker_, this->worker_, {parents_, std::exchange(parent_count_, 0)},
                         top);
  }

 private:
  static constexpr std::size_t max_gathered_slots = 48;
  static_assert(max_gathered_slots % filter_slots_at_once == 0);
  static_assert(max_parents * std::max(max_gathered_slots, Range::max_pushes) +
                    Traversal::slice_slots + Range::max_pushes <=
                Traversal::max_pushes);

  [[gnu::noinline]] static Task* push_children(Marker& marker, unsigned worker,
                                               std::span<Object* const> parents, Task* top) {
    std::array<Narrow, max_parents * max_gathered_slots> children;
    Narrow* end = children.data();
    for (Object* const parent : parents) {
      const std::size_t count = parent->header().regular_slots();
      if (count <= max_gathered_slots) [[likely]] {
        end = gather(parent->first_slot(), count, end);
      } else {
        top = marker.push_irregular(worker, parent, top);
      }
    }
    return Visitor<mode>::push_unmarked({marker.marks_.cells()}, {children.data(), end}, top);
  }

  // Appends the slots' values, and may leave out nulls.
  [[gnu::always_inline]] static Narrow* gather(Narrow* slots, std::size_t count, Narrow* to) {
    if constexpr (mode == Mode::concurrent) {
      for (const Narrow& slot : std::span(slots, count)) *to++ = read_beside_mutators(slot);
    } else {
      filter_slots(slots, count, 1, [&](const Narrow* first, SlotMask picked) {
        to = append_values(first, picked, to);
      });
    }
    return to;
  }

  Object** const parents_;  // marked, and with slots to push
  std::size_t parent_count_ = 0;
  Narrow prefetched_ = 0;
};

Marker::Marker(const Reservation& heap, MarkBitmap& marks, WorkPool& pool)
    : codec_(heap.codec()),
      marks_(marks),
      pool_(pool),
      workers_(pool.gang().size(), fresh_worker()),
      references_(codec_, pool.gang().size()),
      tops_(divide_up(codec_.encode(heap.end()), granule_words), {.huge_pages = false}) {}

void Marker::mark(std::span<Narrow> roots, SoftReferences soft) {
  check(!is_in_cycle_, "a marker was asked to mark in the middle of its cycle");
  soft_ = soft;
  TaskStack& first_tasks = pool_.leader_stack();
  first_tasks.set_top(Range::push_slots(roots, first_tasks.top()));
  finish();
}

void Marker::begin_cycle(SoftReferences soft) {
  check(!is_in_cycle_ && pool_.overflow().empty(), "a cycle began with work left from another");
  soft_ = soft;
  is_in_cycle_ = true;
}

void Marker::set_scope(std::span<std::byte> range) {
  const std::size_t first = codec_.encode(range.data());
  check(first % granule_words == 0, "a marker's scope does not begin on a granule");
  const std::size_t end = first + range.size() / word_bytes;
  std::fill(&tops_[first / granule_words], &tops_[divide_up(end, granule_words)], end);
}

void Marker::clear_scope(std::span<std::byte> granules) {
  std::fill_n(&tops_[codec_.encode(granules.data()) / granule_words],
              divide_up(granules.size(), granule_bytes), 0);
}

void Marker::shade(std::span<const Narrow> references) {
  check(is_in_cycle_, "references were shaded outside a cycle");
  for (const Narrow& slot : references.first(std::min<std::size_t>(references.size(), 256)))
    __builtin_prefetch(marks_.cells() + read_beside_mutators(slot) / cell_words);
  SparseBitSet::Inserter overflow(pool_.overflow());
  insert_unmarked(references, overflow);
}

bool Marker::step(CycleStep& step, unsigned workers) {
  check(is_in_cycle_, "a marker was stepped outside a cycle");
  const bool is_done = pool_.drain(*this, {workers, [&step] { return step.should_yield(); }});
  step.add_cpu_ms(pool_.gang().take_helpers_ms());
  for (Worker& worker : workers_) worker.objects = 0;  // which only pauses report
  return is_done;
}

bool Marker::mark_until(const std::function<bool()>& is_late) {
  check(is_in_cycle_, "a marker was stepped outside a cycle");
  return pool_.drain(*this, {.should_yield = is_late});
}

void Marker::finish_cycle() {
  check(is_in_cycle_, "a cycle was finished that had not begun");
  finish();
  is_in_cycle_ = false;
}

void Marker::abort_cycle() {
  pool_.drop_tasks();
  references_.take_each(pool_.gang(), [](unsigned /*worker*/, Narrow* /*slot*/) {});
  is_in_cycle_ = false;
}

void Marker::finish() {
  pool_.drain(*this);
  references_.take_each(pool_.gang(), [this](unsigned /*worker*/, Narrow* slot) {
    if (needs_marking(*slot)) *slot = 0;
  });
  for (unsigned index = 0; index < workers_.size(); ++index) {
    pool_.gang().log(index).add_objects(workers_[index].objects);
    workers_[index] = fresh_worker();
  }
}

void Marker::run_batch(unsigned worker, TaskStack& stack, bool is_alone) {
  if (is_in_cycle_) return run_batch<Mode::concurrent>(worker, stack);
  is_alone ? run_batch<Mode::alone>(worker, stack) : run_batch<Mode::shared>(worker, stack);
}

template <Marker::Mode mode>
[[gnu::noinline]] void Marker::run_batch(unsigned worker, TaskStack& stack) {
  Traversal& traversal = workers_[worker].traversal;
  if (traversal.is_streaming()) {
    Streaming<mode> visitor{*this, worker};
    traversal.stream(stack, visitor);
  } else {
    std::array<Object*, Prefetching<mode>::max_parents> parents;
    Prefetching<mode> visitor{*this, worker, parents.data()};
    traversal.prefetch(stack, visitor);
  }
}

// For weak references, and for objects with many slots.
[[gnu::noinline]] Task* Marker::push_irregular(unsigned worker, Object* object, Task* top) {
  if (!holds_weakly(object->header(), soft_)) return Range::push_slots(object->slots(), top);
  references_.add(worker, object);
  return top;
}

// A long range stays, since to spill it would hold up a stop. The heap has room for too few of
// them to fill half of a stack.
bool Marker::spill(Task task, SparseBitSet::Inserter& overflow) {
  if (Range::is_range(task) && Range{task}.slots().size() > 1024 * workers_.size()) return false;
  const auto reference = static_cast<Narrow>(task);
  insert_unmarked(Range::is_range(task) ? Range{task}.slots() : std::span(&reference, 1), overflow);
  return true;
}

void Marker::insert_unmarked(std::span<const Narrow> references,
                             SparseBitSet::Inserter& overflow) const {
  for (const Narrow& slot : references) {
    if (const Narrow object = read_beside_mutators(slot); needs_marking(object))
      overflow.insert(object);
  }
}

void copy_beside_marker(Narrow* to, const Narrow* from, std::size_t count) {
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t index = to < from ? done : count - 1 - done;
    store_beside_marker(to + index, from[index]);
  }
}

}  // namespace gclab
