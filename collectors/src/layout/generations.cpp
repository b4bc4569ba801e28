#include <gclab/collectors/generations.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

#include <gclab/collectors/layout/alternating_slot_set.hpp>
#include <gclab/collectors/layout/card_table.hpp>
#include <gclab/collectors/layout/free_lists.hpp>
#include <gclab/collectors/layout/prefaulter.hpp>
#include <gclab/collectors/layout/slot_set.hpp>
#include <gclab/collectors/trace/compactor.hpp>
#include <gclab/collectors/trace/evacuator.hpp>
#include <gclab/collectors/trace/marker.hpp>

// The layout, from low addresses to high, is old, eden, and the two survivor spaces. Old and eden
// grow upwards. The survivor spaces keep as near the top as they can, out of eden's way.

namespace gclab {
namespace {

// Young is traced and moves, and slots of old that refer to it are remembered.
class YoungLayout : public EvacuationDefaults {
 public:
  YoungLayout(Codec codec, RememberedSet& remembered)
      : first_young_(remembered.boundary().first_young()),
        base_(reinterpret_cast<std::uintptr_t>(codec.base())),
        old_bytes_(std::size_t{first_young_} * word_bytes),
        remembered_(&remembered) {}

  bool is_traced(Narrow reference) const { return reference >= first_young_; }

  // Unsigned, because a root's slot lies outside the heap, on either side.
  bool may_remember(const Narrow* slot) const {
    return reinterpret_cast<std::uintptr_t>(slot) - base_ < old_bytes_;
  }
  bool must_remember(const Narrow* slot, Narrow target) const {
    return (static_cast<unsigned>(may_remember(slot)) & static_cast<unsigned>(is_traced(target))) !=
           0;
  }
  void remember(std::span<Narrow* const> slots) const { remembered_->add(slots); }
  Task* scan(std::size_t stripe, Task* top) const { return remembered_->scan(stripe, top); }

 private:
  Narrow first_young_;
  std::uintptr_t base_;
  std::size_t old_bytes_;
  RememberedSet* remembered_;
};

std::unique_ptr<RememberedSet> make_remembered_set(const GenerationsOptions& options,
                                                   const Reservation& memory) {
  const std::span<std::byte> old{memory.begin(), options.old_max_bytes};
  if (options.old_has_free_lists)
    return std::make_unique<AlternatingSlotSet>(memory.codec(), old, options.pages);
  if (options.remembered_set == RememberedSetKind::card_table) {
    return std::make_unique<CardTable>(memory.codec(), old, options.pages);
  }
  return std::make_unique<SlotSet>(memory.codec(), old, options.pages);
}

std::shared_ptr<Workers> make_workers(unsigned count, const GenerationsOptions& options,
                                      const Reservation& memory) {
  return std::make_shared<Workers>(count, options.launcher, memory, options.techniques);
}

std::size_t bytes_between(const std::byte* low, const std::byte* high) {
  return static_cast<std::size_t>(high - low);
}

// The survivor spaces take turns at the top of `room`. To-space goes there even if from-space
// leaves it short, since a place further down would cost eden a third survivor space. When it is
// the lower one, it leaves room above for the other to reach the same size.
std::span<std::byte> to_space_in(std::span<std::byte> room, std::span<std::byte> from,
                                 std::size_t wanted_bytes) {
  const std::size_t below = bytes_between(room.data(), from.data());
  const std::size_t above = room.size() - below - from.size();
  if (above != 0) return room.last(std::min(wanted_bytes, above));
  const std::size_t bytes = std::min(wanted_bytes, below);
  const std::size_t gap =
      std::min(wanted_bytes - std::min(wanted_bytes, from.size()), below - bytes);
  return room.first(below - gap).last(bytes);
}

}  // namespace

struct Generations::Parts {
  Parts(const GenerationsOptions& options, const Reservation& memory, RememberedSet& remembered)
      : young_workers(make_workers(options.young_workers, options, memory)),
        full_workers(options.full_workers == options.young_workers
                         ? young_workers
                         : make_workers(options.full_workers, options, memory)),
        evacuator(memory, {memory.codec(), remembered}, young_workers->pool),
        marks(memory, options.pages),
        marker(memory, marks, full_workers->pool),
        compactor(memory, marks, full_workers->gang, options.pages, &remembered) {}

  std::shared_ptr<Workers> young_workers;
  std::shared_ptr<Workers> full_workers;
  Evacuator<YoungLayout> evacuator;
  MarkBitmap marks;
  Marker marker;
  Compactor compactor;
  std::optional<Prefaulter> prefaulter;
  std::uint64_t scavenges = 0;
};

Generations::Generations(const GenerationsOptions& options)
    : options_(options),
      memory_(options.old_max_bytes + options.young_max_bytes, options.pages),
      remembered_(make_remembered_set(options, memory_)) {
  old_.place({memory_.begin(), options.old_bytes});
  eden_.place({young_begin(), options.eden_bytes});
  from().place({memory_.end() - 2 * options.survivor_bytes, options.survivor_bytes});
  to().place({from().end(), options.survivor_bytes});
  for (const Space* space : {&old_, &eden_, &from(), &to()}) memory_.commit(space->range());
  if (options.old_has_free_lists)
    free_lists_ = std::make_unique<FreeLists>(codec(), old_, options.old_max_bytes);
  parts_ = std::make_unique<Parts>(options, memory_, *remembered_);
  if (options.young_workers > 1 && !options.pages.pre_touch) {
    Prefaulter& prefaulter = parts_->prefaulter.emplace(memory_, parts_->young_workers->gang);
    for (Space* space : {&old_, &eden_, &from(), &to()}) space->set_watcher(&prefaulter);
  }
}

Generations::~Generations() = default;

std::vector<NamedSpace> Generations::spaces() const {
  const std::span<std::byte> young = young_range();
  return {{"eden", &eden_, false, young},
          {"survivor", &from(), false, young},
          {"to", &to(), true, young},
          {"old", &old_, false, {memory_.begin(), young_begin()}}};
}

SpaceUsage Generations::old_usage() const {
  return free_lists_ ? free_lists_->usage("old") : old_.usage("old");
}

std::size_t Generations::old_free() const {
  return free_lists_ ? free_lists_->free_bytes() : old_.free();
}

MarkBitmap& Generations::marks() { return parts_->marks; }

Gang& Generations::young_gang() { return parts_->young_workers->gang; }

BarrierChoice Generations::barrier() const {
  if (options_.remembered_set != RememberedSetKind::card_table) return {};
  return barrier_of<CardBarrier>(/*is_required=*/false);
}

std::size_t Generations::side_table_bytes() const {
  const bool shares_workers = parts_->full_workers == parts_->young_workers;
  return remembered_->resident_bytes() + (free_lists_ ? free_lists_->resident_bytes() : 0) +
         parts_->evacuator.resident_bytes() + parts_->marks.resident_bytes() +
         parts_->compactor.resident_bytes() + parts_->young_workers->pool.peak_bytes() +
         (shares_workers ? 0 : parts_->full_workers->pool.peak_bytes());
}

void Generations::expect_stop() { parts_->young_workers->gang.wake_ahead(); }

std::byte* Generations::allocate_in_old(std::size_t bytes, Expansion expansion) {
  return cut_from_old(bytes, bytes, expansion).data();
}

std::span<std::byte> Generations::cut_from_old(std::size_t least, std::size_t most,
                                               Expansion expansion) {
  const auto cut = [&] {
    if (!free_lists_) return old_.allocate(least, most);
    std::byte* const block = free_lists_->allocate(least);
    return std::span(block, block != nullptr ? least : 0);
  };
  std::span<std::byte> room = cut();
  // Another thread may take what this one has added, so it may have to expand again.
  while (room.empty() && expansion == Expansion::allowed && expand_old(least)) room = cut();
  if (!room.empty()) remembered_->note_objects(room);
  return room;
}

// Returns whether it is worth trying to allocate again.
bool Generations::expand_old(std::size_t wanted_bytes) {
  if (old_.end() == young_begin()) return old_.free() >= wanted_bytes;
  const std::lock_guard lock(expansion_mutex_);
  return old_.free() >= wanted_bytes || extend_old(wanted_bytes);
}

void Generations::grow_old(std::size_t bytes) {
  const std::lock_guard lock(expansion_mutex_);
  extend_old(bytes);
}

bool Generations::extend_old(std::size_t bytes) {
  const std::size_t step =
      std::max(round_up(bytes, options_.expansion_grain_bytes), options_.min_expansion_bytes);
  const std::size_t growth =
      std::min(round_up(step, 4 * KB), bytes_between(old_.end(), young_begin()));
  if (growth == 0 || !memory_.try_commit({old_.end(), growth})) return false;
  old_.set_end(old_.end() + growth);
  return true;
}

ScavengeResult Generations::scavenge(Collection& collection, unsigned tenuring_threshold) {
  check(to().is_empty(), "a scavenge began with objects in to-space");
  const std::size_t old_used = old_usage().used;
  ScavengeResult result;
  if (free_lists_) {
    FreeLists::Promotion old(*free_lists_, options_.young_workers,
                             [this](std::size_t bytes) { return expand_old(bytes); });
    result = scavenge_into(old, collection, tenuring_threshold);
    result.refused_bytes = old.finish();
  } else {
    struct GrowingOld final : SpaceDestination {
      explicit GrowingOld(Generations& owner) : SpaceDestination(owner.old_), generations(owner) {}
      std::span<std::byte> allocate(std::size_t least, std::size_t most) override {
        return generations.cut_from_old(least, most, Expansion::allowed);
      }
      Generations& generations;
    } old{*this};
    result = scavenge_into(old, collection, tenuring_threshold);
  }
  result.promoted_bytes = old_usage().used - old_used;
  collection.pause.promotion_failed = result.promotion_failed;
  collection.pause.promoted_bytes = result.promoted_bytes;
  if (!result.promotion_failed) {
    eden_.clear();
    from().clear();
    swap_survivors();
  }
  return result;
}

ScavengeResult Generations::scavenge_into(Destination& old, Collection& collection,
                                          unsigned tenuring_threshold) {
  const bool must_fail = options_.promotion_failure_after_bytes != 0 &&
                         ++parts_->scavenges % options_.promotion_failure_period == 0;
  SpaceDestination survivor{to()};
  Gang& gang = parts_->young_workers->gang;
  gang.begin_collection(collection.clock);
  const EvacuationResult done = parts_->evacuator.run(
      collection,
      {.survivor = &survivor,
       .old = &old,
       .tenuring_threshold = std::min(tenuring_threshold, max_age),
       .promotion_allowance = must_fail ? options_.promotion_failure_after_bytes : Plab::unlimited,
       .remembered_stripes = remembered_->begin_scan(old_.top())});
  gang.end_collection(collection.pause);

  ScavengeResult result{
      .promotion_failed = done.has_kept_objects,
      .survivor_overflowed = done.survivor_overflowed,
      .survived_bytes = std::reduce(done.bytes_by_age.begin(), done.bytes_by_age.end()),
      .bytes_by_age = {done.bytes_by_age.begin(), done.bytes_by_age.end()}};
  check(result.survived_bytes == to().used(), "to-space holds other bytes than were copied there");
  return result;
}

void Generations::compact(Collection& collection, SoftReferences soft) {
  const std::array<Space*, 4> order{&old_, &eden_, &from(), &to()};
  if (free_lists_) free_lists_->clear();
  Gang& gang = parts_->full_workers->gang;
  gang.begin_collection(collection.clock);
  collection.phase("mark", [&] { parts_->marker.mark(collection.roots, soft); });
  parts_->compactor.run(collection, order, options_.overflow);
  gang.end_collection(collection.pause);
}

void Generations::resize_old(std::size_t bytes) {
  const std::size_t held = round_up(bytes_between(old_.bottom(), old_.top()), 4 * KB);
  bytes = std::clamp(bytes, held, options_.old_max_bytes);
  if (bytes == old_.capacity() || !memory_.try_commit({old_.bottom(), bytes})) return;
  old_.set_end(old_.bottom() + bytes);
  release_all_but(std::array{old_.range(), young_range()});
}

void Generations::resize_young(std::size_t eden_bytes, std::size_t survivor_bytes) {
  if (!to().is_empty()) return;
  if (eden_bytes == eden_.capacity() && survivor_bytes == from().capacity() &&
      survivor_bytes == to().capacity())
    return;

  const std::size_t held =
      std::max(round_up(bytes_between(eden_.bottom(), eden_.top()), granule_bytes), granule_bytes);
  std::byte* const floor = young_begin() + held;
  std::span<std::byte> new_from = from().range();
  if (from().is_empty()) {
    survivor_bytes = std::min(survivor_bytes,
                              round_down(bytes_between(floor, memory_.end()) / 2, granule_bytes));
    new_from = {memory_.end() - 2 * survivor_bytes, survivor_bytes};
  }
  const std::span<std::byte> new_to = to_space_in({floor, memory_.end()}, new_from, survivor_bytes);
  const std::size_t eden_room =
      bytes_between(young_begin(), std::min(new_from.data(), new_to.data()));
  const std::span<std::byte> new_eden{young_begin(), std::clamp(eden_bytes, held, eden_room)};

  if (memory_.try_commit(new_eden) && memory_.try_commit(new_from) && memory_.try_commit(new_to)) {
    eden_.set_end(new_eden.data() + new_eden.size());
    if (from().is_empty()) from().place(new_from);
    to().place(new_to);
  }
  // While survivors trade room with eden, gaps open for a collection or two. They are kept.
  if (eden_bytes + from().capacity() + survivor_bytes < options_.young_max_bytes)
    release_all_but(std::array{old_.range(), eden_.range(), from().range(), to().range()});
}

void Generations::release_all_but(std::span<const std::span<std::byte>> ranges) {
  for (const std::byte* page : memory_.release_all_but(ranges)) {
    if (parts_->prefaulter) parts_->prefaulter->forget(page);
  }
}

}  // namespace gclab
