// The memory model of ordinary C++: bare pointers, no headers, no barrier and no safepoints.
//
// Its Allocator is one thread's, and supplies
//   frees                 whether dropped objects must be released,
//   allocate(bytes)       for an object with references, and allocate_data(bytes) for one without,
//   zeroes                whether allocate() returns zeroed memory,
//   release(object) and release(object, bytes), collect(), and make_root_cell().
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <gclab/heap/ref.hpp>
#include <gclab/heap/small_moves.hpp>
#include <gclab/heap/types.hpp>
#include <gclab/workloads/team.hpp>

namespace gclab {
namespace plain {

template <class T>
struct Field {
  Field(T* object = nullptr) : target(object) {}
  T* target;
};

struct AnyField {
  template <class T>
  operator Field<T>() const;
};

// An object's Fields come first, so its first member tells.
template <class T>
inline constexpr bool has_references = requires {
  T{AnyField{}};
};

// Its elements follow it.
template <class Element>
class Array {
 public:
  explicit Array(std::size_t length) : length_(static_cast<std::uint32_t>(length)) {}

  std::size_t size() const { return length_; }
  Element* begin() { return reinterpret_cast<Element*>(this + 1); }
  Element* end() { return begin() + size(); }
  Element& at(std::size_t index) { return begin()[index]; }

 private:
  alignas(Element) alignas(std::uint32_t) std::uint32_t length_;
};

template <class T>
inline constexpr bool has_fixed_size = !std::is_void_v<T>;
template <class Element>
inline constexpr bool has_fixed_size<Array<Element>> = false;

template <class T>
struct Type {};
template <>
struct Type<void> {
  std::size_t references;
  std::size_t data_bytes;
};

// A conservative collector finds it on the stack.
template <class T>
class Root {
 public:
  template <class Model>
  explicit Root(Model& /*model*/, T* object = nullptr) : object_(object) {}

  Root& operator=(T* object) {
    object_ = object;
    return *this;
  }
  T* get() const { return object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_;
};

template <class T>
class Global {
 public:
  template <class Model>
  T* get(const Model& /*model*/) const {
    return cell_ ? static_cast<T*>(*cell_) : nullptr;
  }
  template <class Model>
  void set(Model& model, T* object) {
    if (!cell_) cell_ = model.make_root_cell();
    *cell_ = object;
  }

 private:
  std::shared_ptr<void*> cell_;
};

}  // namespace plain

template <class Allocator>
class Plain final : public Allocator {
 public:
  template <class T>
  using Ref = T*;
  template <class T>
  using Field = plain::Field<T>;
  template <class T>
  using Root = plain::Root<T>;
  template <class T>
  using Global = plain::Global<T>;
  template <class Element>
  using Array = plain::Array<Element>;
  template <class T>
  using Type = plain::Type<T>;
  struct Blocking {
    explicit Blocking(Plain& /*model*/) {}
  };

  explicit Plain(const Member& /*member*/) {}

  template <class T>
  static Type<T> define(const std::string& /*name*/,
                        const std::vector<std::string>& /*references*/ = {}) {
    return {};
  }
  static Type<void> define(const TypeDescription& type) {
    return {type.references.size(), type.data_bytes};
  }

  template <class T, class... Args>
  [[gnu::always_inline]] T* make(Type<T> /*type*/, Args... args) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    return ::new (room<plain::has_references<T>>(sizeof(T))) T{args...};
#pragma GCC diagnostic pop
  }
  void* make(Type<void> type) { return make_zeroed<Field<void>>(type.references, type.data_bytes); }
  template <class Element>
  [[gnu::always_inline]] Array<Element>* make_array(std::size_t length,
                                                    const void* /*held*/ = nullptr) {
    return make_zeroed<Element>(length, 0);
  }

  static std::span<Field<void>> fields(void* instance) {
    return *cast<Array<Field<void>>>(instance);
  }
  static std::byte* data(void* instance) {
    return reinterpret_cast<std::byte*>(cast<Array<Field<void>>>(instance)->end());
  }

  template <class T>
  static T* load(const Field<T>& field) {
    return field.target;
  }
  template <class T>
  static void store(Field<T>& field, std::type_identity_t<T*> value) {
    field.target = value;
  }
  template <class T>
  static void copy(Field<T>* to, const Field<T>* from, std::size_t count) {
    std::memmove(to, from, count * sizeof(Field<T>));
  }
  template <class T>
  static T* cast(void* object) {
    return static_cast<T*>(object);
  }
  static void poll() {}

  template <class T>
  void release(T* object) {
    if constexpr (plain::has_fixed_size<T>) {
      if (object != nullptr) Allocator::release(object, sizeof(T));
    } else {
      Allocator::release(object);
    }
  }

 private:
  template <bool HasReferences>
  [[gnu::always_inline]] void* room(std::size_t bytes) {
    return HasReferences ? this->allocate(bytes) : this->allocate_data(bytes);
  }

  template <class Element>
  [[gnu::always_inline]] Array<Element>* make_zeroed(std::size_t length, std::size_t extra_bytes) {
    constexpr bool has_references = !std::is_arithmetic_v<Element>;
    const std::size_t bytes = length * sizeof(Element) + extra_bytes;
    auto* array =
        ::new (room<has_references>(sizeof(Array<Element>) + bytes)) Array<Element>{length};
    if (!has_references || !Allocator::zeroes) {
      zero_bytes(reinterpret_cast<std::byte*>(array->begin()), bytes, 0);
    }
    return array;
  }
};

}  // namespace gclab
