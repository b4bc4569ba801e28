// The write barrier of CMS. Like HotSpot's card mark, it notes where a reference is put.
#pragma once

#include <cstddef>
#include <span>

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
        remembered_(collector),
        written_(&cycle_.mod_union()) {}

  void write(Narrow* slot, Narrow value) {
    store_beside_marker(slot, value);
    remembered_.stored(slot, value);
    if (is_watched(slot)) log_if_old(slot, value);
  }
  void written(std::span<Narrow> slots) {
    remembered_.written(slots);
    if (!is_watched(slots.data())) return;
    for (Narrow& slot : slots) log_if_old(&slot, slot);
  }
  void copy(Narrow* to, const Narrow* from, std::size_t count) {
    is_marking_ ? copy_beside_marker(to, from, count) : move_slots(to, from, count);
    written({to, count});
  }
  void flush() {
    remembered_.flush();
    written_.flush();
  }
  void resume() { is_marking_ = cycle_.is_marking(); }
  StoreFilter filter() const { return remembered_.filter(is_marking_); }

 private:
  bool is_watched(const Narrow* slot) const {
    return is_marking_ && remembered_.boundary().is_old(slot);
  }
  void log_if_old(Narrow* slot, Narrow value) {
    if (value != 0 && !remembered_.boundary().is_young(value)) written_.push(slot);
  }

  Cycle& cycle_;
  bool is_marking_ = cycle_.is_marking();
  OldToYoungLog remembered_;
  StoreBuffer<ModUnion, &ModUnion::add_written> written_;
};

}  // namespace gclab::cms
