// One worker's part in an evacuation. evacuator.hpp gives the phases.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include <gclab/collectors/trace/claims.hpp>
#include <gclab/collectors/trace/evacuation.hpp>
#include <gclab/collectors/trace/node_run.hpp>
#include <gclab/collectors/work/sparse_bit_set.hpp>
#include <gclab/collectors/work/traversal.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {

// Nothing reads a large array of plain data during the trace, so all workers copy it afterwards.
class BulkCopies {
 public:
  static constexpr std::size_t piece_bytes = 256 * KB;

  explicit BulkCopies(std::size_t heap_bytes);

  void add(std::byte* to, std::span<const std::byte> from);  // longer than a piece; any thread
  void run(Gang& gang);

 private:
  struct Piece {
    std::byte* to;
    std::span<const std::byte> from;
  };

  std::vector<Piece> pieces_;
  std::atomic<std::size_t> count_ = 0;
};

// What all workers of an Evacuator add to.
struct EvacuationShared {
  EvacuationShared(const Reservation& heap, unsigned workers, const Techniques& chosen);

  const Techniques techniques;
  Granules granules;
  DiscoveredReferences references;
  SparseBitSet kept;  // the objects for which there was no room
  BulkCopies bulk_copies;
};

template <EvacuationLayout Layout>
class alignas(cache_line_bytes) EvacuationWorker {
 public:
  EvacuationWorker(unsigned index, Codec codec, const Layout& layout, EvacuationShared& shared)
      : codec_(codec),
        layout_(layout),
        shared_(shared),
        index_(index),
        survivor_(shared.techniques.max_plab_bytes),
        old_(shared.techniques.max_plab_bytes) {}

  void set_layout(const Layout& layout) { layout_ = layout; }
  void begin(const EvacuationPlan& plan, unsigned workers) {
    threshold_ = plan.tenuring_threshold;
    soft_ = plan.soft;
    survivor_.open(plan.survivor, workers);
    old_.open(plan.old ? &plan.old->for_worker(index_) : nullptr, workers,
              plan.promotion_allowance);
    bytes_by_age_ = {};
    survivor_overflowed_ = false;
    traversal_ = Traversal{shared_.techniques};
  }

  void run_batch(TaskStack& stack, bool is_alone) {
    if (traversal_.is_streaming()) {
      is_alone ? traverse<SoloClaims, true>(stack) : traverse<LeasedClaims, true>(stack);
    } else {
      is_alone ? traverse<SoloClaims, false>(stack) : traverse<AtomicClaims, false>(stack);
    }
    check(remembered_count_ < remembered_.size(), "a batch has remembered too many slots");
    // What is left at the end falls to the leader alone.
    if (remembered_count_ >= Traversal::batch_tasks || stack.empty()) flush_remembered();
  }

  // After the trace: forwards the slot if its referent survived, and otherwise clears it.
  void resolve_weak(Narrow* slot) {
    const Narrow referent = *slot;
    const Header header = codec_.decode(referent)->header();
    const bool lives =
        layout_.is_collected(referent) ? header.is_claimed() : layout_.was_reached(referent);
    update(slot, lives ? destination_in(header, referent) : 0);
    if (remembered_count_ >= Traversal::batch_tasks) flush_remembered();
  }

  // Adds its share to the result, and returns how many objects it traced.
  std::uint64_t end(EvacuationResult& result) {
    flush_remembered();
    flush_kept();
    survivor_.retire();
    old_.retire();
    result.survivor_overflowed |= survivor_overflowed_;
    for (unsigned age = 0; age <= max_age; ++age) result.bytes_by_age[age] += bytes_by_age_[age];
    return std::exchange(objects_, 0);
  }

 private:
  template <class Claims, bool streaming>
  class Visitor;

  struct Room {
    std::byte* address = nullptr;
    Plab* plab = nullptr;
  };

  static Narrow destination_in(Header claimed, Narrow original) {
    return claimed.is_forwarded() ? claimed.forwardee() : original;
  }

  template <class Claims, bool streaming>
  [[gnu::noinline]] void traverse(TaskStack& stack) {
    Visitor<Claims, streaming> visitor{*this};
    if constexpr (streaming) {
      traversal_.stream(stack, visitor);
    } else {
      traversal_.prefetch(stack, visitor);
    }
  }

  // Without a branch, since survivors and promoted objects mix at random.
  [[gnu::always_inline]] void update(Narrow* slot, Narrow target) {
    *slot = target;
    remembered_[remembered_count_] = slot;
    remembered_count_ += layout_.must_remember(slot, target);
  }

  // For an object that does not move.
  Task* reach(Narrow* slot, Narrow target, Task* top) {
    if (layout_.must_remember(slot, target)) remembered_[remembered_count_++] = slot;
    if (!layout_.reach(target)) return top;
    ++objects_;
    Object* const object = codec_.decode(target);
    return push_slots_of(object, object->header(), top);
  }

  // Any object, in any state of the buffers. With no room anywhere, the object stays where it is.
  template <class Claims>
  [[gnu::noinline]] Task* evacuate_slowly(Narrow* slot, Task* top) {
    const Narrow original = *slot;
    Object* const object = codec_.decode(original);
    Claims claims{shared_.granules};
    const Header header = claims.load(object, original);
    const Room room = header.is_claimed() ? Room{} : reserve_for(header, original);
    const Header claimed =
        room.address ? Header::forwarding_to(codec_.encode(room.address)) : header.kept();
    Header seen = header;
    const bool won = !header.is_claimed() && claims.claim(object, seen, claimed);
    claims.let_go();
    update(slot, destination_in(won ? claimed : seen, original));
    if (!won) {
      if (room.address != nullptr) room.plab->undo(room.address, header.size_bytes());
      return top;
    }
    ++objects_;
    return push_slots_of(room.address ? copy_to(room, object, header) : keep(object), header, top);
  }

  Room reserve_for(Header header, Narrow original) {
    if (header.is_younger_than(threshold_) && layout_.may_survive(original)) {
      if (std::byte* address = survivor_.reserve(header.size_bytes())) return {address, &survivor_};
      survivor_overflowed_ = true;  // the hot loop overflows only after this has
    }
    return {old_.reserve(header.size_bytes()), &old_};
  }

  Object* copy_to(Room room, Object* object, Header header) {
    const bool survives = room.plab == &survivor_;
    if (survives) bytes_by_age_[header.age() + 1] += header.size_bytes();
    Object* const copy = Object::create(room.address, survives ? header.older() : header);
    const std::span<const std::byte> body{object->body(), header.size_bytes() - sizeof(Object)};
    if (header.slot_count() == 0 && body.size() > BulkCopies::piece_bytes) {
      shared_.bulk_copies.add(copy->body(), body);
    } else {
      std::memcpy(copy->body(), body.data(), body.size());
    }
    return copy;
  }

  Object* keep(Object* object) {
    kept_[kept_count_++] = codec_.encode(object);
    if (kept_count_ == kept_.size()) flush_kept();
    return object;
  }

  Task* push_slots_of(Object* object, Header header, Task* top) {
    const std::span<Narrow> slots{object->first_slot(), header.slot_count()};
    if (holds_weakly(header, soft_)) {
      if (layout_.is_traced(slots[0])) shared_.references.add(index_, object);
      return top;
    }
    if (slots.size() >= Header::irregular) return Range::push_slots(slots, top);
    for (Narrow& slot : slots) {
      if (layout_.is_traced(slot)) *top++ = reinterpret_cast<Task>(&slot);
    }
    return top;
  }

  [[gnu::noinline]] Task* expand(Range range, Task* top) {
    if (range.kind() == Range::Kind::stripes) {
      top = range.trim_to(1, top);
      return layout_.scan(range.first(), top);
    }
    top = range.trim_to(Traversal::slice_slots, top);
    const Layout layout = layout_;
    const std::span<Narrow> slots = range.slots();
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
      *top = reinterpret_cast<Task>(&*slot);
      top += layout.is_traced(*slot);
    }
    return top;
  }

  void flush_remembered() {
    layout_.remember({remembered_.data(), std::exchange(remembered_count_, 0)});
  }

  void flush_kept() {
    if (kept_count_ == 0) return;
    SparseBitSet::Inserter kept(shared_.kept);
    for (const Narrow object : std::span(kept_).first(kept_count_)) kept.insert(object);
    kept_count_ = 0;
  }

  const Codec codec_;
  Layout layout_;
  EvacuationShared& shared_;
  const unsigned index_;
  unsigned threshold_ = 0;
  SoftReferences soft_ = SoftReferences::keep;
  bool survivor_overflowed_ = false;
  Plab survivor_;
  Plab old_;
  std::uint64_t objects_ = 0;
  std::array<std::size_t, max_age + 1> bytes_by_age_ = {};
  Traversal traversal_;
  // How far into a scattered object to prefetch: the size of the object that the average byte of
  // the last batch lay in. A fixed third line saves 15% on `cache` and costs as much on `trie`.
  std::size_t prefetch_bytes_ = 0;
  // And how far before it, if the last batch often went on to a child that lay there.
  std::size_t prefetch_back_bytes_ = 0;
  std::size_t remembered_count_ = 0;
  std::array<Narrow*, 2 * Traversal::batch_tasks + 1> remembered_;  // a batch cannot overflow it
  std::size_t kept_count_ = 0;
  std::array<Narrow, 256> kept_;
};

// The hot loop. It lives for one batch, so that what it holds stays in registers. A stream's
// branches are predictable and let the processor run ahead; among scattered objects they are not,
// and arithmetic takes their place.
template <EvacuationLayout Layout>
template <class Claims, bool streaming>
class EvacuationWorker<Layout>::Visitor {
 public:
  explicit Visitor(EvacuationWorker& worker)
      : worker_(worker),
        codec_(worker.codec_),
        layout_(worker.layout_),
        prefetch_bytes_(worker.prefetch_bytes_),
        prefetch_back_bytes_(worker.prefetch_back_bytes_),
        claims_(worker.shared_.granules) {}
  ~Visitor() {
    claims_.let_go();
    if (bytes_ == 0) return;
    worker_.prefetch_bytes_ = std::min(squared_bytes_ / bytes_, max_prefetch_bytes);
    worker_.prefetch_back_bytes_ = steps_back_ > Traversal::batch_tasks / 16 ? back_bytes : 0;
  }

  static Narrow target_of(Task task) { return *reinterpret_cast<Narrow*>(task); }

  [[gnu::always_inline]] bool prefetch(Narrow target) const {
    std::byte* object = codec_.decode(target)->address();
    __builtin_prefetch(object, 1);
    __builtin_prefetch(object + cache_line_bytes);
    __builtin_prefetch(object - prefetch_back_bytes_);
    for (std::size_t offset = 2 * cache_line_bytes; offset <= prefetch_bytes_;
         offset += cache_line_bytes)
      __builtin_prefetch(object + offset);
    return true;
  }
  static Task* flush(Task* top) { return top; }

  Task* expand(Range range, Task* top) {
    claims_.let_go();
    return worker_.expand(range, top);
  }

  [[gnu::always_inline]] Visited visit(Task task, Narrow target, Task* top) {
    auto* const slot = reinterpret_cast<Narrow*>(task);
    Object* const object = codec_.decode(target);
    if constexpr (streaming) Traversal::prefetch_around(object);
    if (!layout_.is_collected(target)) return {worker_.reach(slot, target, top)};
    const Header seen = claims_.load(object, target);
    if (seen.is_claimed()) {
      update(slot, destination_in(seen, target));
      return {top};
    }
    const std::size_t bytes = seen.size_bytes();
    if (!seen.is_irregular()) [[likely]] {
      const bool is_young_enough =
          seen.is_younger_than(worker_.threshold_) && layout_.may_survive(target);
      if (is_young_enough && has_room(worker_.survivor_, bytes))
        return copy<true>(slot, object, seen, top);
      const bool may_survive = is_young_enough && worker_.survivor_.might_take(bytes);
      if (!may_survive && has_room(worker_.old_, bytes)) [[likely]]
        return copy<false>(slot, object, seen, top);
    }
    claims_.let_go();
    return {worker_.template evacuate_slowly<Claims>(slot, top)};
  }

 private:
  static constexpr std::size_t max_prefetch_bytes = 4 * cache_line_bytes;
  static constexpr Narrow near_words = 12;       // a few small objects
  static constexpr std::size_t back_bytes = 72;  // so that most of those words are loaded

  static bool has_room(const Plab& plab, std::size_t bytes) {
    return bytes + copy_step_bytes <= plab.free();
  }

  template <bool survives>
  [[gnu::always_inline]] Visited copy(Narrow* slot, Object* object, Header seen, Task* top) {
    Plab& plab = survives ? worker_.survivor_ : worker_.old_;
    const std::size_t bytes = seen.size_bytes();
    Object* const copy = Object::at(plab.top);
    const Narrow destination = codec_.encode(copy);
    if (!claims_.claim(object, seen, Header::forwarding_to(destination))) [[unlikely]] {
      worker_.update(slot, destination_in(seen, *slot));
      return {top};
    }
    plab.top = copy->address() + bytes;
    prefetch_room_after(copy);
    ++worker_.objects_;
    if constexpr (!streaming) {
      bytes_ += bytes;
      squared_bytes_ += bytes * bytes;
    }
    if constexpr (survives) {
      copy->set_header(seen.older());
      worker_.bytes_by_age_[seen.age() + 1] += bytes;
      update(slot, destination);
    } else {
      copy->set_header(seen);
      *slot = destination;
    }
    copy_body<streaming>(copy, object, bytes);
    if constexpr (!streaming) {
      return push_for_queue(copy, object, seen.regular_slots(), top);
    } else {
      const Visited visited = push_for_stream(copy, object, seen.regular_slots(), top);
      if (is_node(seen) && visited.next != 0 && claims_.is_exclusive() &&
          Granules::is_same(visited.next, codec_.encode(object)) &&
          worker_.shared_.techniques.uses_node_runs) {
        return copy_descendants<survives>(plab, seen, top, visited.top);
      }
      return visited;
    }
  }

  template <bool survives>
  [[gnu::always_inline]] Visited copy_descendants(Plab& plab, Header node, Task* floor, Task* top) {
    std::byte* const start = plab.top;
    const Visited visited = copy_node_run<survives>(codec_, layout_, plab, node, floor, top);
    worker_.objects_ += visited.further_tasks;
    if constexpr (survives) {
      worker_.bytes_by_age_[node.age() + 1] += static_cast<std::size_t>(plab.top - start);
    }
    return visited;
  }

  [[gnu::always_inline]] void update(Narrow* slot, Narrow target) {
    if (streaming && !worker_.layout_.may_remember(slot)) {
      *slot = target;
    } else {
      worker_.update(slot, target);
    }
  }

  // These read the original, whose line has arrived, and not the copy, whose stores are in flight.
  [[gnu::always_inline]] Visited push_for_stream(Object* copy, Object* original, std::size_t count,
                                                 Task* top) const {
    Narrow last = 0;
    for_each_index(count, [&](std::size_t index) {
      if (const Narrow child = original->first_slot()[index]; layout_.is_traced(child)) {
        *top++ = reinterpret_cast<Task>(copy->first_slot() + index);
        last = child;
      }
    });
    return {top, last};
  }

  // The queue would part every object from its children. So the first child skips it if it lies
  // near, and has therefore been loaded too. It is often a key or a string's characters, which the
  // program reads next: this saves `dictionary` a sixth of its own time.
  [[gnu::always_inline]] Visited push_for_queue(Object* copy, Object* original, std::size_t count,
                                                Task* top) {
    if (count == 0) return {top};
    Narrow child = 0;
    for (std::size_t index = count; index-- > 0;) {
      child = original->first_slot()[index];
      *top = reinterpret_cast<Task>(copy->first_slot() + index);
      top += layout_.is_traced(child);
    }
    const Narrow parent = codec_.encode(original);
    if (child - parent + near_words > 2 * near_words || !layout_.is_traced(child)) return {top};
    steps_back_ += child < parent;
    return {top, child};
  }

  EvacuationWorker& worker_;
  const Codec codec_;
  const Layout layout_;
  const std::size_t prefetch_bytes_;
  const std::size_t prefetch_back_bytes_;
  std::size_t steps_back_ = 0;
  std::size_t bytes_ = 0;
  std::size_t squared_bytes_ = 0;
  [[no_unique_address]] Claims claims_;
};

}  // namespace gclab
