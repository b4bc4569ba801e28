// The remembered set of an old generation that promotes into holes.
#pragma once

#include <array>

#include <gclab/collectors/layout/slot_set.hpp>

namespace gclab {

// A promoted object may land in a stripe that has yet to be scanned, and a scan that found its
// slots would push them a second time. So a scan empties one set while all that is added goes to
// another.
class AlternatingSlotSet final : public RememberedSet {
 public:
  AlternatingSlotSet(Codec codec, std::span<std::byte> old, PageOptions pages)
      : RememberedSet({codec, old.data() + old.size()}),
        sets_{{{codec, old, pages}, {codec, old, pages}}} {}

  void add(std::span<Narrow* const> slots) override { sets_[filling_].add(slots); }
  bool contains(const Narrow* slot) const override { return sets_[filling_].contains(slot); }
  void clear() override { sets_[filling_].clear(); }
  std::size_t begin_scan(std::byte* old_top) override {
    filling_ = 1 - filling_;
    return sets_[1 - filling_].begin_scan(old_top);
  }
  std::uintptr_t* scan(std::size_t index, std::uintptr_t* out) override {
    return sets_[1 - filling_].scan(index, out);
  }
  std::size_t resident_bytes() const override {
    return sets_[0].resident_bytes() + sets_[1].resident_bytes();
  }

 private:
  std::array<SlotSet, 2> sets_;
  unsigned filling_ = 0;  // between scans the other is empty
};

}  // namespace gclab
