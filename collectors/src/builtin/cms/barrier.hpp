// The write barrier of CMS. Like HotSpot's card mark, it notes where a reference is put.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include <gclab/heap/barrier.hpp>

#include "builtin/cms/cms.hpp"

namespace gclab::cms {

// An old slot that gets a young reference goes to the remembered set. While a cycle is marking, one
// that gets an old reference goes to the mod-union table. No slot needs both: young is read whole
// by the remark, and what leaves it for old is marked.
class Barrier {
 public:
  explicit Barrier(Collector& collector)
      : cycle_(static_cast<Cms&>(collector).cycle()),
        boundary_(collector.remembered_set()->boundary()),
        remembered_(collector.remembered_set()) {}

  void write(Narrow* slot, Narrow value) {
    store_beside_marker(slot, value);
    if (boundary_.is_old(slot)) log(slot, value);
  }
  void written(std::span<Narrow> slots) {
    if (!boundary_.is_old(slots.data())) return;
    for (Narrow& slot : slots) log(&slot, slot);
  }
  void copy(Narrow* to, const Narrow* from, std::size_t count) {
    is_marking_ ? copy_beside_marker(to, from, count) : move_slots(to, from, count);
    written({to, count});
  }
  void flush() {
    remembered_.flush();
    flush_written();
  }
  void resume() { is_marking_ = cycle_.is_marking(); }
  // While the marker reads old, even null must be stored there atomically.
  StoreFilter filter() const {
    StoreFilter filter = StoreFilter::old_to_young(boundary_);
    if (is_marking_) filter.values_from = 0;
    return filter;
  }

 private:
  void log(Narrow* slot, Narrow value) {
    if (boundary_.is_young(value)) {
      remembered_.push(slot);
    } else if (is_marking_ && value != 0) {
      written_[written_count_] = slot;
      if (++written_count_ == written_.size()) [[unlikely]]
        flush_written();
    }
  }
  [[gnu::noinline]] void flush_written() {
    if (written_count_ == 0) return;
    cycle_.mod_union().add_written({written_.data(), std::exchange(written_count_, 0)});
  }

  Cycle& cycle_;
  const GenerationBoundary boundary_;
  bool is_marking_ = cycle_.is_marking();
  SlotBuffer remembered_;
  std::size_t written_count_ = 0;
  std::array<Narrow*, 256> written_;
};

}  // namespace gclab::cms
