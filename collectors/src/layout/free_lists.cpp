#include <gclab/collectors/layout/free_lists.hpp>

#include <algorithm>
#include <utility>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

std::byte* end_of(std::span<std::byte> block) { return block.data() + block.size(); }

// A worker holds the mutex for a microsecond. Sleeping for it would triple a young pause of
// `server` while the blocks are of a few KB.
std::unique_lock<std::mutex> lock_by_spinning(std::mutex& mutex) {
  wait_until([&mutex] { return mutex.try_lock(); });
  return {mutex, std::adopt_lock};
}

}  // namespace

FreeLists::FreeLists(Codec codec, Space& space, std::size_t max_bytes)
    : codec_(codec),
      space_(space),
      large_(max_bytes / SmallBlocks::limit_bytes),
      stripes_(divide_up(max_bytes, stripe_bytes), {.huge_pages = false}),
      largest_words_(divide_up(max_bytes, stripe_bytes)) {}

std::size_t FreeLists::stripe_of(const std::byte* address) const {
  return static_cast<std::size_t>(address - space_.bottom()) / stripe_bytes;
}

std::span<std::byte> FreeLists::range_of(std::size_t stripe) const {
  return {space_.bottom() + stripe * stripe_bytes, stripe_bytes};
}

// --- Figures ---

// Relaxed: it orders nothing.
std::size_t FreeLists::free_bytes() const {
  return std::min(space_.free() + listed_bytes_.load(std::memory_order_relaxed), space_.capacity());
}

void FreeLists::publish_free_bytes() {
  listed_bytes_.store(small_bytes_ + large_.free_bytes(), std::memory_order_relaxed);
}

std::size_t FreeLists::used_bytes() const {
  return space_.used() - large_.free_bytes() - small_bytes_ - wasted_bytes_;
}

SpaceUsage FreeLists::usage(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return {std::string{name}, used_bytes(), space_.capacity(), wasted_bytes_};
}

std::size_t FreeLists::largest_block_bytes() const {
  const std::lock_guard lock(mutex_);
  const std::size_t large = std::max(space_.free(), large_.largest_bytes());
  if (!SmallBlocks::is_small(large)) return large;
  return std::max(large, std::ranges::max(largest_words_) * word_bytes);
}

std::size_t FreeLists::resident_bytes() const {
  return large_.resident_bytes() + stripes_.resident_bytes() + largest_words_.size();
}

void FreeLists::recount(std::size_t stripe) {
  Stripe& own = stripes_[stripe];
  small_bytes_ -= std::exchange(own.counted_free_bytes, own.blocks.free_bytes());
  small_bytes_ += own.counted_free_bytes;
  wasted_bytes_ -=
      std::exchange(own.counted_wasted_bytes, own.blocks.wasted_bytes() + own.stray_bytes);
  wasted_bytes_ += own.counted_wasted_bytes;
  largest_words_[stripe] = static_cast<std::uint8_t>(own.blocks.largest_words());
  small_bound_words_ = std::max<std::size_t>(small_bound_words_, largest_words_[stripe]);
}

// --- Taking and returning blocks ---

// The next stripe that is not held and has a block for `bytes`.
std::optional<std::size_t> FreeLists::find_stripe(std::size_t bytes) {
  const std::size_t words = bytes / word_bytes;
  if (words > small_bound_words_) return std::nullopt;
  const auto fits = [words](std::uint8_t largest) { return largest >= words; };
  const std::span<const std::uint8_t> all = largest_words_;
  for (const auto part : {all.subspan(next_fit_), all.first(next_fit_)}) {
    const auto found = std::ranges::find_if(part, fits);
    if (found != part.end()) return next_fit_ = static_cast<std::size_t>(&*found - all.data());
  }
  small_bound_words_ = words - 1;
  return std::nullopt;
}

// From a large block or the tail, whichever fits better.
std::span<std::byte> FreeLists::take_large(std::size_t least, std::size_t most) {
  const std::span<std::byte> block = large_.best_fit(least);
  const std::size_t tail_bytes = space_.free();
  if (block.empty() || (tail_bytes >= least && tail_bytes < block.size()))
    return space_.allocate(least, most);
  large_.erase(block);
  const std::span<std::byte> piece = block.first(std::min(most, block.size()));
  unpoison(piece.data(), end_of(piece));
  add(block.subspan(piece.size()));
  return piece;
}

// The block is joined already to any large neighbour.
void FreeLists::add(std::span<std::byte> block) {
  if (block.empty() || space_.try_give_back(block)) return;
  if (!SmallBlocks::is_small(block.size())) return large_.insert(block);
  std::byte* const cut = std::min(end_of(block), end_of(range_of(stripe_of(block.data()))));
  add_small({block.data(), cut});
  if (cut != end_of(block)) add_small({cut, end_of(block)});
}

// A stripe that is held cannot take the block, so that waits until the promotion is over. One word
// cannot wait in a list, and is only counted.
void FreeLists::add_small(std::span<std::byte> block) {
  const std::size_t index = stripe_of(block.data());
  Stripe& stripe = stripes_[index];
  if (!stripe.is_held) {
    stripe.blocks.push(codec_, block);
    return recount(index);
  }
  deferred_.push(codec_, block);
  if (block.size() == word_bytes) stripe.stray_bytes += word_bytes;
}

std::byte* FreeLists::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::span<std::byte> room;
  if (const std::optional<std::size_t> stripe = find_stripe(bytes)) {
    room = stripes_[*stripe].blocks.take(codec_, bytes, bytes);
    recount(*stripe);
  } else {
    room = take_large(bytes, bytes);
  }
  publish_free_bytes();
  if (watcher_ != nullptr && !room.empty()) watcher_->on_allocation(room);
  return room.data();
}

void FreeLists::set_watcher(Watcher* watcher) {
  const std::lock_guard lock(mutex_);
  watcher_ = watcher;
}

void FreeLists::clear() {
  const std::lock_guard lock(mutex_);
  const std::size_t stripes = divide_up(space_.extent().size(), stripe_bytes);
  std::fill_n(stripes_.data(), stripes, Stripe{});
  std::fill_n(largest_words_.begin(), stripes, 0);
  large_.clear();
  small_bytes_ = wasted_bytes_ = small_bound_words_ = 0;
  publish_free_bytes();
}

void FreeLists::for_each_extent(const std::function<void(std::span<std::byte>)>& visit) const {
  std::byte* begin = space_.bottom();
  for (const auto& [start, bytes] : large_.by_address()) {
    visit({begin, start});
    begin = start + bytes;
  }
  visit({begin, space_.top()});
}

// --- The sweep ---

void FreeLists::begin_sweep() {
  next_to_sweep_ = swept_bytes_ = 0;
  finger_ = space_.bottom();
  is_swept_ = false;
}

// Each run of unmarked words becomes one block. A block that has been handed out is marked, so none
// is joined. Between two calls all blocks are in their lists, and anybody may take them.
bool FreeLists::sweep_stripe(const MarkBitmap& marks) {
  const std::lock_guard lock(mutex_);
  is_swept_ = is_swept_ || finger_ >= space_.top();
  if (is_swept_) return true;
  const std::size_t used_before = used_bytes();
  const std::size_t index = next_to_sweep_++;
  const std::span<std::byte> range = range_of(index);
  std::byte* const end = std::min(end_of(range), space_.top());
  const std::size_t end_word = codec_.encode(end);
  stripes_[index].stray_bytes = 0;
  SmallBlocks& blocks = stripes_[index].blocks = {};
  std::size_t word = codec_.encode(std::exchange(finger_, end));
  while ((word = marks.next_unmarked(word, end_word)) != end_word) {
    std::byte* const start = codec_.decode(static_cast<Narrow>(word))->address();
    const std::size_t words = marks.next_marked(word, end_word) - word;
    const std::span<std::byte> run{start, words * word_bytes};
    word += words;
    if constexpr (checked_build || sanitized_build) poison(start, end_of(run));
    if (SmallBlocks::is_small(run.size()) && start > range.data() && word != end_word) {
      blocks.push(codec_, run);
    } else {
      sweep_edge(run, end);
    }
  }
  recount(index);
  publish_free_bytes();
  swept_bytes_ += used_before - used_bytes();
  is_swept_ = finger_ >= space_.top();
  return is_swept_;
}

// For a run that may be part of a large block. A short one at the stripe's end may go on in the
// next, so it is left to be swept with that: it is in no list meanwhile.
void FreeLists::sweep_edge(std::span<std::byte> run, const std::byte* end) {
  run = large_.join(run);
  if (SmallBlocks::is_small(run.size()) && end_of(run) == end && end != space_.top()) {
    finger_ = run.data();
  } else {
    add(run);
  }
}

// --- Promotion ---

FreeLists::Promotion::Promotion(FreeLists& lists, unsigned workers,
                                std::function<bool(std::size_t)> expand)
    : lists_(lists), expand_(std::move(expand)), locals_(workers, Local{*this}) {}

std::size_t FreeLists::Promotion::finish() {
  const std::lock_guard lock(lists_.mutex_);
  for (Local& local : locals_) local.let_go();
  while (lists_.deferred_.free_bytes() != 0)
    lists_.add_small(lists_.deferred_.take(lists_.codec_, word_bytes, SmallBlocks::limit_bytes));
  lists_.publish_free_bytes();
  return refused_bytes_;
}

std::span<std::byte> FreeLists::Promotion::Local::allocate(std::size_t least, std::size_t most) {
  std::span<std::byte> piece;
  if (held_ != nullptr) piece = held_->take(lists_.codec_, least, most);
  if (piece.empty()) piece = refill(least, most);
  if (lists_.watcher_ != nullptr) lists_.watcher_->on_promotion(piece);
  return piece;
}

// Small blocks go first, which spares the large ones for the objects that need them.
std::span<std::byte> FreeLists::Promotion::Local::refill(std::size_t least, std::size_t most) {
  const auto lock = lock_by_spinning(lists_.mutex_);
  if (shared_.refused_bytes_ != 0) return {};
  let_go();
  std::span<std::byte> piece;
  if (const std::optional<std::size_t> stripe = lists_.find_stripe(least)) {
    hold(*stripe);
    piece = held_->take(lists_.codec_, least, most);
  } else {
    do {
      piece = lists_.take_large(least, most);
    } while (piece.empty() && shared_.expand_(least));
  }
  if (piece.empty()) shared_.refused_bytes_ = least;
  lists_.publish_free_bytes();
  seen_free_bytes_ = lists_.free_bytes();
  return piece;
}

void FreeLists::Promotion::Local::give_back(std::span<std::byte> unused) {
  if (lists_.watcher_ != nullptr) lists_.watcher_->on_return(unused);
  if (held_ != nullptr && SmallBlocks::is_small(unused.size()) &&
      unused.data() >= held_range_.data() && end_of(unused) <= end_of(held_range_)) {
    return held_->push(lists_.codec_, unused);
  }
  const auto lock = lock_by_spinning(lists_.mutex_);
  lists_.add(lists_.large_.join(unused));
}

void FreeLists::Promotion::Local::hold(std::size_t stripe) {
  lists_.stripes_[stripe].is_held = true;
  lists_.largest_words_[stripe] = 0;
  held_ = &lists_.stripes_[stripe].blocks;
  held_range_ = lists_.range_of(stripe);
}

void FreeLists::Promotion::Local::let_go() {
  if (std::exchange(held_, nullptr) == nullptr) return;
  const std::size_t stripe = lists_.stripe_of(held_range_.data());
  lists_.stripes_[stripe].is_held = false;
  lists_.recount(stripe);
}

}  // namespace gclab
