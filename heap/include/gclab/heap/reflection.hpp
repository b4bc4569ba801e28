// Finds the Fields of a struct, by seeing which initialisers it accepts. Braces may be left out, so
// nested structs and arrays take one initialiser for each of their own members.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include <gclab/heap/ref.hpp>

namespace gclab::reflection {

inline constexpr std::size_t max_members = 1 << 16;  // counting each element of an array

// Initialises a Field, and notes where it lies.
struct AnyField {
  std::vector<const void*>* places;
  template <class U>
  operator Field<U>() const {
    return Field<U>{[this](const void* place) { places->push_back(place); }};
  }
};

// Initialises a number or a pointer. No class may take it through a constructor of its own.
struct AnyScalar {
  template <class U>
  requires std::is_scalar_v<U>
  operator U() const;
  template <class U>
  requires(!std::is_scalar_v<U> && !std::is_aggregate_v<U>) operator U() const = delete;
};

struct AnyMember {
  template <class U>
  operator U() const;
};

template <std::size_t, class T>
using Each = T;

// Whether T's first members are that many Fields, then that many scalars, then the `Next`.
template <class T, class Fields, class Scalars, class... Next>
inline constexpr bool begins_with = false;
template <class T, std::size_t... F, std::size_t... S, class... Next>
requires requires { T{Each<F, AnyField>{}..., Each<S, AnyScalar>{}..., Next{}...}; }
inline constexpr bool
    begins_with<T, std::index_sequence<F...>, std::index_sequence<S...>, Next...> = true;

// The most for which `holds`, by doubling and then halving. It holds for `low`.
template <std::size_t low = 0, std::size_t step = 1, bool is_doubling = true, class Holds>
constexpr std::size_t largest(Holds holds) {
  if constexpr (step == 0 || low > max_members) {
    return low;
  } else if constexpr (holds(std::make_index_sequence<low + step>{})) {
    return largest < low + step, is_doubling ? 2 * step : step / 2, is_doubling > (holds);
  } else {
    return largest<low, step / 2, false>(holds);
  }
}

// Refuses to compile for a struct that has a Field anywhere but at its start.
template <class T>
constexpr std::size_t leading_fields() {
  static_assert(
      std::is_aggregate_v<T> && std::is_trivially_destructible_v<T> && alignof(T) <= word_bytes &&
          requires { T{}; },
      "a heap object is a plain struct that may be moved and dropped without notice");
  static_assert(std::is_move_constructible_v<T>,
                "a Field cannot stand in a union: a collector could not tell when to follow it");
  constexpr std::size_t fields =
      largest([]<class Fields>(Fields) { return begins_with<T, Fields, std::index_sequence<>>; });
  using Fields = std::make_index_sequence<fields>;
  constexpr std::size_t scalars =
      largest([]<class Scalars>(Scalars) { return begins_with<T, Fields, Scalars>; });
  static_assert(scalars <= max_members,
                "a struct has at most 65,536 members and elements; describe it at run time");
  static_assert(!begins_with<T, Fields, std::make_index_sequence<scalars>, AnyMember>,
                "a heap object holds its Fields first, and then only numbers and raw pointers");
  return fields;
}

// The offsets of T's leading Fields.
template <class T, std::size_t... F>
std::vector<std::size_t> field_offsets(std::index_sequence<F...> /*fields*/) {
  std::vector<const void*> places;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
  const std::unique_ptr<T> probe{new T{Each<F, AnyField>{&places}...}};
#pragma GCC diagnostic pop
  std::vector<std::size_t> offsets(places.size());
  std::ranges::transform(places, offsets.begin(), [&probe](const void* place) {
    return reinterpret_cast<std::size_t>(place) - reinterpret_cast<std::size_t>(probe.get());
  });
  return offsets;
}

}  // namespace gclab::reflection
