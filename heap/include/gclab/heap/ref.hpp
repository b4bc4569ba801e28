// How a program sees objects: Ref in registers, Field in the heap, and the built-in shapes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/object.hpp>

namespace gclab {

#ifdef GCLAB_CHECKED
// Counts a mutator's possible safepoints, so that a Ref can tell when one has passed, whether or
// not a collection happened there.
class Epoch {
 public:
  class Stamp {
   public:
    Stamp() = default;
    explicit Stamp(const Epoch& epoch) : epoch_(&epoch), count_(epoch.count_) {}
    bool is_current() const { return epoch_ == nullptr || epoch_->count_ == count_; }

   private:
    const Epoch* epoch_ = nullptr;
    std::uint64_t count_ = 0;
  };

  void advance() { ++count_; }

 private:
  std::uint64_t count_ = 0;
};
#else
struct Epoch {
  struct Stamp {
    Stamp() = default;
    explicit Stamp(const Epoch& /*epoch*/) {}
    static bool is_current() { return true; }
  };
  void advance() {}
};
#endif

// A bare pointer to a T in the heap, valid until its thread's next possible safepoint, in any heap:
// an allocation, a poll, a collection or a Blocking scope. Ref<void> refers to any object.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(Object* object, Epoch::Stamp stamp) : object_(object), stamp_(stamp) {}
  template <class U>
  Ref(Ref<U> other) requires std::is_void_v<T> : Ref(other.template as<void>()) {}

  Object* object() const {
    check(object_ == nullptr || stamp_.is_current(),
          "a Ref was used after a possible safepoint; hold the object in a Root across it");
    return object_;
  }
  // That it is not null spares the load before it a test: 2 to 5% of a program that chases
  // pointers.
  T* operator->() const {
    check(object_ != nullptr, "a null Ref was followed");
    if (object_ == nullptr) __builtin_unreachable();
    return static_cast<T*>(static_cast<void*>(object()->body()));
  }
  std::add_lvalue_reference_t<T> operator*() const { return *operator->(); }

  // Unchecked, like static_cast. Type<U>::describes() tells whether it is right.
  template <class U>
  Ref<U> as() const {
    return {object_, stamp_};
  }

  explicit operator bool() const { return object_ != nullptr; }
  friend bool operator==(Ref a, Ref b) { return a.object() == b.object(); }

 private:
  Object* object_ = nullptr;
  [[no_unique_address]] Epoch::Stamp stamp_;
};

namespace reflection {
struct AnyField;
}

// A reference inside an object. It can be read and written only through a mutator, so the write
// barrier cannot be forgotten.
template <class T>
class Field {
 public:
  Field() : narrow_(0) {}
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;
  // Only declared. A union that holds a Field then cannot be moved, which is how define() finds it.
  [[gnu::error("a Field is read and written only through a mutator")]] Field(
      const Field&&) noexcept;

 private:
  template <class Barrier>
  friend class Mutator;
  friend struct reflection::AnyField;

  explicit Field(Narrow narrow) : narrow_(narrow) {}
  template <std::invocable<const void*> NotePlace>
  explicit Field(const NotePlace& note_place) : narrow_(0) {
    note_place(this);
  }

  Narrow narrow_;
};

template <class T>
inline constexpr bool is_field = false;
template <class T>
inline constexpr bool is_field<Field<T>> = true;

// An array of std::uint8_t, std::int64_t or Field<T>. It exists only in the heap.
template <class Element>
class Array {
 public:
  Array() = delete;
  Array(const Array&) = delete;

  static constexpr Header header(std::size_t length) {
    if constexpr (is_field<Element>) {
      return Header::reference_array(length);
    } else if constexpr (std::same_as<Element, std::int64_t>) {
      return Header::long_array(length);
    } else {
      static_assert(std::same_as<Element, std::uint8_t>, "arrays hold bytes, longs or Fields");
      return Header::byte_array(length);
    }
  }

  std::size_t size() const {
    return reinterpret_cast<const Object*>(this)[-1].header().body_bytes() / sizeof(Element);
  }
  Element* begin() { return reinterpret_cast<Element*>(this); }
  Element* end() { return begin() + size(); }
  Element& at(std::size_t index) {
    check(index < size(), "an array index is out of bounds");
    return begin()[index];
  }
};

using Bytes = Array<std::uint8_t>;
using Longs = Array<std::int64_t>;
template <class T = void>
using Refs = Array<Field<T>>;

// The Field of a weak or soft reference. It is read only by Mutator::load(), which tells the
// barrier.
template <class T>
struct Referent {
 private:
  template <class Barrier>
  friend class Mutator;

  Field<T> field_;
};

// Does not keep its referent alive: the first collection that finds it reachable in no stronger
// way sets `referent` to null.
template <class T>
struct Weak {
  const Referent<T> referent;
};

// Keeps its referent alive until memory is about to run out.
template <class T>
struct Soft {
  const Referent<T> referent;
};

}  // namespace gclab
