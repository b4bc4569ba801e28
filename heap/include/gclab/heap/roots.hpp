// Roots: the places outside the heap that keep objects alive, and follow them when they move.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>
#include <vector>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/object.hpp>
#include <gclab/heap/ref.hpp>

namespace gclab {

// One thread's Roots, linked through its C++ stack.
class RootStack {
 public:
  Epoch::Stamp stamp() const { return Epoch::Stamp{epoch_}; }

  template <class Visit>
  void for_each_root(Visit visit) const {
    for (Link* link = top_; link != nullptr; link = link->below) visit(link->object);
  }

 protected:
  [[no_unique_address]] Epoch epoch_;

 private:
  template <class T>
  friend class Root;

  struct Link {
    Object* object;
    Link* below;
  };

  Link* top_ = nullptr;
};

// Holds an object for a scope. A mutator's Roots must end in the reverse order of their making,
// as local variables and their members do.
template <class T>
class Root {
 public:
  explicit Root(RootStack& mutator, Ref<T> value = nullptr)
      : stack_(mutator), link_{value.object(), mutator.top_} {
    // GCC cannot tell that the destructor takes this local's address out again.
#pragma GCC diagnostic push
#if __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    mutator.top_ = &link_;
#pragma GCC diagnostic pop
  }
  ~Root() {
    check(stack_.top_ == &link_, "Roots ended out of order; a Global may end at any time");
    stack_.top_ = link_.below;
  }
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;

  Root& operator=(Ref<T> value) {
    link_.object = value.object();
    return *this;
  }
  Ref<T> get() const { return {link_.object, stack_.stamp()}; }
  T* operator->() const { return get().operator->(); }
  explicit operator bool() const { return link_.object != nullptr; }

 private:
  RootStack& stack_;
  RootStack::Link link_;
};

// The cells of one heap's Globals. Its memory, and the time to visit them, follow those in use.
class GlobalTable {
 public:
  GlobalTable() { fit_root_buffer(); }

  Object** acquire(Object* value);
  void release(Object** cell);

  // A stop holds this, so that a thread that is no mutator may drop a Global at any time.
  std::recursive_mutex& mutex() { return mutex_; }

  template <class Visit>
  void for_each_root(Visit visit) {
    for (const std::unique_ptr<Block>& block : blocks_) {
      for (std::uint64_t bits = block->in_use; bits != 0; bits &= bits - 1)
        visit(block->cells[static_cast<std::size_t>(std::countr_zero(bits))]);
    }
  }

  // Has room for every Global and thousands of Roots, so that a collection need not ask for any.
  std::vector<Narrow>& root_buffer() { return root_buffer_; }

  // In a forked child: whether no thread was using it, and what to do with it otherwise.
  bool is_idle() { return std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }
  void abandon();

 private:
  // Aligned to its size, so that a cell leads to its block.
  struct alignas(512) Block {
    static constexpr std::size_t size = 62;
    static constexpr std::uint64_t full = (std::uint64_t{1} << size) - 1;

    std::array<Object*, size> cells;
    std::uint64_t in_use = 0;
    std::size_t index = 0;  // in `blocks_`
  };

  void move_block(Block& block, std::size_t index);
  void fit_root_buffer();

  std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;  // the full ones first
  std::size_t full_blocks_ = 0;
  std::vector<Narrow> root_buffer_;
  bool is_abandoned_ = false;
};

// Holds an object for as long as the program likes, up to the heap's own end. It may be moved,
// and shared among mutators like any other variable.
template <class T>
class Global {
 public:
  Global() = default;
  template <class Mutator>
  explicit Global(Mutator& mutator, Ref<T> value = nullptr)
      : table_(&mutator.globals()), cell_(table_->acquire(value.object())) {}
  ~Global() {
    if (cell_ != nullptr) table_->release(cell_);
  }
  Global(Global&& other) noexcept
      : table_(other.table_), cell_(std::exchange(other.cell_, nullptr)) {}
  Global& operator=(Global&& other) noexcept {
    Global taken = std::move(other);  // ends holding this one's old cell, and releases it
    std::swap(table_, taken.table_);
    std::swap(cell_, taken.cell_);
    return *this;
  }

  Ref<T> get(const RootStack& mutator) const { return {cell_ ? *cell_ : nullptr, mutator.stamp()}; }

  template <class Mutator>
  void set(Mutator& mutator, Ref<T> value) {
    if (cell_ == nullptr) *this = Global{mutator};
    *cell_ = value.object();
  }

 private:
  GlobalTable* table_ = nullptr;
  Object** cell_ = nullptr;
};

}  // namespace gclab
