// Queues in circular arrays that double when they are full, like Java's ArrayDeque.
#pragma once

#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

// A deque does not own its items.
template <class M, class Item>
class Deques {
 public:
  struct Deque {
    FieldIn<M, RefsIn<M, Item>> items;
    std::uint32_t first, size;
  };
  using DequeRef = RefIn<M, Deque>;
  using ItemRef = RefIn<M, Item>;

  explicit Deques(M& model) : m_(model) {}

  // `capacity` is a power of two.
  DequeRef make(std::size_t capacity) {
    const auto items = m_.template make_array<FieldIn<M, Item>>(capacity);
    return m_.make(deque_, items);
  }

  ItemRef at(DequeRef deque, std::size_t index) { return m_.load(slot(deque, index)); }

  void push_back(DequeRef deque, ItemRef item) {
    if (deque->size == m_.load(deque->items)->size()) {
      const RootIn<M, Item> held{m_, item};
      deque = grow(deque);
      item = held.get();
    }
    m_.store(slot(deque, deque->size++), item);
  }

  ItemRef pop_front(DequeRef deque) {
    const ItemRef item = at(deque, 0);
    m_.store(slot(deque, 0), nullptr);
    ++deque->first;
    --deque->size;
    return item;
  }

  void release(DequeRef deque) {
    m_.release(m_.load(deque->items));
    m_.release(deque);
  }

 private:
  FieldIn<M, Item>& slot(DequeRef deque, std::size_t index) {
    const auto items = m_.load(deque->items);
    return items->at((deque->first + index) & (items->size() - 1));
  }

  DequeRef grow(DequeRef deque) {
    const std::size_t size = deque->size;
    const auto larger = m_.template make_array<FieldIn<M, Item>>(2 * size, deque);
    const auto items = m_.load(deque->items);
    const std::size_t first = deque->first % size;
    m_.copy(larger->begin(), items->begin() + first, size - first);
    m_.copy(larger->begin() + (size - first), items->begin(), first);
    m_.release(items);
    m_.store(deque->items, larger);
    deque->first = 0;
    return deque;
  }

  M& m_;
  const TypeIn<M, Deque> deque_ = m_.template define<Deque>("Deque", {"items"});
};

}  // namespace gclab::programs
