#include <gclab/collectors/layout/appel_generations.hpp>

#include <algorithm>
#include <array>

#include <gclab/collectors/layout/prefaulter.hpp>
#include <gclab/collectors/trace/compactor.hpp>
#include <gclab/collectors/trace/evacuator.hpp>

namespace gclab {
namespace {

// The nursery is traced and moves. No object stays young, so no slot is remembered afterwards.
struct NurseryLayout : EvacuationDefaults {
  explicit NurseryLayout(RememberedSet& set)
      : first_young(set.boundary().first_young()), remembered(&set) {}

  bool is_traced(Narrow reference) const { return reference >= first_young; }
  Task* scan(std::size_t stripe, Task* top) const { return remembered->scan(stripe, top); }

  Narrow first_young;
  RememberedSet* remembered;
};

}  // namespace

struct AppelGenerations::Parts {
  Parts(const AppelOptions& options, const Reservation& memory, RememberedSet& remembered)
      : full(options.full_workers, options.launcher, memory, options.techniques),
        young_gang(options.young_workers == options.full_workers
                       ? full.gang
                       : own_young_gang.emplace(options.young_workers, options.launcher)),
        young_pool(young_gang, memory, options.techniques),
        evacuator(memory, NurseryLayout{remembered}, young_pool),
        marks(memory, options.pages),
        marker(memory, marks, full.pool),
        compactor(memory, marks, full.gang, options.pages) {
    if (options.full_workers > 1 && !options.pages.pre_touch) prefaulter.emplace(memory, full.gang);
  }

  Space::Watcher* watcher() { return prefaulter ? &*prefaulter : nullptr; }

  Workers full;
  std::optional<Gang> own_young_gang;
  Gang& young_gang;
  WorkPool young_pool;
  Evacuator<NurseryLayout> evacuator;
  MarkBitmap marks;
  Marker marker;
  Compactor compactor;
  std::optional<Prefaulter> prefaulter;
};

AppelGenerations::AppelGenerations(const AppelOptions& options)
    : memory_(options.max_capacity, options.pages),
      capacity_(options.capacity),
      old_({memory_.begin(), capacity_}),
      remembered_(memory_.codec(), {memory_.begin(), memory_.end()}, options.pages) {
  memory_.commit(old_.range());
  parts_ = std::make_unique<Parts>(options, memory_, remembered_);
  old_.set_watcher(parts_->watcher());
  set_boundary(old_.end());
}

AppelGenerations::~AppelGenerations() = default;

Marker& AppelGenerations::marker() { return parts_->marker; }
MarkBitmap& AppelGenerations::marks() { return parts_->marks; }
Gang& AppelGenerations::marker_gang() { return parts_->full.gang; }
void AppelGenerations::expect_stop() { parts_->young_gang.wake_ahead(); }

std::size_t AppelGenerations::side_table_bytes() const {
  return remembered_.resident_bytes() + parts_->evacuator.resident_bytes() +
         parts_->marks.resident_bytes() + parts_->marker.resident_bytes() +
         parts_->compactor.resident_bytes() + parts_->young_pool.peak_bytes() +
         parts_->full.pool.peak_bytes();
}

void AppelGenerations::arrange(std::size_t capacity, std::size_t nursery_bytes) {
  check(nursery_->is_empty(), "the boundary moved while the nursery held objects");
  const std::size_t held = old_.extent().size();
  set_capacity(std::max(capacity, round_up(held, huge_page_bytes)));
  nursery_bytes = round_down(std::min(nursery_bytes, capacity_ - held), granule_bytes);
  set_boundary(memory_.begin() + capacity_ - nursery_bytes);
}

void AppelGenerations::arrange_beside_old(std::size_t nursery_bytes) {
  check(nursery_->is_empty(), "the boundary moved while the nursery held objects");
  const std::size_t held = round_up(old_.extent().size(), granule_bytes);
  place_nursery({memory_.begin() + held,
                 round_down(std::min(nursery_bytes, capacity_ - held), granule_bytes)});
}

void AppelGenerations::promote_in_place() {
  check(old_.free() < granule_bytes, "a nursery was promoted in place far from old");
  const std::span<std::byte> gap = old_.allocate(0, granule_bytes);
  const std::size_t bytes = nursery_->extent().size();
  const std::size_t filler_bytes = bytes - nursery_->used();
  remembered_.clear();
  set_boundary(memory_.begin() + capacity_);
  old_.allocate(bytes);
  old_.count_fillers(filler_bytes);
  old_.give_back(gap);
}

void AppelGenerations::set_capacity(std::size_t capacity) {
  const std::span<std::byte> range{memory_.begin(), capacity};
  if (capacity == capacity_ || !memory_.try_commit(range)) return;
  if (std::exchange(capacity_, capacity) < capacity) return;
  for (const std::byte* page : memory_.release_all_but(std::array{range})) {
    if (parts_->prefaulter) parts_->prefaulter->forget(page);
  }
}

void AppelGenerations::set_boundary(std::byte* boundary) {
  place_nursery({boundary, memory_.begin() + capacity_});
}

void AppelGenerations::place_nursery(std::span<std::byte> range) {
  old_.set_end(range.data());
  nursery_.emplace(range);
  nursery_->set_watcher(parts_->watcher());
  remembered_.move_boundary({memory_.codec(), range.data()});
  parts_->evacuator.set_layout(NurseryLayout{remembered_});
}

void AppelGenerations::scavenge(Collection& collection, Destination& destination) {
  parts_->young_gang.begin_collection(collection.clock);
  const EvacuationResult result = parts_->evacuator.run(
      collection, {.old = &destination, .remembered_stripes = remembered_.begin_scan(old_.top())});
  parts_->young_gang.end_collection(collection.pause);
  collection.pause.promotion_failed = result.has_kept_objects;
  if (!result.has_kept_objects) nursery_->clear();
}

std::size_t AppelGenerations::compact(Collection& collection, SoftReferences soft) {
  Space all{{memory_.begin(), capacity_}};
  all.set_top(nursery_->is_empty() ? old_.top() : nursery_->top());
  std::size_t survived = 0;

  parts_->full.gang.begin_collection(collection.clock);
  collection.phase("mark", [&] {
    remembered_.clear();
    parts_->marker.mark(collection.roots, soft);
    survived = marked_in_nursery();
  });
  parts_->compactor.run(collection, std::array{&all});
  parts_->full.gang.end_collection(collection.pause);

  set_boundary(all.end());
  old_.set_top(all.top());
  return survived;
}

// An estimate from one granule in eight, which keeps it off the pause's profile.
std::size_t AppelGenerations::marked_in_nursery() const {
  const std::size_t granules = divide_up(nursery_->extent().size(), granule_bytes);
  const std::size_t stride = std::min<std::size_t>(granules / 32 + 1, 8);
  std::array<std::size_t, 2> halves = {};
  for (std::size_t index = granules; index > 0; index -= std::min(index, stride)) {
    halves[2 * index > granules] +=
        std::min(index, stride) *
        parts_->marks.marked_bytes(
            {nursery_->bottom() + (index - 1) * granule_bytes, granule_bytes});
  }
  return halves[1] + std::min(halves[0], halves[1]);
}

}  // namespace gclab
