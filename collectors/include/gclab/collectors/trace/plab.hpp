// Where an evacuation puts its copies: each worker's buffers, and the memory they are cut from.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include <gclab/collectors/work/techniques.hpp>
#include <gclab/heap/space.hpp>

namespace gclab {

// Memory that an evacuation copies into. All workers use it at once.
class Destination {
 public:
  virtual ~Destination() = default;

  // What one worker's buffers are cut from: by default all share this.
  virtual Destination& for_worker(unsigned /*worker*/) { return *this; }

  // From `least` to `most` bytes, or nothing.
  virtual std::span<std::byte> allocate(std::size_t least, std::size_t most) = 0;
  // Takes back the end of a piece, if that wastes nothing.
  virtual bool try_give_back(std::span<std::byte> /*unused*/) { return false; }
  virtual void give_back(std::span<std::byte> unused) = 0;
  virtual std::size_t free_bytes() const = 0;  // roughly
};

class SpaceDestination : public Destination {
 public:
  explicit SpaceDestination(Space& space) : space_(space) {}

  std::span<std::byte> allocate(std::size_t least, std::size_t most) override {
    return space_.allocate(least, most);
  }
  bool try_give_back(std::span<std::byte> unused) override { return space_.try_give_back(unused); }
  void give_back(std::span<std::byte> unused) override { space_.give_back(unused); }
  std::size_t free_bytes() const override { return space_.free(); }

 private:
  Space& space_;
};

// A promotion-local allocation buffer. It starts small and doubles, so a worker that copies little
// wastes little, and it shrinks as its destination fills, so that one worker cannot hoard the rest.
class Plab {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  explicit Plab(std::size_t max_bytes = Techniques{}.max_plab_bytes)
      : max_bytes_(round_down(max_bytes, word_bytes)) {}

  // Past `allowance` bytes it refuses all, which is how promotion failure is injected. So it does
  // without a destination.
  void open(Destination* destination, unsigned workers, std::size_t allowance = unlimited);
  void retire();

  std::size_t free() const { return static_cast<std::size_t>(end_ - top); }
  // If not, reserve() is sure to fail.
  bool might_take(std::size_t bytes) const { return may_refill_ || bytes <= free(); }

  std::byte* reserve(std::size_t bytes);  // or null
  void undo(std::byte* room, std::size_t bytes);

  std::byte* top = nullptr;  // hot loops bump it themselves

 private:
  std::size_t next_size() const;
  std::span<std::byte> cut(std::size_t least, std::size_t most);
  bool replace(std::size_t least, std::size_t most);

  std::byte* end_ = nullptr;
  Destination* destination_ = nullptr;
  std::size_t size_ = 0;
  std::size_t max_bytes_;
  std::size_t allowance_ = 0;
  unsigned workers_ = 1;
  bool may_refill_ = false;
};

}  // namespace gclab
