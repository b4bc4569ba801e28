#include <gclab/heap/heap.hpp>

#include <new>
#include <tuple>
#include <utility>

#include <gclab/heap/collector_thread.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {

Heap::Heap(std::unique_ptr<Collector> collector, HeapOptions options)
    : collector_(std::move(collector)), options_(options), metadata_(options.metadata) {
  refill_reserve();
  collector_->start(*this);
  if (collector_->is_concurrent()) collector_thread_ = std::make_unique<CollectorThread>(*this);
}

Heap::~Heap() {
  if (is_abandoned_) {
    std::ignore = collector_thread_.release();
    std::ignore = collector_.release();
    return;
  }
  collector_thread_.reset();
  collector_->shut_down();
}

void Heap::add_listener(Listener& listener) {
  const std::lock_guard lock(listeners_mutex_);
  listeners_.push_back(&listener);
}

void Heap::remove_listener(Listener& listener) {
  const std::lock_guard lock(listeners_mutex_);
  std::erase(listeners_, &listener);
}

void Heap::hold_cycles(bool are_held) {
  if (collector_thread_) collector_thread_->set_held(are_held);
}

void Heap::notice(Notice::Kind kind, std::string text) {
  const Notice notice{kind, std::move(text), clock_.now_ms(), occupancy()};
  tell_listeners([&notice](Listener& listener) { listener.on_notice(notice); });
}

// A piece is too large for malloc's caches by size, and too small for a mapping of its own.
void Heap::refill_reserve() noexcept {
  for (std::unique_ptr<std::byte[]>& piece : reserve_) {
    if (!piece) piece.reset(new (std::nothrow) std::byte[40 * KB]);
  }
}

void Heap::repair_after_fork() {
  const bool was_shared = safepoint_.drop_vanished_threads() || collector_thread_ != nullptr;
  const bool was_busy = !std::unique_lock(listeners_mutex_, std::try_to_lock) ||
                        !types_.is_idle() || !globals_.is_idle();
  if (!was_shared && !was_busy) return;
  is_abandoned_ = true;
  renew(listeners_mutex_);
  types_.abandon();
  globals_.abandon();
  renew(metadata_);
  cancel(std::make_exception_ptr(
      BadInput("other threads were using this heap when the process forked, so the child cannot; "
               "make a new heap in the child")));
}

}  // namespace gclab
