// The barrier of tempo with a goal. It logs old slots that are given young references. While a
// cycle marks, it also shades what is overwritten in old. The nursery was empty when the snapshot
// was taken, so a store into it needs neither.
#pragma once

#include <gclab/collectors/trace/marker.hpp>
#include <gclab/heap/barrier.hpp>

namespace gclab {

template <class Owner>
class NurserySnapshotBarrier {
 public:
  explicit NurserySnapshotBarrier(Collector& collector)
      : owner_(static_cast<Owner&>(collector)),
        crossing_(collector.remembered_set()),
        overwritten_(owner_.marker()) {}

  void write(Narrow* slot, Narrow value) {
    if (is_marking_ && boundary_.is_old(slot)) overwritten_.push(*slot);
    store_beside_marker(slot, value);
    if (boundary_.is_crossed_by(slot, value)) crossing_.push(slot);
  }
  void copy(Narrow* to, const Narrow* from, std::size_t count) {
    for (std::size_t index = 0; is_marking_ && index < count; ++index) overwritten_.push(to[index]);
    copy_beside_marker(to, from, count);
    written({to, count});
  }
  void written(std::span<Narrow> slots) {
    for (Narrow& slot : slots) {
      if (boundary_.is_crossed_by(&slot, slot)) crossing_.push(&slot);
    }
  }
  void weak_loaded(Narrow referent) {
    if (is_marking_) overwritten_.push(referent);
  }
  void flush() {
    crossing_.flush();
    overwritten_.flush();
  }
  void resume() {
    boundary_ = owner_.remembered_set()->boundary();
    is_marking_ = owner_.is_marking();
  }
  StoreFilter filter() const {
    const StoreFilter crossing = StoreFilter::old_to_young(boundary_);
    return is_marking_ ? StoreFilter{crossing.slots_below, 0} : crossing;
  }

 private:
  Owner& owner_;
  GenerationBoundary boundary_ = owner_.remembered_set()->boundary();
  bool is_marking_ = owner_.is_marking();  // both change only in a stop
  SlotBuffer crossing_;
  ShadeBuffer overwritten_;
};

}  // namespace gclab
