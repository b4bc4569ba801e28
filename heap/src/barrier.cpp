#include <gclab/heap/barrier.hpp>

namespace gclab {

DefaultBarrier::DefaultBarrier(Collector& collector) : log_(collector.remembered_set()) {
  if (const auto make = collector.barrier().make) named_ = make(collector);
  renew_filter();
}

void DefaultBarrier::renew_filter() {
  if (named_) {
    filter_ = named_->filter();
  } else if (log_.set() != nullptr) {
    filter_ = StoreFilter::old_to_young(log_.set()->boundary());
  }
}

void DefaultBarrier::written(std::span<Narrow> slots) {
  if (named_) return named_->written(slots);
  if (!filter_.covers(slots.data())) return;
  for (Narrow& slot : slots) {
    if (slot >= filter_.values_from) log_.push(&slot);
  }
}

void DefaultBarrier::copy_slowly(Narrow* to, const Narrow* from, std::size_t count) {
  if (named_) return named_->copy(to, from, count);
  move_slots(to, from, count);
  written({to, count});
}

void DefaultBarrier::flush() { named_ ? named_->flush() : log_.flush(); }

void DefaultBarrier::resume() {
  if (named_) named_->resume();
  renew_filter();
}

}  // namespace gclab
