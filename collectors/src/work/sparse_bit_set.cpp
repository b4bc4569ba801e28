#include <gclab/collectors/work/sparse_bit_set.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace gclab {

SparseBitSet::SparseBitSet(std::size_t bound)
    : bits_(divide_up(bound, stripe_bits) * stripe_words, {.huge_pages = false}),
      is_listed_(divide_up(bound, stripe_bits), {.huge_pages = false}),
      listed_(divide_up(bound, stripe_bits), {.huge_pages = false}),
      ring_size_(divide_up(bound, stripe_bits)) {}

void SparseBitSet::list(std::size_t stripe) {
  is_listed_[stripe] = has_pages_ = was_used_ = true;
  listed_[(first_listed_ + stripes()) % ring_size_] = static_cast<std::uint32_t>(stripe);
  listed_count_.store(stripes() + 1, std::memory_order_relaxed);
}

std::uintptr_t* SparseBitSet::take(std::uintptr_t* out) {
  const std::lock_guard lock(mutex_);
  if (empty()) return out;
  listed_count_.store(stripes() - 1, std::memory_order_relaxed);
  const std::size_t stripe = listed_[first_listed_];
  first_listed_ = empty() ? 0 : (first_listed_ + 1) % ring_size_;
  is_listed_[stripe] = false;
  std::uintptr_t* const first = out;
  for (std::size_t word = stripe * stripe_words; word < (stripe + 1) * stripe_words; ++word) {
    for (std::uint64_t bits = std::exchange(bits_[word], 0); bits != 0; bits &= bits - 1)
      *out++ = word * 64 + static_cast<std::size_t>(std::countr_zero(bits));
  }
  std::reverse(first, out);
  return out;
}

void SparseBitSet::clear() {
  std::array<std::uintptr_t, stripe_bits> dropped;
  while (!empty()) take(dropped.data());
}

void SparseBitSet::shrink_if_unused() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(was_used_, false) || !has_pages_ || !empty()) return;
  peak_bytes_ = std::max(peak_bytes_, bits_.resident_bytes());
  discard(bits_.bytes());
  has_pages_ = false;
}

std::size_t SparseBitSet::peak_bytes() const {
  const std::lock_guard lock(mutex_);
  return std::max(peak_bytes_, bits_.resident_bytes()) + is_listed_.resident_bytes() +
         listed_.resident_bytes();
}

}  // namespace gclab
