#include "young/plab.hpp"

#include <algorithm>

namespace gclab {
namespace {

constexpr std::size_t min_plab_bytes = 2 * KB;
constexpr std::size_t max_plab_bytes = 256 * KB;

}  // namespace

void Plab::open(const Destination& destination, std::size_t allowance) {
  destination_ = &destination;
  size_ = min_plab_bytes;
  allowance_ = round_down(allowance, word_bytes);
  may_refill_ = true;
}

std::size_t Plab::next_size() {
  const std::size_t fair_share = destination_->space->free() / (16 * destination_->workers);
  return std::clamp(round_down(fair_share, word_bytes), min_plab_bytes, size_);
}

std::span<std::byte> Plab::cut(std::size_t least, std::size_t most) {
  if (least > allowance_) return {};
  const std::span<std::byte> piece = destination_->allocate(least, std::min(most, allowance_));
  allowance_ -= piece.size();
  return piece;
}

bool Plab::replace(std::size_t least, std::size_t most) {
  retire();
  const std::span<std::byte> piece = cut(least, most);
  adopt(*destination_->space, piece);
  size_ = std::min(2 * size_, max_plab_bytes);
  return !piece.empty();
}

std::byte* Plab::reserve(std::size_t bytes) {
  if (bytes <= free()) return take(bytes);
  if (!may_refill_) return nullptr;
  const std::size_t plab_bytes = next_size();
  if (bytes > plab_bytes / 4) {
    retire_if_last();
    return cut(bytes, bytes).data();
  }
  if (replace(bytes, plab_bytes)) return take(bytes);
  // Take the last scrap, where smaller objects can still go without asking the space each time.
  replace(word_bytes, plab_bytes);
  may_refill_ = false;
  return nullptr;
}

void Plab::undo(std::byte* room, std::size_t bytes) {
  if (room + bytes == top) {
    top = room;
  } else {
    destination_->space->give_back({room, bytes});
  }
}

}  // namespace gclab
