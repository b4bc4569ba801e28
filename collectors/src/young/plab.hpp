// Where a scavenge puts its copies: each worker's buffers in to-space and in old.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>

#include <gclab/heap/space.hpp>

namespace gclab {

// A space that a scavenge copies into.
struct Destination {
  Space* space = nullptr;
  // As Space::allocate(), but it may grow the space first.
  std::function<std::span<std::byte>(std::size_t least, std::size_t most)> allocate;
  unsigned workers = 1;
};

// A promotion-local allocation buffer. It starts small and doubles, so a worker that copies little
// wastes little, and it shrinks as its space fills, so that one worker cannot hoard the rest.
class Plab : public AllocationBuffer {
 public:
  // Past `allowance` bytes it refuses all, which is how promotion failure is injected.
  void open(const Destination& destination,
            std::size_t allowance = std::numeric_limits<std::size_t>::max());

  // If not, reserve() is sure to fail.
  bool might_take(std::size_t bytes) const { return may_refill_ || bytes <= free(); }

  std::byte* reserve(std::size_t bytes);  // or null
  void undo(std::byte* room, std::size_t bytes);

 private:
  std::size_t next_size();
  std::span<std::byte> cut(std::size_t least, std::size_t most);
  bool replace(std::size_t least, std::size_t most);

  const Destination* destination_ = nullptr;
  std::size_t size_ = 0;
  std::size_t allowance_ = 0;
  bool may_refill_ = false;
};

}  // namespace gclab
