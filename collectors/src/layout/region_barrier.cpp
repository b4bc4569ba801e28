#include <gclab/collectors/layout/region_barrier.hpp>

#include <gclab/collectors/trace/marker.hpp>

namespace gclab {

RegionBarrier::RegionBarrier(Collector& collector)
    : collector_(static_cast<RegionCollector&>(collector)),
      states_(collector_.barrier_parts().states),
      background_(collector_.background()),
      overwritten_(std::make_unique<ShadeBuffer>(collector_.barrier_parts().marker)),
      log_(&collector_.barrier_parts().remembered) {}

RegionBarrier::~RegionBarrier() = default;

void RegionBarrier::shade(Narrow reference) { overwritten_->push(reference); }

void RegionBarrier::written(std::span<Narrow> slots) {
  if (slots.empty() || !has(states_.at(slots.data()), RegionState::source)) return;
  for (Narrow& slot : slots) remember_if_tracked(&slot, slot);
}

void RegionBarrier::copy_slowly(Narrow* to, const Narrow* from, std::size_t count) {
  if (is_marking()) {
    for (const Narrow overwritten : std::span(to, count)) overwritten_->push(overwritten);
  }
  background_ == Background::idle ? move_slots(to, from, count)
                                  : copy_beside_marker(to, from, count);
  written({to, count});
}

void RegionBarrier::flush() {
  log_.flush();
  overwritten_->flush();
}

}  // namespace gclab
