// One long first-in first-out list.
#pragma once

#include <cstdint>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Queue {
 public:
  static Workload describe() {
    return {"queue",
            "one long list: everything survives, and tracing has no parallelism",
            {{"length", 1'000'000, 0, max_array_length, "of the queue"},
             {"ops", 10'000'000, 0, max_operations, "messages passed through it"}},
            [](const Arguments& given) { return 64 * static_cast<double>(given.at("length")); }};
  }

  Queue(M& model, const Member& member)
      : m_(model),
        length_(member.count("length")),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    head_ = m_.make(cell_);
    tail_ = head_.get();
    std::uint64_t sum = 0;
    for (std::size_t op = 0; op < length_ + ops_; ++op) {
      enqueue(op);
      if (op >= length_) sum = mix(sum, dequeue());
    }
    return sum;
  }

 private:
  struct Cell {
    FieldIn<M, Cell> next;
    FieldIn<M, BytesIn<M>> message;
  };

  void enqueue(std::size_t op) {
    const auto message = m_.template make_array<std::uint8_t>(8 + random_.below(56));
    message->at(0) = op & 127;
    const RefIn<M, Cell> cell = m_.make(cell_, nullptr, message);
    m_.store(tail_->next, cell);
    tail_ = cell;
  }

  std::uint64_t dequeue() {
    const RefIn<M, Cell> first = m_.load(head_->next);
    m_.store(head_->next, nullptr);
    m_.release(m_.load(head_->message));
    m_.release(head_.get());
    head_ = first;
    const auto message = m_.load(first->message);
    return message->size() + message->at(0);
  }

  M& m_;
  const std::size_t length_;
  const std::size_t ops_;
  Random random_;
  const TypeIn<M, Cell> cell_ = m_.template define<Cell>("Cell", {"next", "message"});
  RootIn<M, Cell> head_{m_};
  RootIn<M, Cell> tail_{m_};
};

}  // namespace gclab::programs
