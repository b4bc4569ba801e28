#include <gclab/heap/barrier.hpp>

namespace gclab {

OldToYoungLog::OldToYoungLog(Collector& collector)
    : boundary_(collector.codec(), collector.codec().base()), slots_(collector.remembered_set()) {
  resume();
}

void OldToYoungLog::resume() {
  if (slots_.sink() != nullptr) boundary_ = slots_.sink()->boundary();
}

StoreFilter OldToYoungLog::filter(bool is_marking) const {
  if (slots_.sink() == nullptr) return StoreFilter::none();
  StoreFilter filter = StoreFilter::old_to_young(boundary_);
  if (is_marking) filter.values_from = 0;
  return filter;
}

void OldToYoungLog::push_young(std::span<Narrow> slots) {
  for (Narrow& slot : slots) {
    if (boundary_.is_young(slot)) push(&slot);
  }
}

DefaultBarrier::DefaultBarrier(Collector& collector) : log_(collector) {
  if (const auto make = collector.barrier().make) named_ = make(collector);
  renew_filter();
}

void DefaultBarrier::written(std::span<Narrow> slots) {
  named_ ? named_->written(slots) : log_.written(slots);
}

void DefaultBarrier::copy_slowly(Narrow* to, const Narrow* from, std::size_t count) {
  if (named_) return named_->copy(to, from, count);
  move_slots(to, from, count);
  written({to, count});
}

void DefaultBarrier::flush() { named_ ? named_->flush() : log_.flush(); }

void DefaultBarrier::resume() {
  named_ ? named_->resume() : log_.resume();
  renew_filter();
}

}  // namespace gclab
