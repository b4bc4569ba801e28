// The object model: an 8-byte header that holds the layout, then references, then plain data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gclab/heap/units.hpp>

namespace gclab {

// A reference as the heap stores it: the distance in words from the heap's base. 0 is null.
using Narrow = std::uint32_t;

using TypeId = std::uint16_t;

// The types that every heap has. Those that a program defines follow them.
namespace builtin {
enum : TypeId { filler, bytes, longs, references, weak_reference, soft_reference, count };
}

inline constexpr std::size_t max_array_length = (std::size_t{1} << 31) - 1;
inline constexpr std::size_t max_types = 1 << 14;
inline constexpr unsigned max_age = 15;

// Tracing needs nothing but this word, and never looks up a type.
//
//    63        30 29  16 15    8 7   4 3     2    1        0
//   | body bytes | type | slots | age | scale | kept | forwarded |
//
// The body is rounded up to a word, and begins with `slots` references. An array's length is its
// body bytes shifted right by `scale`. A forwarded header holds the copy's Narrow in its upper
// half, and nothing else.
class Header {
 public:
  // In `slots`: the object has `length` references, and they need more than a simple loop. It is
  // a long reference array, or a weak or soft reference.
  static constexpr unsigned irregular = 255;
  static constexpr std::size_t small_body_bytes = 256;  // a power of two

  constexpr explicit Header(std::uint64_t bits) : bits_(bits) {}

  static constexpr Header instance(TypeId type, std::size_t body_bytes, unsigned slots) {
    return compose(divide_up(body_bytes, word_bytes), type, slots, 3);
  }
  static constexpr Header byte_array(std::size_t length) {
    return compose(length, builtin::bytes, 0, 0);
  }
  static constexpr Header long_array(std::size_t length) {
    return compose(length, builtin::longs, 0, 3);
  }
  [[gnu::always_inline]] static constexpr Header reference_array(std::size_t length) {
    return compose(length, builtin::references, std::min<std::size_t>(length, irregular), 2);
  }
  static constexpr Header weak_reference() {
    return compose(1, builtin::weak_reference, irregular, 2);
  }
  static constexpr Header soft_reference() {
    return compose(1, builtin::soft_reference, irregular, 2);
  }
  // Covers a gap of one word or more, so that its space can still be walked.
  static constexpr Header filler(std::size_t bytes) {
    return instance(builtin::filler, bytes - word_bytes, 0);
  }
  static constexpr Header forwarding_to(Narrow copy) {
    return Header{std::uint64_t{copy} << 32 | forwarded_bit};
  }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr std::size_t length() const { return body_bytes() >> (bits_ >> 2 & 3); }
  constexpr TypeId type() const { return static_cast<TypeId>((bits_ >> 16) % max_types); }
  constexpr unsigned age() const { return bits_ >> 4 & max_age; }
  constexpr bool is_younger_than(unsigned age) const { return (bits_ & 0xFF) < age << 4; }
  constexpr std::size_t body_bytes() const { return bits_ >> 30; }
  constexpr std::size_t size_bytes() const {
    return (body_bytes() + 2 * word_bytes - 1) & ~(word_bytes - 1);
  }

  constexpr unsigned regular_slots() const { return bits_ >> 8 & irregular; }
  constexpr bool is_irregular() const { return regular_slots() == irregular; }
  constexpr std::size_t slot_count() const {
    return is_irregular() ? body_bytes() / sizeof(Narrow) : regular_slots();
  }
  constexpr bool is_weak() const { return type() == builtin::weak_reference; }
  constexpr bool is_soft() const { return type() == builtin::soft_reference; }

  constexpr bool is_forwarded() const { return (bits_ & forwarded_bit) != 0; }
  constexpr Narrow forwardee() const { return static_cast<Narrow>(bits_ >> 32); }
  // Forwarded, or kept in place by a scavenge that had no room for it. A kept layout is readable.
  constexpr bool is_claimed() const { return (bits_ & (forwarded_bit | kept_bit)) != 0; }
  // Unclaimed, of that age, with no references and a body under small_body_bytes, in one test.
  constexpr bool is_small_leaf(unsigned age) const {
    const std::uint64_t may_vary =
        compose(small_body_bytes - 1, max_types - 1, 0, 0).bits_ | 3 << 2;
    return (bits_ & ~may_vary) == age << 4;
  }

  constexpr Header older() const { return Header{bits_ + (1 << 4)}; }  // age() is under max_age
  constexpr Header kept() const { return Header{bits_ | kept_bit}; }
  constexpr Header released() const { return Header{bits_ & ~kept_bit}; }

  constexpr bool operator==(const Header&) const = default;

 private:
  static constexpr std::uint64_t forwarded_bit = 1;
  static constexpr std::uint64_t kept_bit = 2;

  static constexpr Header compose(std::uint64_t length, std::uint64_t type, std::uint64_t slots,
                                  std::uint64_t scale) {
    return Header{length << scale << 30 | type << 16 | slots << 8 | scale << 2};
  }

  std::uint64_t bits_;
};

// The start of an object. Its body follows.
struct Object {
  std::uint64_t header_bits;

  static Object* at(std::byte* address) { return reinterpret_cast<Object*>(address); }
  static Object* create(std::byte* address, Header header) {
    at(address)->set_header(header);
    return at(address);
  }

  Header header() const { return Header{header_bits}; }
  void set_header(Header header) { header_bits = header.bits(); }

  std::byte* address() { return reinterpret_cast<std::byte*>(this); }
  std::byte* body() { return address() + sizeof(Object); }
  Narrow* first_slot() { return reinterpret_cast<Narrow*>(body()); }
  std::span<Narrow> slots() { return {first_slot(), header().slot_count()}; }
  std::byte* end() { return address() + header().size_bytes(); }
  // The spare half of a weak or soft reference's body. It is 0 unless a trace has listed it.
  Narrow& link() { return first_slot()[1]; }
};

// Visits the objects that tile `extent`, but for fillers.
template <class Visit>
void for_each_object_in(std::span<std::byte> extent, Visit visit) {
  for (std::byte *next = extent.data(), *end = next + extent.size(); next < end;) {
    Object* object = Object::at(next);
    next = object->end();
    if (object->header().type() != builtin::filler) visit(object);
  }
}

// Converts between one heap's addresses and its references.
class Codec {
 public:
  explicit Codec(std::byte* base) : base_(base) {}

  std::byte* base() const { return base_; }

  Narrow encode(const void* address) const {
    const auto offset = static_cast<const std::byte*>(address) - base_;
    return static_cast<Narrow>(static_cast<std::size_t>(offset) / word_bytes);
  }
  Object* decode(Narrow reference) const {
    Object* object = Object::at(base_ + std::size_t{reference} * word_bytes);
    if (object == nullptr) __builtin_unreachable();  // spares callers a second test for null
    return object;
  }

  Narrow encode_nullable(const Object* object) const { return object ? encode(object) : 0; }
  Object* decode_nullable(Narrow reference) const {
    return reference ? decode(reference) : nullptr;
  }

 private:
  std::byte* base_;
};

}  // namespace gclab
