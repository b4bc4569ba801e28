#include <gclab/collectors/trace/plab.hpp>

#include <algorithm>
#include <utility>

#include <gclab/heap/checks.hpp>

namespace gclab {

void Plab::open(Destination* destination, unsigned workers, std::size_t allowance) {
  check(top == nullptr, "a PLAB was opened before it was retired");
  destination_ = destination;
  workers_ = workers;
  size_ = Techniques::min_plab_bytes;
  allowance_ = round_down(allowance, word_bytes);
  may_refill_ = destination != nullptr;
}

void Plab::retire() {
  if (free() != 0) destination_->give_back({top, end_});
  top = end_ = nullptr;
}

std::size_t Plab::next_size() const {
  const std::size_t fair_share = destination_->free_bytes() / (16 * workers_);
  return std::clamp(round_down(fair_share, word_bytes), Techniques::min_plab_bytes, size_);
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
  top = piece.data();
  end_ = top + piece.size();
  size_ = std::min(2 * size_, max_bytes_);
  return !piece.empty();
}

std::byte* Plab::reserve(std::size_t bytes) {
  if (bytes > free()) {
    if (!may_refill_) return nullptr;
    const std::size_t plab_bytes = next_size();
    if (bytes > plab_bytes / 4) {
      if (free() != 0 && destination_->try_give_back({top, end_})) top = end_ = nullptr;
      return cut(bytes, bytes).data();
    }
    if (!replace(bytes, plab_bytes)) {
      // Take the last scrap, where smaller objects can still go without asking each time.
      replace(word_bytes, plab_bytes);
      may_refill_ = false;
      return nullptr;
    }
  }
  return std::exchange(top, top + bytes);
}

void Plab::undo(std::byte* room, std::size_t bytes) {
  if (room + bytes == top) {
    top = room;
  } else {
    destination_->give_back({room, bytes});
  }
}

}  // namespace gclab
