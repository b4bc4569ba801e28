// Runs small threads over ModelAtomics in every possible order.
//
// The memory model is total store order, as on x86-64. A store that is not sequentially consistent
// waits in its thread's buffer, where only that thread sees it, and reaches memory at any later
// time. Every other store, and every read-modify-write, empties the buffer first.
//
// A thread is a function of the values that it reads. To find its next access, it is run from the
// start on the values it has read so far. So a state is the memory, the buffers and each thread's
// history, and the search visits each state once.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace gclab {

class Interleaver {
 public:
  static constexpr std::size_t thread_count = 3;
  using Value = std::int8_t;
  using Memory = std::array<Value, 18>;

  struct Access {
    // `note` adds to a cell of the test's own, past the buffer, so that it orders nothing.
    enum class Kind : std::uint8_t { none, load, store, buffered_store, add, exchange_if, note };
    Kind kind = Kind::none;
    std::uint8_t cell = 0;
    Value value = 0;
    Value expected = 0;
  };

  // What a check throws when it sees something wrong.
  struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  // ModelAtomics that are made while it lives belong to it.
  Interleaver() { current = this; }
  static inline Interleaver* current = nullptr;

  std::uint8_t add_cell(Value value) {
    initial_.memory.at(cells_) = value;
    return cells_++;
  }

  // Returns the value that the cell had. Outside explore(), it sets up the first state.
  Value access(Access wanted) {
    if (replayed_ == nullptr) return apply(wanted, initial_.memory);
    if (position_ == replayed_->size()) throw wanted;
    return (*replayed_)[position_++];
  }

  // Returns the number of states, having called `check` on each.
  std::size_t explore(const std::function<void(unsigned thread)>& body,
                      const std::function<void(const Memory&, bool have_all_ended)>& check) {
    body_ = body;
    for (unsigned thread = 0; thread < thread_count; ++thread) {
      initial_.threads[thread].history = add_history(thread, {});
    }
    visit(initial_);
    while (!pending_.empty()) {
      const State state = pending_.back();
      pending_.pop_back();
      bool has_moved = false;
      for (unsigned thread = 0; thread < thread_count; ++thread) {
        has_moved |= step(state, thread);
        has_moved |= flush_one(state, thread);
      }
      check(state.memory, !has_moved);
    }
    return seen_.size();
  }

 private:
  struct History {
    std::vector<Value> reads;
    Access next;
    std::map<Value, std::uint32_t> successors;
  };
  struct Store {
    std::uint8_t cell;
    Value value;
  };
  struct Thread {
    std::uint32_t history;
    std::uint16_t buffered;
    std::array<Store, 5> buffer;  // oldest first, and then zeros
  };
  struct State {
    std::array<Thread, thread_count> threads;
    Memory memory;
    std::uint16_t no_padding;

    std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
    bool operator==(const State& other) const { return bytes() == other.bytes(); }
  };
  static_assert(std::has_unique_object_representations_v<State>);
  struct Hash {
    std::size_t operator()(const State& state) const {
      return std::hash<std::string_view>{}(state.bytes());
    }
  };

  static Value apply(Access access, Memory& memory) {
    using enum Access::Kind;
    Value& cell = memory[access.cell];
    const Value before = cell;
    if (access.kind == add || access.kind == note) cell = static_cast<Value>(cell + access.value);
    if (access.kind == exchange_if && cell == access.expected) cell = access.value;
    if (access.kind == store || access.kind == buffered_store) cell = access.value;
    return access.kind == load || access.kind == add || access.kind == exchange_if ? before
                                                                                   : Value{};
  }

  std::uint32_t add_history(unsigned thread, std::vector<Value> reads) {
    Access next;
    replayed_ = &reads;
    position_ = 0;
    try {
      body_(thread);
    } catch (const Access& wanted) {
      next = wanted;
    }
    histories_.push_back({std::move(reads), next, {}});
    return static_cast<std::uint32_t>(histories_.size() - 1);
  }

  std::uint32_t history_after(unsigned thread, std::uint32_t history, Value read) {
    const auto known = histories_[history].successors.find(read);
    if (known != histories_[history].successors.end()) return known->second;
    std::vector<Value> reads = histories_[history].reads;
    reads.push_back(read);
    const std::uint32_t successor = add_history(thread, std::move(reads));
    histories_[history].successors[read] = successor;
    return successor;
  }

  bool step(State state, unsigned index) {
    using enum Access::Kind;
    Thread& thread = state.threads[index];
    const Access access = histories_[thread.history].next;
    Value read = 0;
    if (access.kind == none) return false;
    if (access.kind == buffered_store) {
      if (thread.buffered == thread.buffer.size()) return false;
      thread.buffer[thread.buffered++] = {access.cell, access.value};
    } else if (access.kind == load) {
      read = state.memory[access.cell];
      for (std::size_t i = 0; i < thread.buffered; ++i) {
        if (thread.buffer[i].cell == access.cell) read = thread.buffer[i].value;
      }
    } else {
      if (access.kind != note && thread.buffered != 0) return false;
      read = apply(access, state.memory);
    }
    thread.history = history_after(index, thread.history, read);
    if (histories_[thread.history].next.kind == none) thread.history = ended;
    visit(state);
    return true;
  }

  bool flush_one(State state, unsigned index) {
    Thread& thread = state.threads[index];
    if (thread.buffered == 0) return false;
    state.memory[thread.buffer[0].cell] = thread.buffer[0].value;
    std::shift_left(thread.buffer.begin(), thread.buffer.end(), 1);
    thread.buffer.back() = {};
    --thread.buffered;
    visit(state);
    return true;
  }

  void visit(const State& state) {
    if (seen_.insert(state).second) pending_.push_back(state);
  }

  static constexpr std::uint32_t ended = 0;  // the history of every thread that has returned

  State initial_{};
  std::uint8_t cells_ = 0;
  std::function<void(unsigned)> body_;
  std::vector<History> histories_{History{}};
  const std::vector<Value>* replayed_ = nullptr;
  std::size_t position_ = 0;
  std::unordered_set<State, Hash> seen_;
  std::vector<State> pending_;
};

// As much of std::atomic as the deque and the terminator use, for values that fit a byte.
template <class T>
class ModelAtomic {
 public:
  explicit ModelAtomic(T value) : cell_(Interleaver::current->add_cell(narrow(value))) {}
  ModelAtomic() : ModelAtomic(T{}) {}

  T load(std::memory_order /*order*/ = std::memory_order_seq_cst) const {
    return access(Kind::load);
  }
  void store(T value, std::memory_order order = std::memory_order_seq_cst) {
    access(order == std::memory_order_seq_cst ? Kind::store : Kind::buffered_store, narrow(value));
  }
  T fetch_sub(T value) { return access(Kind::add, narrow(T{} - value)); }
  bool compare_exchange_strong(T& expected, T desired) {
    const T found = access(Kind::exchange_if, narrow(desired), narrow(expected));
    return std::exchange(expected, found) == found;
  }

  void note(T addend) { access(Kind::note, narrow(addend)); }
  T in(const Interleaver::Memory& memory) const { return static_cast<T>(memory[cell_]); }

 private:
  using Kind = Interleaver::Access::Kind;

  static Interleaver::Value narrow(T value) { return static_cast<Interleaver::Value>(value); }
  T access(Kind kind, Interleaver::Value value = 0, Interleaver::Value expected = 0) const {
    return static_cast<T>(Interleaver::current->access({kind, cell_, value, expected}));
  }

  std::uint8_t cell_;
};

// Makes every store a release, as a deque without its fence would.
template <class T>
struct UnfencedAtomic : ModelAtomic<T> {
  using ModelAtomic<T>::ModelAtomic;
  void store(T value, std::memory_order /*order*/ = {}) {
    ModelAtomic<T>::store(value, std::memory_order_release);
  }
};

}  // namespace gclab
