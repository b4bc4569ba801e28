// Copying small objects, and the evacuator's short path through lists and trees.
//
// Once a node has been copied, most of what was decided for it holds for its descendants too, as
// long as they are in its granule and are either nodes with its very header or small leaves of its
// age. They go to the same buffer, need no atomic claim, and leave no slot to be
// remembered. Such a run takes half the general loop's instructions, and cuts the pauses of `trees`
// by a third. Its order is a stream's, but it counts no jumps: it cannot leave its granule.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gclab/collectors/trace/claims.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/collectors/work/traversal.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/small_moves.hpp>

namespace gclab {

inline constexpr std::size_t copy_step_bytes = 2 * sizeof(SimdVector);
static_assert(copy_step_bytes <= Reservation::readable_slack_bytes);

// A worker's next copies go to the lines after this one.
[[gnu::always_inline]] inline void prefetch_room_after(Object* copy) {
  __builtin_prefetch(copy->address() + 1 * KB, 1);
}

// Copies in whole vectors, and so up to a step too much, into room that the next copy overwrites.
// An exact copy costs a mispredicted branch wherever sizes vary. Among scattered objects, though,
// reading too far costs a cache miss.
template <bool streaming>
[[gnu::always_inline]] inline void copy_body(Object* to, Object* from, std::size_t bytes) {
  if constexpr (sanitized_build) {
    std::memcpy(to->body(), from->body(), bytes - sizeof(Object));
  } else if (bytes == sizeof(Object) + word_bytes) {
    std::memcpy(to->body(), from->body(), word_bytes);
  } else if (!streaming && bytes <= sizeof(Object) + sizeof(SimdVector)) {
    copy_vector(to->body(), from->body());
  } else {
    std::size_t done = sizeof(Object);
    do {
      copy_vector(to->address() + done, from->address() + done);
      copy_vector(to->address() + done + sizeof(SimdVector),
                  from->address() + done + sizeof(SimdVector));
      done += copy_step_bytes;
    } while (done < bytes);
  }
}

inline constexpr std::size_t max_node_bytes = 40;

inline bool is_node(Header header) {
  return header.regular_slots() == 2 && header.size_bytes() <= max_node_bytes;
}

template <class Layout, bool survives, std::size_t node_bytes>
class NodeRun {
 public:
  // Works off the tasks from `floor` to `top`, which a node with this header has pushed, until one
  // does not belong to the run. The caller has the granule of the top task's target to itself.
  [[gnu::noinline]] static Visited copy(Codec codec, const Layout& layout, Plab& plab, Header node,
                                        Task* floor, Task* top) {
    if (plab.free() < margin_bytes) return {top};
    NodeRun run{codec, layout, codec.encode(plab.top), top};
    const std::size_t last =
        run.to_ + (std::min(plab.free(), max_bytes) - margin_bytes) / word_bytes;
    run.pop();
    const Narrow first = run.target_;
    while (run.to_ <= last && Granules::is_same(run.target_, first) &&
           layout.is_collected(run.target_)) {
      const Header header = codec.decode(run.target_)->header();
      if (header == node) [[likely]] {
        if (run.copy_node_and_descend(header)) continue;
      } else if (goes_with(header, node)) {
        run.copy_leaf(header);
      } else {
        break;
      }
      if (run.top_ == floor) return run.end(plab);
      run.pop();
    }
    run.push(run.slot_);
    return run.end(plab);
  }

 private:
  static constexpr std::size_t margin_bytes =
      sizeof(Object) + Header::small_body_bytes + copy_step_bytes;
  static constexpr std::size_t max_bytes = 4 * KB;
  static_assert(max_bytes / node_bytes <= Traversal::max_pushes_by_visit, "a node leaves one task");

  NodeRun(Codec codec, const Layout& layout, Narrow to, Task* top)
      : codec_(codec), layout_(layout), to_(to), top_(top) {}

  // A run does not know why its nodes are promoted. If for want of room in to-space, a smaller leaf
  // might still find some.
  static bool goes_with(Header leaf, Header node) {
    return leaf.is_small_leaf(node.age()) && (survives || leaf.size_bytes() >= node_bytes);
  }

  // Returns whether it had a child to trace, which is then the task at hand.
  [[gnu::always_inline]] bool copy_node_and_descend(Header header) {
    Object* const node = codec_.decode(target_);
    Object* const copy = forward(node, header, node_bytes);
    std::memcpy(copy->body(), node->body(), node_bytes - sizeof(Object));
    const Narrow left = node->first_slot()[0];
    const Narrow right = node->first_slot()[1];
    if (layout_.is_traced(right)) {
      if (layout_.is_traced(left)) push(copy->first_slot());
      slot_ = copy->first_slot() + 1;
      target_ = right;
      return true;
    }
    slot_ = copy->first_slot();
    target_ = left;
    return layout_.is_traced(left);
  }

  [[gnu::always_inline]] void copy_leaf(Header header) {
    Object* const leaf = codec_.decode(target_);
    copy_body<true>(forward(leaf, header, header.size_bytes()), leaf, header.size_bytes());
  }

  // Returns the copy, which lacks only its body.
  [[gnu::always_inline]] Object* forward(Object* object, Header header, std::size_t bytes) {
    Object* const copy = codec_.decode(to_);
    Traversal::prefetch_around(object);
    prefetch_room_after(copy);
    *slot_ = to_;
    object->set_header(Header::forwarding_to(to_));
    copy->set_header(survives ? header.older() : header);
    to_ += static_cast<Narrow>(bytes / word_bytes);
    ++copied_;
    return copy;
  }

  void push(Narrow* slot) { *top_++ = reinterpret_cast<Task>(slot); }
  void pop() {
    slot_ = reinterpret_cast<Narrow*>(*--top_);
    target_ = *slot_;
  }

  Visited end(Plab& plab) const {
    plab.top = codec_.decode(to_)->address();
    return {top_, 0, copied_};
  }

  const Codec codec_;
  const Layout layout_;
  Narrow to_;  // the next copy
  Task* top_;
  Narrow* slot_ = nullptr;  // the task at hand
  Narrow target_ = 0;
  std::uint32_t copied_ = 0;
};

template <bool survives, class Layout>
[[gnu::always_inline]] inline Visited copy_node_run(Codec codec, const Layout& layout, Plab& plab,
                                                    Header node, Task* floor, Task* top) {
  static constexpr std::array by_words{
      &NodeRun<Layout, survives, 16>::copy, &NodeRun<Layout, survives, 24>::copy,
      &NodeRun<Layout, survives, 32>::copy, &NodeRun<Layout, survives, 40>::copy};
  static_assert(by_words.size() == max_node_bytes / word_bytes - 1);
  return by_words[node.size_bytes() / word_bytes - 2](codec, layout, plab, node, floor, top);
}

}  // namespace gclab
