#include "young/evacuator.hpp"

#include <algorithm>

#include "young/copying.hpp"
#include "young/node_run.hpp"

namespace gclab {
namespace {

constexpr std::size_t max_reach_bytes = 4 * cache_line_bytes;

Narrow destination_in(Header claimed, Narrow original) {
  return claimed.is_forwarded() ? claimed.forwardee() : original;
}

}  // namespace

// The hot loop. It lives for one batch, so that what it holds stays in registers. A stream's
// branches are predictable and let the processor run ahead; among scattered objects they are not,
// and arithmetic takes their place.
template <class Claims, bool streaming>
class Evacuator::Visitor {
 public:
  explicit Visitor(Evacuator& worker)
      : worker_(worker),
        codec_(worker.codec_),
        boundary_(worker.boundary_),
        reach_(worker.reach_),
        claims_(worker.granules_) {}
  ~Visitor() {
    claims_.let_go();
    if (bytes_ != 0) worker_.reach_ = std::min(squared_bytes_ / bytes_, max_reach_bytes);
  }

  static Narrow target_of(Task task) { return *reinterpret_cast<Narrow*>(task); }

  [[gnu::always_inline]] void prefetch(Narrow target) const {
    std::byte* object = codec_.decode(target)->address();
    __builtin_prefetch(object, 1);
    __builtin_prefetch(object + cache_line_bytes);
    for (std::size_t offset = 2 * cache_line_bytes; offset <= reach_; offset += cache_line_bytes)
      __builtin_prefetch(object + offset);
  }

  Task* expand(Range range, Task* top) {
    claims_.let_go();
    return worker_.expand(range, top);
  }

  [[gnu::always_inline]] Visited visit(Task task, Narrow target, Task* top) {
    auto* const slot = reinterpret_cast<Narrow*>(task);
    Object* const object = codec_.decode(target);
    if constexpr (streaming) Traversal::prefetch_around(object);
    const Header seen = claims_.load(object, target);
    if (seen.is_claimed()) {
      update(slot, destination_in(seen, target));
      return {top};
    }
    const std::size_t bytes = seen.size_bytes();
    if (!seen.is_irregular()) [[likely]] {
      const bool is_young_enough = seen.is_younger_than(worker_.threshold_);
      if (is_young_enough && has_room(worker_.survivor_, bytes))
        return copy<true>(slot, object, seen, top);
      const bool may_survive = is_young_enough && worker_.survivor_.might_take(bytes);
      if (!may_survive && has_room(worker_.old_, bytes)) [[likely]]
        return copy<false>(slot, object, seen, top);
    }
    claims_.let_go();
    return {worker_.evacuate_slowly<Claims>(slot, top)};
  }

 private:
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
    ++worker_.evacuated_.objects;
    if constexpr (!streaming) {
      bytes_ += bytes;
      squared_bytes_ += bytes * bytes;
    }
    if constexpr (survives) {
      copy->set_header(seen.older());
      worker_.evacuated_.bytes_by_age[seen.age() + 1] += bytes;
      update(slot, destination);
    } else {
      copy->set_header(seen);
      *slot = destination;
    }
    copy_body<streaming>(copy, object, bytes);
    const Visited visited = push_young_slots(copy, object, seen.regular_slots(), top);
    if constexpr (streaming) {
      if (is_node(seen) && visited.next != 0 && claims_.is_exclusive() &&
          Granules::is_same(visited.next, codec_.encode(object))) {
        return copy_descendants<survives>(plab, seen, top, visited.top);
      }
    }
    return visited;
  }

  template <bool survives>
  [[gnu::always_inline]] Visited copy_descendants(Plab& plab, Header node, Task* floor, Task* top) {
    std::byte* const start = plab.top;
    const Visited visited = copy_node_run<survives>(codec_, boundary_, plab, node, floor, top);
    worker_.evacuated_.objects += visited.further_tasks;
    if constexpr (survives) {
      worker_.evacuated_.bytes_by_age[node.age() + 1] += static_cast<std::size_t>(plab.top - start);
    }
    return visited;
  }

  [[gnu::always_inline]] void update(Narrow* slot, Narrow target) {
    if (streaming && !worker_.is_in_old(slot)) {
      *slot = target;
    } else {
      worker_.update(slot, target);
    }
  }

  // Reads the original, whose line has arrived, and not the copy, whose stores are in flight.
  [[gnu::always_inline]] Visited push_young_slots(Object* copy, Object* original, std::size_t count,
                                                  Task* top) const {
    Narrow last = 0;
    const auto push = [&](std::size_t index) {
      const Narrow child = original->first_slot()[index];
      const auto task = reinterpret_cast<Task>(copy->first_slot() + index);
      if constexpr (!streaming) {
        *top = task;
        top += boundary_.is_young(child);
      } else if (boundary_.is_young(child)) {
        *top++ = task;
        last = child;
      }
    };
    for_each_index(count, push);
    return {top, last};
  }

  Evacuator& worker_;
  const Codec codec_;
  const GenerationBoundary boundary_;
  const std::size_t reach_;
  std::size_t bytes_ = 0;
  std::size_t squared_bytes_ = 0;
  [[no_unique_address]] Claims claims_;
};

Evacuator::Evacuator(Codec codec, RememberedSet& remembered, Granules& granules)
    : codec_(codec),
      boundary_(remembered.boundary()),
      old_bytes_(std::size_t{boundary_.first_young()} * word_bytes),
      remembered_(remembered),
      granules_(granules) {}

void Evacuator::begin(const ScavengePlan& plan) {
  threshold_ = plan.tenuring_threshold;
  survivor_.open(plan.survivor);
  old_.open(plan.old, plan.promotion_allowance);
  evacuated_ = {};
  traversal_ = {};
}

void Evacuator::run_batch(TaskStack& stack, bool is_alone) {
  if (traversal_.is_streaming()) {
    is_alone ? run<SoloClaims, true>(stack) : run<LeasedClaims, true>(stack);
  } else {
    is_alone ? run<SoloClaims, false>(stack) : run<AtomicClaims, false>(stack);
  }
  if (crossing_count_ >= Traversal::batch_tasks) flush_remembered();
}

template <class Claims, bool streaming>
[[gnu::noinline]] void Evacuator::run(TaskStack& stack) {
  Visitor<Claims, streaming> visitor{*this};
  if constexpr (streaming) {
    traversal_.stream(stack, visitor);
  } else {
    traversal_.prefetch(stack, visitor);
  }
}

// Unsigned, because a root's slot lies outside the heap, on either side.
[[gnu::always_inline]] inline bool Evacuator::is_in_old(const Narrow* slot) const {
  return reinterpret_cast<std::uintptr_t>(slot) - reinterpret_cast<std::uintptr_t>(codec_.base()) <
         old_bytes_;
}

// Without a branch, since survivors and promoted objects mix at random.
[[gnu::always_inline]] inline void Evacuator::update(Narrow* slot, Narrow target) {
  *slot = target;
  crossing_[crossing_count_] = slot;
  crossing_count_ += static_cast<std::size_t>(is_in_old(slot)) &
                     static_cast<std::size_t>(boundary_.is_young(target));
}

// Any object, in any state of the buffers. With no room anywhere, the object stays where it is.
template <class Claims>
[[gnu::noinline]] Task* Evacuator::evacuate_slowly(Narrow* slot, Task* top) {
  const Narrow original = *slot;
  Object* const object = codec_.decode(original);
  Claims claims{granules_};
  const Header header = claims.load(object, original);
  const Room room = header.is_claimed() ? Room{} : reserve_for(header);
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

  ++evacuated_.objects;
  if (room.address == nullptr) {
    evacuated_.kept.push_back(original);
    return push_slots_of(object, header, top);
  }
  const bool survives = room.plab == &survivor_;
  if (survives) evacuated_.bytes_by_age[header.age() + 1] += header.size_bytes();
  Object* const copy = Object::create(room.address, survives ? header.older() : header);
  const BulkCopy body{copy->body(), object->body(), header.size_bytes() - sizeof(Object)};
  if (header.slot_count() == 0 && body.bytes > BulkCopy::piece_bytes) {
    defer(body);
  } else {
    body.run();
  }
  return push_slots_of(copy, header, top);
}

void Evacuator::defer(BulkCopy copy) {
  for (std::size_t done = 0; done < copy.bytes; done += BulkCopy::piece_bytes) {
    evacuated_.deferred.push_back(
        {copy.to + done, copy.from + done, std::min(BulkCopy::piece_bytes, copy.bytes - done)});
  }
}

Evacuator::Room Evacuator::reserve_for(Header header) {
  if (header.is_younger_than(threshold_)) {
    if (std::byte* address = survivor_.reserve(header.size_bytes())) return {address, &survivor_};
    evacuated_.survivor_overflowed = true;  // the hot loop overflows only after this has
  }
  return {old_.reserve(header.size_bytes()), &old_};
}

// A soft reference is as strong as any other here: a scavenge is no sign of pressure.
Task* Evacuator::push_slots_of(Object* object, Header header, Task* top) {
  const std::span<Narrow> slots{object->first_slot(), header.slot_count()};
  if (header.is_weak()) {
    if (boundary_.is_young(slots[0])) evacuated_.weak_slots.push_back(slots.data());
    return top;
  }
  if (slots.size() >= Header::irregular) return Range::push_slots(slots, top);
  for (Narrow& slot : slots) {
    if (boundary_.is_young(slot)) *top++ = reinterpret_cast<Task>(&slot);
  }
  return top;
}

[[gnu::noinline]] Task* Evacuator::expand(Range range, Task* top) {
  if (range.kind() == Range::Kind::stripes) {
    top = range.trim_to(1, top);
    return remembered_.scan(range.first(), top);
  }
  top = range.trim_to(Traversal::slice_slots, top);
  const GenerationBoundary boundary = boundary_;
  const std::span<Narrow> slots = range.slots();
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
    *top = reinterpret_cast<Task>(&*slot);
    top += boundary.is_young(*slot);
  }
  return top;
}

void Evacuator::resolve_weak(Narrow* slot) {
  const Header header = codec_.decode(*slot)->header();
  update(slot, header.is_claimed() ? destination_in(header, *slot) : 0);
  if (crossing_count_ >= Traversal::batch_tasks) flush_remembered();
}

void Evacuator::flush_remembered() {
  remembered_.add({crossing_.data(), crossing_count_});
  crossing_count_ = 0;
}

void Evacuator::end() {
  flush_remembered();
  survivor_.retire();
  old_.retire();
}

}  // namespace gclab
