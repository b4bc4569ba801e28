// Registers that refer to the same objects in a heap and in its shadow, and the operations that
// change both alike. One mutator at a time may use it.
//
// Invariant: no operation follows a reference that a collection has handled before the heap has
// been compared with the shadow. A wrong reference is then a report, and not a stray load or store.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/mutator.hpp>

#include "program.hpp"
#include "shadow.hpp"

namespace gclab::conformance {

using Thread = Mutator<>;

// Tells when a collector may take the heap for full. Any thread may use it.
class Pressure {
 public:
  // While it lasts, the heap is not roomy.
  class Scope {
   public:
    explicit Scope(Pressure& pressure) : pressure_(pressure) { ++pressure.begun_; }
    ~Scope() { ++pressure_.ended_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Pressure& pressure_;
  };

  explicit Pressure(std::size_t heap_bytes) : heap_bytes_(heap_bytes) {}

  std::size_t heap_bytes() const { return heap_bytes_; }
  std::size_t kept_bytes() const { return kept_bytes_; }  // never less than what lives
  void keep(Header header) { kept_bytes_ += header.size_bytes(); }

  std::uint64_t now() const { return ended_; }
  bool was_roomy_since(std::uint64_t then) const {
    return begun_ == then && kept_bytes_ < heap_bytes_ / 4;
  }

 private:
  const std::size_t heap_bytes_;
  std::atomic<std::size_t> kept_bytes_ = 0;
  std::atomic<std::uint64_t> begun_ = 0;
  std::atomic<std::uint64_t> ended_ = 0;
};

struct Register {
  Global<void> object;
  Shadow::Id id = 0;
};

// What an object was made as, noted before a collection can reach it.
struct Birth {
  Header header;
  std::uint64_t payload;
  std::uint64_t stops;
};

class MirroredHeap {
 public:
  static constexpr unsigned scratch_registers = 5;  // which follow the program's

  MirroredHeap(Heap& heap, Pressure& pressure, Coverage& coverage)
      : heap_(heap), pressure_(pressure), coverage_(coverage) {}

  Register& operator[](unsigned index) { return registers_[index]; }

  // Any thread may call these two.
  Birth note_birth(Ref<void> fresh);
  bool has_seen_a_move() const { return shadow_.has_seen_a_move(); }

  // An operation that does not suit its operands does nothing, and indices wrap round.
  void adopt(Thread& thread, Register& to, Ref<void> object, const Birth& birth);
  void adopt(Thread& thread, Register& to, Ref<void> fresh) {
    adopt(thread, to, fresh, note_birth(fresh));
  }
  void make_reference(Thread& thread, Register& to, const Register& referent, bool is_weak);
  void store(Thread& thread, const Register& holder, std::size_t index, const Register& value);
  void load(Thread& thread, Register& to, const Register& holder, std::size_t index);
  void copy(Thread& thread, const Register& to, std::size_t at, const Register& from,
            std::size_t first);
  void rewrite(Thread& thread, const Register& holder);
  std::size_t slot_count(const Register& holder) { return shadow_[holder.id].slots.size(); }

  // Both throw Mismatch. The second returns the bytes that are strongly reachable.
  void compare_if_collected(Thread& thread);
  std::size_t compare(Thread& thread, Shadow::Strength must_clear = Shadow::Strength::none);

 private:
  bool is_reference(const Register& holder);
  void count(std::size_t Coverage::Mutations::*what);

  Heap& heap_;
  Pressure& pressure_;
  Coverage& coverage_;
  std::atomic<std::uint64_t> payloads_ = 0;
  Shadow shadow_;
  std::array<Register, register_count + scratch_registers> registers_;
  std::uint64_t stops_compared_ = 0;
  std::uint64_t pressure_compared_ = 0;
};

}  // namespace gclab::conformance
