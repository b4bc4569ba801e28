// The scavenger's short path through lists and trees.
//
// Once a node has been copied, most of what was decided for it holds for its descendants too, as
// long as they are in its granule and are either nodes with its very header or small leaves of its
// age. They go to the same buffer, need no atomic claim, and leave no old slot that refers to
// young. Such a run takes half the general loop's instructions, and cuts the pauses of `trees` by
// a third. Its order is a stream's, but it counts no jumps: it cannot leave its granule.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gclab/collectors/work/traversal.hpp>
#include <gclab/heap/object.hpp>

#include "young/claims.hpp"
#include "young/copying.hpp"
#include "young/plab.hpp"

namespace gclab {

inline constexpr std::size_t max_node_bytes = 40;

inline bool is_node(Header header) {
  return header.regular_slots() == 2 && header.size_bytes() <= max_node_bytes;
}

template <bool survives, std::size_t node_bytes>
class NodeRun {
 public:
  // Works off the tasks from `floor` to `top`, which a node with this header has pushed, until one
  // does not belong to the run. The caller has the granule of the top task's target to itself.
  [[gnu::noinline]] static Visited copy(Codec codec, GenerationBoundary boundary, Plab& plab,
                                        Header node, Task* floor, Task* top) {
    if (plab.free() < margin_bytes) return {top};
    NodeRun run{codec, boundary, codec.encode(plab.top), top};
    const std::size_t last =
        run.to_ + (std::min(plab.free(), max_bytes) - margin_bytes) / word_bytes;
    run.pop();
    const Narrow first = run.target_;
    while (run.to_ <= last && Granules::is_same(run.target_, first)) {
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

  NodeRun(Codec codec, GenerationBoundary boundary, Narrow to, Task* top)
      : codec_(codec), boundary_(boundary), to_(to), top_(top) {}

  // A run does not know why its nodes are promoted. If for want of room in to-space, a smaller leaf
  // might still find some.
  static bool goes_with(Header leaf, Header node) {
    return leaf.is_small_leaf(node.age()) && (survives || leaf.size_bytes() >= node_bytes);
  }

  // Returns whether it had a young child, which is then the task at hand.
  [[gnu::always_inline]] bool copy_node_and_descend(Header header) {
    Object* const node = codec_.decode(target_);
    Object* const copy = forward(node, header, node_bytes);
    std::memcpy(copy->body(), node->body(), node_bytes - sizeof(Object));
    const Narrow left = node->first_slot()[0];
    const Narrow right = node->first_slot()[1];
    if (boundary_.is_young(right)) {
      if (boundary_.is_young(left)) push(copy->first_slot());
      slot_ = copy->first_slot() + 1;
      target_ = right;
      return true;
    }
    slot_ = copy->first_slot();
    target_ = left;
    return boundary_.is_young(left);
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
  const GenerationBoundary boundary_;
  Narrow to_;  // the next copy
  Task* top_;
  Narrow* slot_ = nullptr;  // the task at hand
  Narrow target_ = 0;
  std::uint32_t copied_ = 0;
};

template <bool survives>
[[gnu::always_inline]] inline Visited copy_node_run(Codec codec, GenerationBoundary boundary,
                                                    Plab& plab, Header node, Task* floor,
                                                    Task* top) {
  static constexpr std::array by_words{&NodeRun<survives, 16>::copy, &NodeRun<survives, 24>::copy,
                                       &NodeRun<survives, 32>::copy, &NodeRun<survives, 40>::copy};
  static_assert(by_words.size() == max_node_bytes / word_bytes - 1);
  return by_words[node.size_bytes() / word_bytes - 2](codec, boundary, plab, node, floor, top);
}

}  // namespace gclab
