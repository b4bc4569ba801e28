// The graph that a heap should hold, in plain vectors that no collector touches.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/object.hpp>

namespace gclab::conformance {

struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Fills an object's plain data with bytes that follow from `seed`.
void write_payload(Object* object, std::uint64_t seed);

class Shadow {
 public:
  using Id = std::uint32_t;  // 0 is null

  struct Twin {
    Header header;
    std::uint64_t payload;  // its seed
    std::vector<Id> slots;
    const Object* place = nullptr;  // when last seen
  };
  using Pair = std::pair<Id, Object*>;

  // How an object is reachable, from the weakest to the strongest.
  enum class Strength : std::uint8_t { none, weak, soft, strong };

  // What the latest collections were allowed to clear, and obliged to.
  struct Duties {
    bool may_clear_soft = false;
    Strength must_clear = Strength::none;  // and whatever is weaker
  };

  Id add(Header header, std::uint64_t payload);
  bool has_seen_a_move() const { return has_seen_a_move_; }
  Twin& operator[](Id id) { return twins_[id]; }

  // Walks both graphs in step, and takes over the clearing of references. Returns the bytes that
  // are strongly reachable. Throws Mismatch.
  std::size_t compare(std::span<const Pair> roots, Codec codec, Duties duties, Coverage& coverage);

 private:
  struct Cleared {
    Id reference;
    Id referent;
  };

  std::vector<Cleared> walk_in_step(std::span<const Pair> roots, Codec codec, Coverage& coverage);
  void compare_contents(Id id, Object* object) const;
  std::vector<Strength> strengths(std::span<const Pair> roots) const;
  Strength hold_of(Id holder) const;

  std::vector<Twin> twins_{Twin{Header{0}, 0, {}}};
  std::atomic<bool> has_seen_a_move_ = false;
};

}  // namespace gclab::conformance
