#include <gclab/collectors/trace/marker.hpp>

#include <algorithm>
#include <atomic>

#include <gclab/heap/checks.hpp>

namespace gclab {

namespace {

// See store_beside_marker().
Narrow read_beside_mutators(const Narrow& slot) {
  return std::atomic_ref(const_cast<Narrow&>(slot)).load(std::memory_order_acquire);
}

}  // namespace

// The hot loop. A visit tests the object's first bit, sets the bits of all its words, and pushes
// its children, so an object is marked only if its children are marked or on some stack. It gathers
// the bits of one cell in a register, so objects that lie together cost one update of the bitmap,
// atomic or not, for all of them.
template <Marker::Mode mode, bool streaming>
class Marker::Visitor {
 public:
  Visitor(Marker& marker, unsigned worker)
      : marker_(marker), worker_(worker), codec_(marker.codec_), cells_(marker.marks_.cells()) {}
  ~Visitor() {
    flush();
    marker_.workers_[worker_].objects += objects_;
  }

  static Narrow target_of(Task task) { return static_cast<Narrow>(task); }

  [[gnu::always_inline]] void prefetch(Narrow target) const {
    const std::byte* object = codec_.decode(target)->address();
    __builtin_prefetch(object);
    __builtin_prefetch(object + 3 * word_bytes);  // its first slots may lie in the next line
    __builtin_prefetch(cells_ + target / cell_words, 1);
  }

  [[gnu::always_inline]] Task* expand(Range range, Task* top) {
    top = range.trim_to(Traversal::slice_slots, top);
    const std::span<Narrow> slots = range.slots();
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot)
      top = push_unmarked(read(*slot), top);
    return top;
  }

  [[gnu::always_inline]] Visited visit(Task /*task*/, Narrow target, Task* top) {
    if (mode == Mode::concurrent && !marker_.is_in_scope(target)) return {top};
    const std::size_t bit = target % cell_words;
    if (!streaming || target / cell_words != cell_) {
      flush();
      cell_ = target / cell_words;
    }
    if (((load(cell_) | gathered_) >> bit & 1) != 0) return {top};

    Object* const object = codec_.decode(target);
    if constexpr (streaming) Traversal::prefetch_around(object);
    const Header header = object->header();
    const std::size_t words = header.size_bytes() / word_bytes;
    if (bit + words <= cell_words) {
      gathered_ |= ~std::uint64_t{0} >> (cell_words - words) << bit;
    } else {
      gathered_ |= ~std::uint64_t{0} << bit;
      marker_.marks_.template mark_tail<is_alone>(target, header);
    }
    ++objects_;

    if (header.is_irregular()) [[unlikely]]
      return {marker_.push_irregular(worker_, object, top)};
    Narrow last = 0;
    for_each_index(header.regular_slots(), [&](std::size_t index) {
      const Narrow child = read(object->first_slot()[index]);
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
  static constexpr bool is_alone = mode == Mode::alone;

  static Narrow read(Narrow& slot) {
    return mode == Mode::concurrent ? read_beside_mutators(slot) : slot;
  }

  std::uint64_t load(std::size_t cell) const {
    return is_alone ? cells_[cell] : std::atomic_ref(cells_[cell]).load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] Task* push_unmarked(Narrow reference, Task* top) const {
    *top = reference;
    return top + (~load(reference / cell_words) >> reference % cell_words & 1);
  }

  [[gnu::always_inline]] void flush() {
    if (gathered_ != 0) marker_.marks_.template set_bits<is_alone>(cell_, gathered_);
    gathered_ = 0;
  }

  Marker& marker_;
  const unsigned worker_;
  const Codec codec_;
  std::uint64_t* const cells_;
  std::size_t cell_ = 0;
  std::uint64_t gathered_ = 0;
  std::uint64_t objects_ = 0;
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
void Marker::run_batch(unsigned worker, TaskStack& stack) {
  const bool is_streaming = workers_[worker].traversal.is_streaming();
  is_streaming ? traverse<mode, true>(worker, stack) : traverse<mode, false>(worker, stack);
}

template <Marker::Mode mode, bool streaming>
[[gnu::noinline]] void Marker::traverse(unsigned worker, TaskStack& stack) {
  Visitor<mode, streaming> visitor{*this, worker};
  Traversal& traversal = workers_[worker].traversal;
  if constexpr (streaming) {
    traversal.stream(stack, visitor);
  } else {
    const std::size_t older = stack.size();
    traversal.prefetch(stack, visitor);
    if (stack.size() > older)
      stack.set_top(visitor.drop_marked(stack.bottom() + older, stack.top()));
  }
}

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
