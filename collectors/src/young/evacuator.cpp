#include "young/evacuator.hpp"

#include <cstring>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/virtual_memory.hpp>

#include "young/claims.hpp"

namespace gclab {
namespace {

constexpr std::size_t copy_step_bytes = 64;
static_assert(copy_step_bytes <= Reservation::readable_slack_bytes);

// Copies in whole vectors, and so up to a step too much, into room that the next copy overwrites.
// An exact copy costs a mispredicted branch wherever sizes vary.
[[gnu::always_inline]] inline void copy_body(Object* to, Object* from, std::size_t bytes) {
  const std::size_t body_bytes = bytes - sizeof(Object);
  if constexpr (sanitized_build) {
    std::memcpy(to->body(), from->body(), body_bytes);
  } else if (body_bytes <= 32) {
    std::memcpy(to->body(), from->body(), 32);
  } else {
    for (std::size_t done = 0; done < body_bytes; done += copy_step_bytes) {
      std::memcpy(to->body() + done, from->body() + done, copy_step_bytes);
    }
  }
}

Narrow destination_in(Header claimed, Narrow original) {
  return claimed.is_forwarded() ? claimed.forwardee() : original;
}

}  // namespace

// The hot loop. It lives for one batch, so that what it holds stays in registers.
template <class Claims, bool streaming>
class Evacuator::Visitor {
 public:
  explicit Visitor(Evacuator& worker)
      : worker_(worker), codec_(worker.codec_), boundary_(worker.boundary_) {}

  static Narrow target_of(Task task) { return *reinterpret_cast<Narrow*>(task); }

  [[gnu::always_inline]] void prefetch(Narrow target) const {
    std::byte* object = codec_.decode(target)->address();
    __builtin_prefetch(object, 1);
    __builtin_prefetch(object + cache_line_bytes);
  }

  Task* expand(Range range, Task* top) { return worker_.expand(range, top); }

  [[gnu::always_inline]] Task* visit(Task task, Narrow target, Task* top) {
    auto* const slot = reinterpret_cast<Narrow*>(task);
    Object* const object = codec_.decode(target);
    Header seen = claims_.load(object, target);
    if (seen.is_claimed()) {
      worker_.update(slot, destination_in(seen, target));
      return top;
    }

    const std::size_t bytes = seen.size_bytes();
    const bool is_young_enough = seen.age() < worker_.threshold_;
    const bool survives =
        is_young_enough && (worker_.survivor_.may_refill() || bytes <= worker_.survivor_.free());
    Plab& plab = survives ? worker_.survivor_ : worker_.old_;
    if (bytes + copy_step_bytes > plab.free() || seen.is_irregular()) [[unlikely]] {
      return worker_.evacuate_slowly(slot, seen, top, claims_);
    }

    Object* const copy = Object::at(plab.top);
    const Narrow destination = codec_.encode(copy);
    if (!claims_.claim(object, seen, Header::forwarding_to(destination))) [[unlikely]] {
      worker_.update(slot, destination_in(seen, target));
      return top;
    }
    plab.top = copy->address() + bytes;
    ++worker_.evacuated_.objects;
    if (survives) {
      copy->set_header(seen.older());
      worker_.evacuated_.bytes_by_age[seen.age() + 1] += bytes;
      worker_.update(slot, destination);
    } else {
      copy->set_header(seen);
      worker_.evacuated_.survivor_overflowed |= is_young_enough;
      *slot = destination;
    }
    copy_body(copy, object, bytes);
    return push_young_slots(copy, object, seen.regular_slots(), top);
  }

 private:
  // Reads the original, whose line has arrived, and not the copy, whose stores are in flight. A
  // stream's branches are predictable and let the processor run ahead; other heaps' are not.
  [[gnu::always_inline]] Task* push_young_slots(Object* copy, Object* original, std::size_t count,
                                                Task* top) const {
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_young = boundary_.is_young(original->first_slot()[i]);
      const auto task = reinterpret_cast<Task>(copy->first_slot() + i);
      if constexpr (streaming) {
        if (is_young) *top++ = task;
      } else {
        *top = task;
        top += is_young;
      }
    }
    return top;
  }

  Evacuator& worker_;
  const Codec codec_;
  const GenerationBoundary boundary_;
  [[no_unique_address]] Claims claims_;
};

Evacuator::Evacuator(Codec codec, RememberedSet& remembered)
    : codec_(codec),
      boundary_(remembered.boundary()),
      old_bytes_(std::size_t{boundary_.first_young()} * word_bytes),
      remembered_(remembered) {}

void Evacuator::begin(const ScavengePlan& plan) {
  threshold_ = plan.tenuring_threshold;
  survivor_.open(plan.survivor);
  old_.open(plan.old, plan.promotion_allowance);
  evacuated_ = {};
  traversal_ = {};
}

void Evacuator::run_batch(TaskStack& stack, bool is_alone) {
  if (traversal_.is_streaming()) {
    is_alone ? run<SoloClaims, true>(stack) : run<AtomicClaims, true>(stack);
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

// Without a branch, since survivors and promoted objects mix at random. The comparison is unsigned
// because a root's slot lies outside the heap, on either side.
[[gnu::always_inline]] inline void Evacuator::update(Narrow* slot, Narrow target) {
  *slot = target;
  const auto offset =
      reinterpret_cast<std::uintptr_t>(slot) - reinterpret_cast<std::uintptr_t>(codec_.base());
  crossing_[crossing_count_] = slot;
  crossing_count_ += static_cast<std::size_t>(offset < old_bytes_) &
                     static_cast<std::size_t>(boundary_.is_young(target));
}

// Any object, in any state of the buffers. With no room anywhere, the object stays where it is.
template <class Claims>
[[gnu::noinline]] Task* Evacuator::evacuate_slowly(Narrow* slot, Header seen, Task* top,
                                                   Claims claims) {
  const Narrow original = *slot;
  Object* const object = codec_.decode(original);
  const Header header = seen;
  const std::size_t bytes = header.size_bytes();
  const bool is_young_enough = header.age() < threshold_;
  std::byte* room = is_young_enough ? survivor_.reserve(bytes) : nullptr;
  const bool survives = room != nullptr;
  if (!survives) room = old_.reserve(bytes);

  const Header claimed = room ? Header::forwarding_to(codec_.encode(room)) : header.kept();
  if (!claims.claim(object, seen, claimed)) {
    if (room != nullptr) (survives ? survivor_ : old_).undo(room, bytes);
    update(slot, destination_in(seen, original));
    return top;
  }
  update(slot, destination_in(claimed, original));
  ++evacuated_.objects;
  evacuated_.survivor_overflowed |= is_young_enough && !survives;
  if (room == nullptr) {
    evacuated_.kept.push_back(original);
    return push_slots_of(object, header, top);
  }
  if (survives) evacuated_.bytes_by_age[header.age() + 1] += bytes;
  Object* const copy = Object::create(room, survives ? header.older() : header);
  std::memcpy(copy->body(), object->body(), bytes - sizeof(Object));
  return push_slots_of(copy, header, top);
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
