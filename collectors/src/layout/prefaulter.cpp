#include <gclab/collectors/layout/prefaulter.hpp>

#include <algorithm>

namespace gclab {

Prefaulter::Prefaulter(const Reservation& memory, Gang& gang)
    : begin_(memory.begin()), gang_(gang), pages_(page_of(memory.end() - 1) + 1) {
  gang_.set_idle_task([this] {
    any_wanted_.store(false, std::memory_order_relaxed);
    if (!touch_one(0, pages_.size() - 1)) return false;
    any_wanted_.store(true, std::memory_order_relaxed);
    return true;
  });
}

Prefaulter::~Prefaulter() { gang_.set_idle_task({}); }

void Prefaulter::on_allocation(const Space& space, std::span<std::byte> piece) {
  const std::byte* last = &piece.back();
  const auto held = static_cast<std::size_t>(last - space.bottom());
  if (held < huge_page_bytes) return;
  const std::size_t horizon =
      std::min(page_of(last + std::min(held, max_lead_bytes)), page_of(space.end() - 1));
  if (is(horizon, State::fresh) || is(page_of(last), State::fresh))
    want(page_of(piece.data()), horizon);
  if (any_wanted_.load(std::memory_order_relaxed)) gang_.start_idle_task();

  for (std::size_t page = page_of(piece.data()); page <= page_of(last); ++page) {
    if (is(page, State::wanted) || is(page, State::claimed)) touch_one(page, horizon);
  }
}

void Prefaulter::forget(const std::byte* released_page) {
  if (const std::size_t page = page_of(released_page); page < pages_.size())
    pages_[page].store(State::fresh, std::memory_order_relaxed);
}

std::size_t Prefaulter::page_of(const std::byte* address) const {
  return static_cast<std::size_t>(address - begin_) / huge_page_bytes;
}

bool Prefaulter::is(std::size_t page, State state) const {
  return pages_[page].load(std::memory_order_relaxed) == state;
}

bool Prefaulter::advance(std::size_t page, State from, State to) {
  return is(page, from) &&
         pages_[page].compare_exchange_strong(from, to, std::memory_order_relaxed);
}

void Prefaulter::want(std::size_t first_page, std::size_t last_page) {
  for (std::size_t page = first_page; page <= last_page; ++page)
    advance(page, State::fresh, State::wanted);
  any_wanted_.store(true, std::memory_order_relaxed);
}

// Returns false if none of those pages is wanted.
bool Prefaulter::touch_one(std::size_t first_page, std::size_t last_page) {
  for (std::size_t page = first_page; page <= last_page; ++page) {
    if (!advance(page, State::wanted, State::claimed)) continue;
    populate({begin_ + page * huge_page_bytes, huge_page_bytes});
    advance(page, State::claimed, State::touched);  // unless it was released meanwhile
    return true;
  }
  return false;
}

}  // namespace gclab
