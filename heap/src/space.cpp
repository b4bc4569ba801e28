#include <gclab/heap/space.hpp>

#include <algorithm>

#include <gclab/heap/checks.hpp>

namespace gclab {

// Top is read first: it never passes an end that was published before it moved.
std::size_t Space::free() const {
  const std::byte* seen_top = top_.load(std::memory_order_acquire);
  return static_cast<std::size_t>(end() - seen_top);
}

// Fillers are read first: each lies under a top that has been published, and stays there.
std::size_t Space::used() const {
  const std::size_t fillers = filler_bytes_.load(std::memory_order_acquire);
  return static_cast<std::size_t>(top() - bottom()) - fillers;
}

SpaceUsage Space::usage(std::string_view name) const {
  return {std::string{name}, used(), capacity(), filler_bytes_.load(std::memory_order_relaxed)};
}

// Acquire and release on top: memory that is given back may have been written, and those writes
// must precede the next owner's.
std::span<std::byte> Space::allocate(std::size_t least, std::size_t most) {
  std::byte* start = top_.load(std::memory_order_acquire);
  std::size_t bytes = 0;
  do {
    bytes = std::min(most, static_cast<std::size_t>(end() - start));
    if (bytes < least) return {};
  } while (!top_.compare_exchange_weak(start, start + bytes, std::memory_order_acq_rel));
  unpoison(start, start + bytes);
  if (watcher_ != nullptr && bytes != 0) watcher_->on_allocation(*this, {start, bytes});
  return {start, bytes};
}

bool Space::try_give_back(std::span<std::byte> unused) {
  std::byte* expected = unused.data() + unused.size();
  return top_.compare_exchange_strong(expected, unused.data(), std::memory_order_acq_rel);
}

void Space::give_back(std::span<std::byte> unused) {
  if (unused.empty() || try_give_back(unused)) return;
  Object::create(unused.data(), Header::filler(unused.size()));
  count_fillers(unused.size());
}

void Space::count_fillers(std::size_t bytes) {
  filler_bytes_.fetch_add(bytes, std::memory_order_release);  // for used()
}

void Space::place(std::span<std::byte> range) {
  check(is_empty(), "a space was moved while it held objects");
  bottom_ = range.data();
  top_.store(bottom_, std::memory_order_relaxed);
  set_end(bottom_ + range.size());
}

void Space::set_end(std::byte* end) { end_.store(end, std::memory_order_release); }

void Space::set_top(std::byte* top) {
  std::byte* previous = top_.exchange(top, std::memory_order_relaxed);
  filler_bytes_.store(0, std::memory_order_relaxed);
  if (top < previous) {
    poison(top, previous);
  } else {
    unpoison(previous, top);
  }
}

bool AllocationBuffer::refill(Space& source, std::size_t least, std::size_t most) {
  retire();
  adopt(source, source.allocate(least, most));
  return free() != 0;
}

void AllocationBuffer::retire_if_last() {
  if (free() != 0 && space->try_give_back({top, end})) *this = {};
}

void AllocationBuffer::retire() {
  if (space != nullptr) space->give_back({top, end});
  *this = {};
}

}  // namespace gclab
