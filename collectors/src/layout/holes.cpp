#include <gclab/collectors/layout/holes.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

constexpr std::size_t long_object_bytes = 1 * KB;

// The least class whose granules are sure to have a hole for an object.
std::uint8_t class_for(std::size_t bytes) {
  return static_cast<std::uint8_t>(std::bit_width(bytes - 1));
}

}  // namespace

// Next fit within one granule, which no other thread allocates in meanwhile.
class alignas(cache_line_bytes) Holes::Cursor final : public Destination {
 public:
  explicit Cursor(Holes& holes) : holes_(&holes) {}

  Destination& for_worker(unsigned worker) override { return holes_->cursors_[worker]; }
  std::size_t free_bytes() const override { return holes_->room(); }

  std::span<std::byte> allocate(std::size_t least, std::size_t most) override {
    if (least > long_object_bytes) {
      long_bytes_ += least;
      longest_bytes_ = std::max(longest_bytes_, std::min(least, granule_bytes));
    }
    if (least > granule_bytes) return take_run(least);
    std::span<std::byte> hole = holes_->in_use_.find_hole(rest_, least);
    if (hole.empty() && move_on(least)) hole = holes_->in_use_.find_hole(rest_, least);
    if (hole.empty()) return {};
    hole = hole.first(std::min(most, hole.size()));
    rest_ = {hole.data() + hole.size(), rest_.data() + rest_.size()};
    __builtin_prefetch(rest_.data() + 512, 1);
    holes_->fill(hole);
    filled_bytes_ += hole.size();
    return hole;
  }

  // The granule may be another cursor's by now, which at worst misses this hole.
  void give_back(std::span<std::byte> unused) override {
    if (holes_->is_blackening_) holes_->marks_.unmark(unused);
    holes_->in_use_.unmark(unused);
    filled_bytes_ -= unused.size();
    if (unused.data() + unused.size() == rest_.data())
      rest_ = {unused.data(), unused.size() + rest_.size()};
  }

  void retire() {
    const Census census = index_ ? holes_->count(*index_) : Census{};
    const std::lock_guard lock(holes_->mutex_);
    if (index_) holes_->enter(*std::exchange(index_, std::nullopt), census);
    holes_->recent_bytes_ += static_cast<double>(static_cast<std::ptrdiff_t>(filled_bytes_));
    holes_->recent_long_bytes_ += static_cast<double>(std::exchange(long_bytes_, 0));
    holes_->longest_bytes_ =
        std::max(holes_->longest_bytes_, static_cast<double>(std::exchange(longest_bytes_, 0)));
    holes_->used_.fetch_add(std::exchange(filled_bytes_, 0), std::memory_order_relaxed);
    rest_ = {};
  }

 private:
  std::span<std::byte> take_run(std::size_t bytes) {
    std::byte* const room = holes_->allocate_run(bytes);
    filled_bytes_ += room != nullptr ? bytes : 0;
    return {room, room != nullptr ? bytes : 0};
  }

  bool move_on(std::size_t least) {
    retire();
    const std::lock_guard lock(holes_->mutex_);
    if (least <= long_object_bytes)
      holes_->typical_bytes_ = (15 * holes_->typical_bytes_ + least) / 16;
    index_ = holes_->choose(least);
    if (!index_) return false;
    holes_->withdraw(*index_);
    rest_ = holes_->granule(*index_);
    return true;
  }

  Holes* holes_;
  std::optional<std::size_t> index_;
  std::span<std::byte> rest_;
  std::size_t filled_bytes_ = 0;  // modulo 2^64
  std::size_t long_bytes_ = 0;
  std::size_t longest_bytes_ = 0;
};

Holes::Holes(const Reservation& heap, Space& space, MarkBitmap& marks, PageOptions pages,
             unsigned workers)
    : space_(space), marks_(marks), in_use_(heap, pages), cursors_(workers + 1, Cursor{*this}) {
  // So that no collection asks for memory.
  const auto granules = static_cast<std::size_t>(heap.end() - heap.begin()) / granule_bytes;
  classes_.reserve(granules);
  rooms_.reserve(granules);
  follow_space();
}

Holes::~Holes() = default;

std::size_t Holes::table_bytes() const {
  return in_use_.resident_bytes() + classes_.capacity() * (1 + sizeof(std::uint32_t));
}

std::span<std::byte> Holes::granule(std::size_t index) const {
  return {space_.bottom() + index * granule_bytes, granule_bytes};
}

Holes::Census Holes::count(std::size_t index) const {
  const std::size_t typical = typical_bytes_.load(std::memory_order_relaxed);
  std::size_t longest = 0;
  std::size_t room = 0;
  for (std::span<std::byte> rest = granule(index);;) {
    const std::span<std::byte> hole = in_use_.find_hole(rest, word_bytes);
    if (hole.empty()) break;
    longest = std::max(longest, hole.size());
    room += hole.size() - std::min(hole.size(), typical);
    rest = {hole.data() + hole.size(), rest.data() + rest.size()};
  }
  if (longest == 0) return {};
  if (longest < 4 * typical) room = 0;  // the first object that is rather long would leave it
  return {static_cast<std::uint8_t>(std::bit_width(longest) - 1), static_cast<std::uint32_t>(room)};
}

void Holes::enter(std::size_t index, Census census) {
  --counts_[classes_[index]];
  ++counts_[census.size_class];
  classes_[index] = census.size_class;
  floors_[census.size_class] = std::min(floors_[census.size_class], index);
  room_in_all_holes_ += census.room;
  room_in_all_holes_ -= std::exchange(rooms_[index], census.room);
}

// A long object may waste nearly as much as it takes.
void Holes::publish_room() {
  auto room = static_cast<double>(room_in_all_holes_);
  if (longest_bytes_ > long_object_bytes) {
    std::size_t in_long_holes = 0;
    for (unsigned each = class_for(static_cast<std::size_t>(longest_bytes_)); each <= empty_class;
         ++each)
      in_long_holes += counts_[each] << each;
    const double share = recent_long_bytes_ / std::max(recent_bytes_, recent_long_bytes_);
    room = std::min(room, static_cast<double>(in_long_holes) / 2 / share);
  }
  room_.store(static_cast<std::size_t>(room), std::memory_order_relaxed);
}

void Holes::withdraw(std::size_t index) {
  enter(index, {});
  const std::byte* const end = granule(index).data() + granule_bytes;
  if (end > space_.top()) space_.allocate(static_cast<std::size_t>(end - space_.top()));
}

std::size_t Holes::first_of(std::uint8_t size_class) {
  std::size_t& floor = floors_[size_class];
  const void* found = std::memchr(&classes_[floor], size_class, classes_.size() - floor);
  return floor =
             static_cast<std::size_t>(static_cast<const std::uint8_t*>(found) - classes_.data());
}

// Long holes are quick to fill, and short ones grow while they wait. Empty granules come between
// the two, but an eighth of the space is kept for large objects for as long as can be.
std::optional<std::size_t> Holes::choose(std::size_t bytes) {
  constexpr std::uint8_t long_class = 11;
  const std::uint8_t fitting = class_for(bytes);
  for (std::uint8_t each = std::max(fitting, long_class); each < empty_class; ++each) {
    if (counts_[each] != 0) return first_of(each);
  }
  if (counts_[empty_class] > classes_.size() / 8) return first_of(empty_class);
  for (std::uint8_t each = long_class; each-- > fitting;) {
    if (counts_[each] != 0) return first_of(each);
  }
  return counts_[empty_class] != 0 ? std::optional{first_of(empty_class)} : std::nullopt;
}

std::byte* Holes::allocate_run(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const std::size_t granules = divide_up(bytes, granule_bytes);
  if (counts_[empty_class] < granules) return nullptr;
  const auto lowest = classes_.begin() + static_cast<std::ptrdiff_t>(first_of(empty_class));
  const auto run = std::search_n(lowest, classes_.end(), granules, empty_class);
  if (run == classes_.end()) return nullptr;
  const auto first = static_cast<std::size_t>(run - classes_.begin());
  for (std::size_t index = first; index < first + granules; ++index) withdraw(index);
  fill({granule(first).data(), bytes});
  enter(first + granules - 1, count(first + granules - 1));
  return granule(first).data();
}

void Holes::fill(std::span<std::byte> piece) {
  unpoison(piece.data(), piece.data() + piece.size());
  in_use_.mark(piece);
  if (is_blackening_) marks_.mark(piece);
}

std::byte* Holes::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::byte* const room = cursors_.back().allocate(bytes, bytes).data();
  cursors_.back().retire();
  publish_room();
  return room;
}

Destination& Holes::destination() { return cursors_.front(); }

void Holes::end_evacuation() {
  for (double* sum : {&recent_bytes_, &recent_long_bytes_, &longest_bytes_}) *sum *= 0.95;
  for (Cursor& cursor : cursors_) cursor.retire();
  publish_room();
}

void Holes::start_blackening() {
  is_blackening_ = true;
  swept_ = 0;
}

void Holes::stop_blackening() {
  const std::lock_guard lock(mutex_);
  is_blackening_ = false;
}

bool Holes::sweep(bool discards) {
  constexpr std::size_t granules_at_a_time = 4;
  constexpr std::size_t page_granules = huge_page_bytes / granule_bytes;
  const std::lock_guard lock(mutex_);
  const std::size_t end = std::min(swept_ + granules_at_a_time, classes_.size());
  while (swept_ < end) {
    sweep_granule(swept_++);
    if (!discards || swept_ % page_granules != 0) continue;
    const auto page = std::span(classes_).subspan(swept_ - page_granules, page_granules);
    if (std::ranges::count(page, empty_class) == page_granules)
      discard({granule(swept_ - page_granules).data(), huge_page_bytes});
  }
  publish_room();
  return swept_ >= classes_.size();
}

void Holes::sweep_granule(std::size_t index) {
  if (classes_[index] == empty_class) return;
  const std::span<std::byte> bytes = granule(index);
  const std::size_t dead = in_use_.marked_bytes(bytes) - marks_.marked_bytes(bytes);
  if (dead == 0) return;
  used_.fetch_sub(dead, std::memory_order_relaxed);
  in_use_.copy_from(marks_, bytes);
  enter(index, count(index));
  if (checked_build && classes_[index] == empty_class)
    poison(bytes.data(), bytes.data() + bytes.size());
}

void Holes::follow_space() {
  const std::size_t granules = space_.capacity() / granule_bytes;
  for (; classes_.size() > granules; classes_.pop_back(), rooms_.pop_back()) {
    check(classes_.back() == empty_class, "a granule in use was cut off a space");
    enter(classes_.size() - 1, {});
  }
  while (classes_.size() < granules) {
    classes_.push_back(no_class);
    rooms_.push_back(0);
    enter(classes_.size() - 1, count(classes_.size() - 1));
  }
  publish_room();
}

void Holes::follow_compaction() {
  in_use_.clear(range());
  in_use_.mark(space_.extent());
  used_.store(space_.extent().size(), std::memory_order_relaxed);
  room_in_all_holes_ = 0;
  space_.set_top(space_.bottom() + round_up(used(), granule_bytes));
  is_blackening_ = false;
  classes_.clear();
  rooms_.clear();
  counts_ = floors_ = {};
  follow_space();
}

bool Holes::vacate_end(std::size_t bytes) {
  const std::size_t granules = bytes / granule_bytes;
  if (granules > classes_.size()) return false;
  const auto is_empty = [](std::uint8_t size_class) { return size_class == empty_class; };
  if (!std::ranges::all_of(std::span(classes_).last(granules), is_empty)) return false;
  space_.set_top(std::min(space_.top(), space_.end() - bytes));
  return true;
}

// In the middle of a sweep, `in_use_` may hold the tail of a dead object.
void Holes::for_each_run(bool is_swept,
                         const std::function<void(std::span<std::byte>)>& visit) const {
  (is_swept ? in_use_ : marks_).for_each_run(range(), visit);
}

}  // namespace gclab
