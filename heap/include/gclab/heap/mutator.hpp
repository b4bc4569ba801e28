// A thread's way into a heap. Allocation and the write barrier inline into the program.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gclab/heap/barrier.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/heap/mutator_thread.hpp>
#include <gclab/heap/ref.hpp>
#include <gclab/heap/roots.hpp>
#include <gclab/heap/small_moves.hpp>
#include <gclab/heap/types.hpp>

namespace gclab {

// Attaches the thread that makes it, for as long as it lives. The default barrier is right under
// every collector. Another is refused, with BadInput, unless it suits the collector.
//
// Each make...() may collect, and throws OutOfMemory. It protects its own arguments, but every
// other Ref goes stale. So give each its own statement: C++ may evaluate a neighbour first.
template <class Barrier = DefaultBarrier>
class Mutator : public MutatorThread {
  static_assert(WriteBarrier<Barrier>);

 public:
  explicit Mutator(Heap& heap, std::string name = {})
      : MutatorThread(heap, std::move(name),
                      !is_default || !heap.collector().barrier().hears_of_new_objects),
        barrier_(suited(heap.collector())) {}
  virtual ~Mutator() {
    if (!is_heap_abandoned()) barrier_.flush();
  }

  // The arguments initialise T's members in order, a Ref for each Field. The rest are zero.
  template <class T, class... Args>
  [[gnu::always_inline]] Ref<T> make(Type<T> type, Args... args) {
    return construct<T>(type.header(), args...);
  }

  // An instance of a type described at run time, all null and zero. See field() and data().
  Ref<void> make(Type<void> type) { return {make_zeroed(type.header()), stamp()}; }
  // Likewise, but for its first references.
  template <class... T>
  Ref<void> make(Type<void> type, Ref<T>... references) {
    check(sizeof...(T) <= type.header().slot_count(), "a type has fewer references than given");
    if (type.header().size_bytes() > tlab_.free()) [[unlikely]]
      return make_from_roots(type, protect(references)...);
    const Narrow values[] = {codec_.encode_nullable(references.object())...};
    Object* object = make_zeroed(type.header());  // in the TLAB: nothing moves, and no barrier
    std::memcpy(object->first_slot(), values, sizeof values);
    return {object, stamp()};
  }

  // All null or zero. Throws BadInput past max_array_length.
  template <class Element>
  [[gnu::always_inline]] Ref<Array<Element>> make_array(std::size_t length) {
    if (length > max_array_length) [[unlikely]]
      refuse_array(length);
    return {make_zeroed(Array<Element>::header(length)), stamp()};
  }
  // Likewise, and keeps `held` valid. Unlike a Root, that costs nothing until the TLAB runs out.
  template <class Element, class T>
  [[gnu::always_inline]] Ref<Array<Element>> make_array(std::size_t length, Ref<T>& held) {
    if (length > max_array_length || Array<Element>::header(length).size_bytes() > tlab_.free())
        [[unlikely]] {
      const Holding<T> holding{Root<T>{*this, held}, held};
      return make_array<Element>(length);
    }
    Object* const unmoved = held.object();
    const Ref<Array<Element>> array = make_array<Element>(length);
    held = {unmoved, stamp()};
    return array;
  }
  Ref<Bytes> make_bytes(std::size_t length) { return make_array<std::uint8_t>(length); }
  template <class T = void>
  Ref<Refs<T>> make_refs(std::size_t length) {
    return make_array<Field<T>>(length);
  }

  template <class T>
  Ref<Weak<T>> make_weak(Ref<T> referent) {
    return make_reference(Header::weak_reference(), referent).template as<Weak<T>>();
  }
  template <class T>
  Ref<Soft<T>> make_soft(Ref<T> referent) {
    return make_reference(Header::soft_reference(), referent).template as<Soft<T>>();
  }

  // A small object that stands for `bytes` of class metadata, which stay charged until a full
  // collection finds the object dead.
  Ref<void> make_metadata(std::size_t bytes) {
    const Root<void> owner{*this, make_bytes(0)};
    const Ref<Weak<void>> watcher = make_weak(owner.get());
    charge_metadata(bytes, Global<Weak<void>>{*this, watcher});
    return owner.get();
  }

  template <class T>
  Ref<T> load(const Field<T>& field) const {
    return {codec_.decode_nullable(field.narrow_), stamp()};
  }
  template <class T>
  Ref<T> load(const Referent<T>& referent) const {
    if (referent.field_.narrow_ != 0) hooks::weak_loaded(barrier_, referent.field_.narrow_);
    return load(referent.field_);
  }
  template <class T>
  [[gnu::always_inline]] void store(Field<T>& field, std::type_identity_t<Ref<T>> value) {
    barrier_.write(&field.narrow_, codec_.encode_nullable(value.object()));
  }
  // Like memmove, for the elements of reference arrays.
  template <class T>
  [[gnu::always_inline]] void copy(Field<T>* to, const Field<T>* from, std::size_t count) {
    hooks::copy(barrier_, reinterpret_cast<Narrow*>(to), reinterpret_cast<const Narrow*>(from),
                count);
  }

 private:
  static constexpr bool is_default = std::is_same_v<Barrier, DefaultBarrier>;

  // Eden outgrows the caches, so allocation would otherwise wait for each line that it enters.
  static constexpr std::size_t allocation_prefetch_bytes = 4 * KB;

  // Brings a Ref up to date however its scope ends: an allocation that fails has collected too.
  template <class T>
  struct Holding {
    [[gnu::always_inline]] ~Holding() { ref = root.get(); }
    const Root<T> root;
    Ref<T>& ref;
  };

  static Collector& suited(Collector& collector) {
    if (!barrier_suits<Barrier>(collector))
      throw BadInput("the write barrier does not suit the collector");
    return collector;
  }

  void flush_barrier() final { barrier_.flush(); }
  void resume_barrier() final { hooks::resume(barrier_); }

  template <class T>
  Ref<void> make_reference(Header header, Ref<T> referent) {
    struct Body {
      Field<T> referent;
      Narrow link;
    };
    return construct<Body>(header, referent);
  }

  [[gnu::always_inline]] Object* create(std::byte* room, Header header) {
    Object* object = Object::create(room, header);
    hooks::created(barrier_, object);
    return object;
  }

  [[gnu::noinline]] Object* create_slowly(Header header) {
    Object* object = create(allocate_slowly(header.size_bytes()), header);
    if constexpr (is_default) barrier_.created_slowly(object);
    return object;
  }

  // Room in the TLAB, or null.
  [[gnu::always_inline]] std::byte* bump(std::size_t bytes) {
    if (bytes > tlab_.free()) [[unlikely]]
      return nullptr;
    epoch_.advance();
    std::byte* room = tlab_.take(bytes);
    if (room == nullptr) __builtin_unreachable();
    __builtin_prefetch(room + allocation_prefetch_bytes, 1);
    return room;
  }

  [[gnu::always_inline]] Object* make_zeroed(Header header) {
    const std::size_t bytes = header.size_bytes();
    std::byte* room = bump(bytes);
    if (room == nullptr) [[unlikely]]
      return make_zeroed_slowly(header);
    zero_bytes(room + sizeof(Object), bytes - sizeof(Object), tlab_.free());
    return create(room, header);
  }

  [[gnu::noinline]] Object* make_zeroed_slowly(Header header) {
    Object* object = create_slowly(header);
    std::memset(object->body(), 0, header.size_bytes() - sizeof(Object));
    return object;
  }

  template <class T>
  static constexpr std::size_t size_of = sizeof(Object) + round_up(sizeof(T), word_bytes);

  // The first references of an object in a TLAB need no barrier: see Allocator.
  template <class T, class... Args>
  [[gnu::always_inline]] Ref<T> construct(Header header, Args... args) {
    if (tlab_.free() < size_of<T>) [[unlikely]]
      return construct_slowly<T>(header, args...);
    std::byte* room = tlab_.top;
    initialise<T>(room + sizeof(Object), args...);
    return {create(bump(size_of<T>), header), stamp()};
  }

  template <class T, class... Args>
  [[gnu::noinline]] Ref<T> construct_slowly(Header header, Args... args) {
    return construct_from_roots<T>(header, protect(args)...);
  }

  template <class T, class... Protected>
  Ref<T> construct_from_roots(Header header, const Protected&... args) {
    Object* object = create_slowly(header);
    initialise<T>(object->body(), args...);
    barrier_.written(object->slots());  // it may lie in old
    return {object, stamp()};
  }

  template <class... T>
  [[gnu::noinline]] Ref<void> make_from_roots(Type<void> type, const Root<T>&... references) {
    Object* object = make_zeroed(type.header());
    Narrow* slot = object->first_slot();
    (barrier_.write(slot++, codec_.encode_nullable(references.get().object())), ...);
    return {object, stamp()};
  }

  template <class T, class... Args>
  [[gnu::always_inline]] void initialise(std::byte* body, const Args&... args) const {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    ::new (body) T{as_member(args)...};
#pragma GCC diagnostic pop
  }

  template <class T>
  Root<T> protect(Ref<T> argument) {
    return Root<T>{*this, argument};
  }
  template <class Scalar>
  static Scalar protect(Scalar argument) {
    return argument;
  }

  // Initialises a Field<T> or a Field<void>.
  template <class T>
  struct FieldValue {
    Narrow narrow;
    template <class U>
    requires std::is_convertible_v<T*, U*>
    operator Field<U>() const { return Field<U>{narrow}; }
  };
  struct NullValue {
    template <class U>
    requires is_field<U> || std::is_pointer_v<U>
    operator U() const { return U(); }
  };

  template <class T>
  FieldValue<T> as_member(Ref<T> argument) const {
    return {codec_.encode_nullable(argument.object())};
  }
  template <class T>
  FieldValue<T> as_member(const Root<T>& argument) const {
    return as_member(argument.get());
  }
  static NullValue as_member(std::nullptr_t) { return {}; }
  template <class Scalar>
  requires std::is_scalar_v<Scalar>
  static Scalar as_member(Scalar argument) { return argument; }

  mutable Barrier barrier_;  // which may log a load
};

// The parts of an instance whose type is described at run time.
inline Field<void>& field(Ref<void> instance, std::size_t index) {
  check(index < instance.object()->slots().size(), "a field index is out of bounds");
  check(!instance.object()->header().is_weak() && !instance.object()->header().is_soft(),
        "a weak or soft reference is read through its referent");
  return reinterpret_cast<Field<void>*>(instance.object()->first_slot())[index];
}
// Aligned to 4 bytes, and rounded up to the object's end.
inline std::span<std::byte> data(Ref<void> instance) {
  Object* object = instance.object();
  return {object->body() + object->slots().size_bytes(), object->end()};
}
template <class T>
T read_data(Ref<void> instance, std::size_t offset = 0) {
  check(offset + sizeof(T) <= data(instance).size(), "a read passes the end of an object");
  T value;
  std::memcpy(&value, data(instance).data() + offset, sizeof(T));
  return value;
}
template <class T>
void write_data(Ref<void> instance, T value, std::size_t offset = 0) {
  check(offset + sizeof(T) <= data(instance).size(), "a write passes the end of an object");
  std::memcpy(data(instance).data() + offset, &value, sizeof(T));
}

// For a switch over an object's type, and for its description in the TypeTable.
inline TypeId type_id(Ref<void> object) { return object.object()->header().type(); }
template <class T>
TypeId type_id(Type<T> type) {
  return type.header().type();
}

}  // namespace gclab
