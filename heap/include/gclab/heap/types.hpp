// Object types. Collectors never consult them; the verifier, histograms and heap dumps do.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include <gclab/heap/object.hpp>
#include <gclab/heap/ref.hpp>
#include <gclab/heap/reflection.hpp>

namespace gclab {

// An instance's layout: its references, then `data_bytes` of plain data.
struct TypeDescription {
  std::string name;
  std::vector<std::string> references;  // their names; at most 254
  std::size_t data_bytes = 0;

  std::size_t body_bytes() const { return references.size() * sizeof(Narrow) + data_bytes; }
  bool operator==(const TypeDescription&) const = default;
};

// What a mutator needs to make instances in the heap that defined the type. T is a C++ struct, or
// void for a type described at run time.
template <class T>
class Type {
 public:
  Header header() const { return header_; }
  bool describes(Ref<void> object) const {
    return object && object.object()->header().type() == header_.type();
  }

 private:
  friend class TypeTable;
  explicit Type(Header header) : header_(header) {}

  Header header_;
};

// One heap's types. Any thread may use it. Defining the same type again returns the same Type.
class TypeTable {
 public:
  TypeTable();

  // Throws BadInput for a type that a header cannot describe, or past max_types.
  Type<void> define(const TypeDescription& description) { return Type<void>{intern(description)}; }

  // References that `reference_names` leaves out are numbered. Also throws BadInput if padding
  // comes before or between T's Fields.
  template <class T>
  Type<T> define(std::string name, std::vector<std::string> reference_names = {}) {
    constexpr std::size_t slots = reflection::leading_fields<T>();
    require_packed(name, reflection::field_offsets<T>(std::make_index_sequence<slots>{}));
    reference_names.resize(slots);
    const std::size_t data_bytes = sizeof(T) - slots * sizeof(Narrow);
    return Type<T>{intern({std::move(name), std::move(reference_names), data_bytes})};
  }

  std::size_t size() const;
  // Of a built-in type, only the name means anything. The result stays valid.
  const TypeDescription& operator[](TypeId id) const;

  // In a forked child: whether no thread was using it, and what to do with it otherwise.
  bool is_idle() const { return std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }
  void abandon();

 private:
  static void require_packed(const std::string& name, const std::vector<std::size_t>& offsets);
  Header intern(TypeDescription description);

  mutable std::mutex mutex_;
  std::deque<TypeDescription> types_;
  std::unordered_multimap<std::string, TypeId> by_name_;
};

}  // namespace gclab
