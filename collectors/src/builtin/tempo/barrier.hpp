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
        crossing_(collector),
        overwritten_(owner_.marker()) {}

  void write(Narrow* slot, Narrow value) {
    if (is_marking_ && crossing_.boundary().is_old(slot)) overwritten_.push(*slot);
    store_beside_marker(slot, value);
    crossing_.stored(slot, value);
  }
  void copy(Narrow* to, const Narrow* from, std::size_t count) {
    for (std::size_t index = 0; is_marking_ && index < count; ++index) overwritten_.push(to[index]);
    copy_beside_marker(to, from, count);
    written({to, count});
  }
  void written(std::span<Narrow> slots) { crossing_.written(slots); }
  void weak_loaded(Narrow referent) {
    if (is_marking_) overwritten_.push(referent);
  }
  void flush() {
    crossing_.flush();
    overwritten_.flush();
  }
  void resume() {
    crossing_.resume();
    is_marking_ = owner_.is_marking();
  }
  StoreFilter filter() const { return crossing_.filter(is_marking_); }

 private:
  Owner& owner_;
  bool is_marking_ = owner_.is_marking();  // it changes only in a stop
  OldToYoungLog crossing_;
  ShadeBuffer overwritten_;
};

}  // namespace gclab
