// Writes a heap as HPROF, in segments.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

#include <fmt/format.h>

#include <gclab/workloads/hprof.hpp>

#include "run/inspect/inspector.hpp"
#include "system/process.hpp"

namespace gclab {
namespace hprof {
namespace {

constexpr U4 empty_trace = 1;  // the serial number of the only stack trace

// An object's id is its address. Those of classes and names lie above all addresses.
constexpr Id first_class_id = Id{1} << 48;
constexpr Id first_name_id = Id{1} << 49;

// Readers expect these classes: VisualVM finds no path to a root without every kind of reference.
// They are numbered after the heap's own types.
enum Extra : std::size_t {
  object_class = 1 << 16,
  class_class,
  loader_class,
  string_class,
  reference_class,
  final_reference_class,
  phantom_reference_class
};

constexpr Id class_id(std::size_t type) { return first_class_id + type * word_bytes; }

std::size_t data_fields(const TypeDescription& type) {
  return divide_up(std::min(type.data_bytes, max_data_bytes), sizeof(U4));
}

template <class... Numbers>
void put(std::string& bytes, Numbers... numbers) {
  const auto put_one = [&bytes](Id value, std::size_t size) {
    for (std::size_t i = size; i-- > 0;) bytes += static_cast<char>(value >> (8 * i));
  };
  (put_one(static_cast<Id>(numbers), sizeof(Numbers)), ...);
}

struct Member {
  std::string name;
  Basic type;
};

struct Class {
  std::size_t type;
  std::string name;
  Id super = class_id(object_class);
  std::vector<Member> fields = {};
  std::size_t instance_bytes = 2 * word_bytes;  // in the heap; this is a weak reference's
};

Class class_of(TypeId id, const TypeDescription& type) {
  Class result{id, type.name};
  for (const std::string& name : type.references) result.fields.push_back({name, Basic::object});
  for (std::size_t i = 0; i < data_fields(type); ++i) {
    result.fields.push_back({fmt::format("data{}", i), Basic::int32});
  }
  result.instance_bytes = word_bytes + round_up(type.body_bytes(), word_bytes);
  return result;
}

std::vector<Class> classes_of(const TypeTable& types) {
  const Id reference = class_id(reference_class);
  std::vector<Class> classes{
      // VisualVM takes what Object has beyond an id as the size of a reference. Given no size, it
      // looks for a JVM's system properties, and fails.
      {object_class, "java/lang/Object", 0, {}, sizeof(Id) + sizeof(Narrow)},
      {class_class, "java/lang/Class"},
      {loader_class, "java/lang/ClassLoader"},
      {string_class, "java/lang/String"},
      {reference_class,
       "java/lang/ref/Reference",
       class_id(object_class),
       {{"referent", Basic::object}}},
      {builtin::weak_reference, "java/lang/ref/WeakReference", reference},
      {builtin::soft_reference, "java/lang/ref/SoftReference", reference},
      {final_reference_class, "java/lang/ref/FinalReference", reference},
      {phantom_reference_class, "java/lang/ref/PhantomReference", reference},
      {builtin::bytes, "[B"},
      {builtin::longs, "[J"},
      {builtin::references, "[Ljava/lang/Object;"},
  };
  for (std::size_t id = builtin::count; id < types.size(); ++id) {
    classes.push_back(class_of(static_cast<TypeId>(id), types[static_cast<TypeId>(id)]));
  }
  return classes;
}

class Writer {
 public:
  Writer(std::ostream& out, const HeapView& heap) : out_(out), heap_(heap), codec_(heap.codec()) {}

  void write() {
    write_header();
    const std::vector<Class> classes = classes_of(heap_.types());
    for (const Class& each : classes) declare(each);
    for (const Class& each : classes) add_class(each);
    heap_.for_each_root([this](Object*& root, const MutatorThread* owner) {
      if (owner != nullptr) {
        put(entry(), Entry::other_root, id_of(root));
      } else {
        put(entry(), Entry::global_root, id_of(root), id_of(&root));
      }
    });
    heap_.for_each_object([this](Object* object) { add_object(object); });
    end_segment();
    write_record(Record::end, {});
  }

 private:
  static constexpr std::size_t segment_bytes = 1 * MB;

  static Id id_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }
  Id id_of(Narrow reference) const { return id_of(codec_.decode_nullable(reference)); }

  void write_bytes(std::string_view bytes) {
    Interruption::check();  // a large dump takes long, and must not leave half a file
    out_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  }

  void start_record(Record tag, std::size_t length) {
    if (length > std::numeric_limits<U4>::max()) {
      throw std::runtime_error(
          fmt::format("cannot dump the heap: an array needs {} and HPROF allows one 4 GB",
                      format_size(length)));
    }
    std::string start;
    put(start, tag, U4{0}, static_cast<U4>(length));
    write_bytes(start);
  }

  void write_record(Record tag, std::string_view body) {
    start_record(tag, body.size());
    write_bytes(body);
  }

  void write_header() {
    using namespace std::chrono;
    const auto now = duration_cast<milliseconds>(system_clock::now().time_since_epoch());
    std::string bytes = std::string("JAVA PROFILE 1.0.2") + '\0';
    put(bytes, U4{sizeof(Id)}, static_cast<Id>(now.count()));
    write_bytes(bytes);
    bytes.clear();
    put(bytes, empty_trace, U4{0}, U4{0});
    write_record(Record::stack_trace, bytes);
  }

  Id name_id(const std::string& name) {
    const auto [known, is_new] = names_.try_emplace(name, first_name_id + names_.size());
    if (is_new) {
      std::string body;
      put(body, known->second);
      write_record(Record::name, body + name);
    }
    return known->second;
  }

  // Readers want every name before the first segment.
  void declare(const Class& declared) {
    for (const Member& field : declared.fields) name_id(field.name);
    std::string body;
    put(body, static_cast<U4>(declared.type), class_id(declared.type), empty_trace,
        name_id(declared.name));
    write_record(Record::load_class, body);
  }

  void end_segment() {
    if (!segment_.empty()) write_record(Record::segment, segment_);
    segment_.clear();
  }

  // The segment to which the next entry goes.
  std::string& entry() {
    if (segment_.size() >= segment_bytes) end_segment();
    return segment_;
  }

  void add_class(const Class& added) {
    put(entry(), Entry::class_layout, class_id(added.type), empty_trace, added.super);
    segment_.append(5 * sizeof(Id), '\0');  // no loader, signers or protection domain; two reserved
    put(segment_, static_cast<U4>(added.instance_bytes), U2{0}, U2{0},  // no constants or statics
        static_cast<U2>(added.fields.size()));
    for (const Member& field : added.fields) put(segment_, name_id(field.name), field.type);
    put(segment_, Entry::class_root, class_id(added.type));
  }

  void add_object(Object* object) {
    switch (object->header().type()) {
      case builtin::bytes:
        return add_array<U1>(object, Entry::primitive_array, Basic::int8, std::identity{});
      case builtin::longs:
        return add_array<Id>(object, Entry::primitive_array, Basic::int64, std::identity{});
      case builtin::references:
        return add_array<Narrow>(object, Entry::object_array, class_id(builtin::references),
                                 [this](Narrow reference) { return id_of(reference); });
      default:
        return add_instance(object);
    }
  }

  void add_instance(Object* object) {
    const TypeId type = object->header().type();
    const std::span<Narrow> slots = object->slots();
    const std::size_t ints = data_fields(heap_.types()[type]);
    put(entry(), Entry::instance, id_of(object), empty_trace, class_id(type),
        static_cast<U4>(slots.size() * sizeof(Id) + ints * sizeof(U4)));
    for (const Narrow reference : slots) put(segment_, id_of(reference));
    add_elements<U4>(object->body() + slots.size_bytes(), ints, std::identity{});
  }

  // A long array gets a segment of its own, which is written in pieces.
  template <class Element, class ElementType, class Convert>
  void add_array(Object* array, Entry tag, ElementType element_type, Convert convert) {
    const std::size_t length = array->header().length();
    const std::size_t dumped_bytes = length * sizeof(convert(Element{}));
    const bool is_long = dumped_bytes > segment_bytes;
    if (is_long) end_segment();
    put(entry(), tag, id_of(array), empty_trace, static_cast<U4>(length), element_type);
    if (!is_long) return add_elements<Element>(array->body(), length, convert);
    start_record(Record::segment, segment_.size() + dumped_bytes);
    constexpr std::size_t piece = segment_bytes / sizeof(Id);
    for (std::size_t done = 0; done < length; done += piece) {
      add_elements<Element>(array->body() + done * sizeof(Element), std::min(piece, length - done),
                            convert);
      write_bytes(segment_);
      segment_.clear();
    }
  }

  template <class Element, class Convert>
  void add_elements(const std::byte* first, std::size_t count, Convert convert) {
    if constexpr (sizeof(Element) == 1) {
      segment_.append(reinterpret_cast<const char*>(first), count);
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        Element element;
        std::memcpy(&element, first + i * sizeof element, sizeof element);
        put(segment_, convert(element));
      }
    }
  }

  std::ostream& out_;
  const HeapView& heap_;
  Codec codec_;
  std::unordered_map<std::string, Id> names_;
  std::string segment_;  // whole entries, not yet written
};

}  // namespace
}  // namespace hprof

void write_hprof(std::ostream& out, const HeapView& heap) { hprof::Writer(out, heap).write(); }

}  // namespace gclab
