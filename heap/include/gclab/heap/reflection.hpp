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

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"

namespace gclab::reflection {

inline constexpr std::size_t max_members = 1 << 16;  // counting each element of an array

// A class with constructors, such as std::optional, might hide a Field. Each initialiser has a
// second conversion for one, by which it gives itself away: the initialisation is ambiguous, or may
// throw.
template <class U>
concept Opaque = std::is_class_v<U> && !std::is_aggregate_v<U> && !is_field<U>;

// Initialises a Field, and notes where it lies.
struct AnyField {
  std::vector<const void*>* places;
  template <class U>
  operator Field<U>() && noexcept {
    return Field<U>{[this](const void* place) { places->push_back(place); }};
  }
  template <Opaque U>
  operator U() &&;
};

// Initialises a number or a pointer.
struct AnyScalar {
  template <class U>
  requires std::is_scalar_v<U>
  operator U() && noexcept;
  template <Opaque U>
  operator U() &&;
};

// Likewise, a union gives itself away.
struct AnyButUnion {
  template <class U>
  requires std::is_scalar_v<U> || is_field<U>
  operator U() && noexcept;
  template <class U>
  requires std::is_union_v<U>
  operator U() &&;
};

struct AnyMember {
  template <class U>
  operator U() const;
};

template <std::size_t, class T>
using Each = T;

// Whether T's first members are that many Fields, and then that many scalars.
template <class T, class Fields, class Scalars>
inline constexpr bool begins_with = false;
template <class T, std::size_t... F, std::size_t... S>
inline constexpr bool begins_with<T, std::index_sequence<F...>, std::index_sequence<S...>> =
    requires {
  T{Each<F, AnyField>{}..., Each<S, AnyScalar>{}...};
};

// Whether T has any member but those. A class may accept only one of the two initialisers.
template <class T, std::size_t... F, std::size_t... S>
constexpr bool has_more(std::index_sequence<F...> /*fields*/,
                        std::index_sequence<S...> /*scalars*/) {
  constexpr bool takes_braces = requires {
    T{Each<F, AnyField>{}..., Each<S, AnyScalar>{}..., {}};
  };
  constexpr bool takes_any = requires {
    T{Each<F, AnyField>{}..., Each<S, AnyScalar>{}..., AnyMember{}};
  };
  return takes_braces || takes_any || !noexcept(T{Each<F, AnyField>{}..., Each<S, AnyScalar>{}...});
}

// A union that holds a Field cannot be moved, and then neither can T.
template <class T, std::size_t... M>
constexpr bool may_have_field_in_union(std::index_sequence<M...> /*members*/) {
  if constexpr (std::is_move_constructible_v<T>) {
    return false;
  } else {
    return std::is_union_v<T> || !requires {
      {
        T { Each<M, AnyButUnion>{}... }
      }
      noexcept;
    };
  }
}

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

template <class T>
inline constexpr std::size_t field_count = largest([]<class Fields>(Fields) {
  return begins_with<T, Fields, std::index_sequence<>>;
});

enum class Shape { traceable, not_plain, too_many_members, stray_member };

template <class T>
constexpr Shape shape_of() {
  if constexpr (!std::is_aggregate_v<T> || !std::is_trivially_destructible_v<T> ||
                alignof(T) > word_bytes || !requires { T{}; }) {
    return Shape::not_plain;
  } else {
    using Fields = std::make_index_sequence<field_count<T>>;
    constexpr std::size_t scalars =
        largest([]<class Scalars>(Scalars) { return begins_with<T, Fields, Scalars>; });
    if (scalars > max_members) return Shape::too_many_members;
    using Scalars = std::make_index_sequence<scalars>;
    using Members = std::make_index_sequence<field_count<T> + scalars>;
    return has_more<T>(Fields{}, Scalars{}) || may_have_field_in_union<T>(Members{})
               ? Shape::stray_member
               : Shape::traceable;
  }
}

// Refuses to compile for a struct that has a Field anywhere but at its start.
template <class T>
constexpr std::size_t leading_fields() {
  constexpr Shape shape = shape_of<T>();
  static_assert(shape != Shape::not_plain,
                "a heap object is a plain struct that may be moved and dropped without notice");
  static_assert(shape != Shape::too_many_members,
                "a struct has at most 65,536 members and elements; describe it at run time");
  static_assert(shape != Shape::stray_member,
                "a heap object holds its Fields first, none in a union, and then only numbers and "
                "raw pointers");
  return field_count<T>;
}

// The offsets of T's leading Fields.
template <class T, std::size_t... F>
std::vector<std::size_t> field_offsets(std::index_sequence<F...> /*fields*/) {
  std::vector<const void*> places;
  const std::unique_ptr<T> probe{new T{Each<F, AnyField>{&places}...}};
  std::vector<std::size_t> offsets(places.size());
  std::ranges::transform(places, offsets.begin(), [&probe](const void* place) {
    return reinterpret_cast<std::size_t>(place) - reinterpret_cast<std::size_t>(probe.get());
  });
  return offsets;
}

}  // namespace gclab::reflection

#pragma GCC diagnostic pop
