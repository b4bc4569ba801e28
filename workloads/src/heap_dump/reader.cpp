// Parses HPROF, and tells a GraphBuilder of each object and root.
#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/workloads/heap_dump.hpp>
#include <gclab/workloads/hprof.hpp>

#include "heap_dump/graph_builder.hpp"
#include "heap_dump/input.hpp"

namespace gclab {
namespace heap_dump {
namespace {

using namespace hprof;

constexpr std::size_t max_name_bytes = 256;     // the rest is dropped
constexpr std::size_t max_superclasses = 1024;  // past which they are taken for a cycle
constexpr std::size_t map_entry_bytes = 128;    // charged for a name or a class, beside its parts

struct FieldDeclaration {
  Id name;
  Basic type;
};

// Of an instance's record, which has the fields of its own class first and then the inherited ones.
struct InstanceFormat {
  std::uint32_t layout = 0;
  std::size_t bytes = 0;
  std::vector<std::size_t> reference_offsets;
};

struct ClassDump {
  Id super = 0;
  std::size_t declared_bytes = 0;
  std::vector<FieldDeclaration> fields;
  std::vector<Id> references;  // of the class itself: its superclass, loader and statics
  std::size_t static_data_bytes = 0;
  bool has_statics = false;
  std::optional<InstanceFormat> format;  // made for the first instance
};

// An instance that came before its class, or one of its superclasses.
struct EarlyInstance {
  Id id;
  Id class_id;
  std::string fields;
};

class Reader {
 public:
  Reader(const std::string& path, std::size_t memory_bytes) : in_(path), graph_(memory_bytes) {
    std::error_code has_no_size;
    const std::uintmax_t file_bytes = std::filesystem::file_size(path, has_no_size);
    // An object is charged at least its size in the file, so reading on would only put this off.
    if (!has_no_size && file_bytes > memory_bytes) graph_.charge(file_bytes);
  }

  HeapGraph read() && {
    read_header();
    while (!in_.is_at_end()) read_record();
    if (progress_ == Progress::before_heap) throw BadInput("it ends before any heap is dumped");
    if (progress_ == Progress::in_heap) throw BadInput("it is cut short, after a heap segment");
    for (const EarlyInstance& early : early_) add_early_instance(early);
    add_class_objects();
    return std::move(graph_).finish();
  }

 private:
  enum class Progress : std::uint8_t { before_heap, in_heap, after_heap };

  [[noreturn]] void damaged(std::string_view cause) const {
    throw BadInput(fmt::format("it is damaged near byte {}: {}", in_.offset(), cause));
  }

  U1 u1() { return static_cast<U1>(in_.number(1)); }
  std::size_t u2() { return in_.number(2); }
  std::size_t u4() { return in_.number(4); }
  Id id() { return in_.number(id_bytes_); }

  void require_in_record(std::uint64_t bytes) const {
    if (in_.offset() + bytes > record_end_) damaged("an entry runs past the end of its record");
  }

  std::size_t size_of(Basic type) const {
    if (type == Basic::object) return id_bytes_;
    if (type < Basic::boolean || type > Basic::int64) {
      damaged(fmt::format("no type has the code {}", static_cast<int>(type)));
    }
    return std::size_t{1} << static_cast<unsigned>(type) % 4;  // the codes are in that order
  }

  void read_header() {
    for (const char expected : std::string_view("JAVA PROFILE 1.0.")) {
      if (in_.is_at_end() || u1() != static_cast<U1>(expected))
        throw BadInput("it is not in the HPROF format");
    }
    const U1 version = u1();
    if ((version != '1' && version != '2') || u1() != 0) {
      throw BadInput("its HPROF version is not 1.0.1 or 1.0.2; convert Android's with hprof-conv");
    }
    id_bytes_ = u4();
    if (id_bytes_ != 4 && id_bytes_ != 8) damaged("an address has neither 4 nor 8 bytes");
    in_.skip(8);  // the date
  }

  void read_record() {
    const Record tag{u1()};
    in_.skip(4);  // the time
    const std::size_t length = u4();
    record_end_ = in_.offset() + length;
    if (tag == Record::name) {
      read_name();
    } else if (tag == Record::load_class) {
      read_class_name();
    } else if (tag == Record::whole_heap || tag == Record::segment) {
      if (progress_ == Progress::after_heap) throw BadInput("it holds more than one heap");
      while (in_.offset() < record_end_) read_entry();
      progress_ = tag == Record::segment ? Progress::in_heap : Progress::after_heap;
    } else if (tag == Record::end) {
      if (progress_ == Progress::in_heap) progress_ = Progress::after_heap;
    } else if (tag < Record::name || tag > Record::last_of_profiler) {
      damaged(fmt::format("no record has the tag {:#04x}", static_cast<int>(tag)));
    }
    require_in_record(0);
    in_.skip(record_end_ - in_.offset());
  }

  void read_name() {
    std::string& name = names_[id()];
    require_in_record(0);
    in_.read(std::min<std::uint64_t>(record_end_ - in_.offset(), max_name_bytes), name);
    // Names are shown in histograms, so they must not steer a terminal.
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
    graph_.charge(map_entry_bytes + name.size());
  }

  void read_class_name() {
    in_.skip(4);  // its serial number
    const Id class_id = id();
    in_.skip(4);  // a stack trace
    class_names_[class_id] = id();
    graph_.charge(map_entry_bytes);
  }

  std::string name(Id name_id) const {
    const auto found = names_.find(name_id);
    return found == names_.end() ? "" : found->second;
  }

  std::string class_name(Id class_id) const {
    const auto found = class_names_.find(class_id);
    std::string text = found == class_names_.end() ? "" : name(found->second);
    std::ranges::replace(text, '/', '.');
    return text.empty() ? fmt::format("class@{:#x}", class_id) : text;
  }

  void read_entry() {
    switch (const Entry tag{u1()}; tag) {
      case Entry::class_root:
      case Entry::monitor_root:
      case Entry::other_root:
        return read_root(0);
      case Entry::native_root:
      case Entry::block_root:
        return read_root(4);
      case Entry::local_root:
      case Entry::frame_root:
      case Entry::thread_root:
        return read_root(8);
      case Entry::global_root:
        return read_root(id_bytes_);
      case Entry::class_layout:
        return read_class(object_id());
      case Entry::instance:
        return read_instance(object_id());
      case Entry::object_array:
        return read_object_array(object_id());
      case Entry::primitive_array:
        return read_primitive_array(object_id());
      default:
        damaged(fmt::format("no entry of a heap has the tag {:#04x}", static_cast<int>(tag)));
    }
  }

  void read_root(std::size_t detail_bytes) {
    graph_.add_root(id());
    in_.skip(detail_bytes);
  }

  Id object_id() {
    const Id object = id();
    in_.skip(4);  // a stack trace
    return object;
  }

  void read_class(Id class_id) {
    ClassDump dump;
    dump.super = id();
    dump.references = {dump.super, id(), id(), id()};  // its loader, signers and protection domain
    in_.skip(2 * id_bytes_);                           // reserved
    dump.declared_bytes = u4();
    for (std::size_t constants = u2(); constants > 0; --constants) read_static(dump, 2);
    for (std::size_t statics = u2(); statics > 0; --statics) read_static(dump, id_bytes_);
    for (std::size_t fields = u2(); fields > 0; --fields) {
      dump.fields.push_back({id(), Basic{u1()}});
      size_of(dump.fields.back().type);
    }
    graph_.charge(2 * map_entry_bytes + sizeof(FieldDeclaration) * dump.fields.size() +
                  sizeof(Id) * dump.references.size());
    if (!classes_.try_emplace(class_id, std::move(dump)).second) damaged("a class comes twice");
    class_order_.push_back(class_id);
  }

  void read_static(ClassDump& dump, std::size_t name_bytes) {
    in_.skip(name_bytes);
    const Basic type{u1()};
    const std::uint64_t value = in_.number(size_of(type));
    if (type == Basic::object) {
      dump.references.push_back(value);
    } else {
      dump.static_data_bytes += size_of(type);
    }
    dump.has_statics = true;
  }

  void read_instance(Id object) {
    const Id class_id = id();
    const std::size_t bytes = u4();
    require_in_record(bytes);
    const InstanceFormat* format = format_of(class_id);
    if (format == nullptr) {
      graph_.charge(map_entry_bytes + bytes);
      return in_.read(bytes, early_.emplace_back(EarlyInstance{object, class_id, {}}).fields);
    }
    require_size(object, *format, bytes);
    in_.read(bytes, fields_);
    add_instance(object, *format, fields_);
  }

  static void require_size(Id object, const InstanceFormat& format, std::size_t bytes) {
    if (bytes == format.bytes) return;
    throw BadInput(
        fmt::format("it is damaged: the object at {:#x} has {} bytes of fields, and its class {}",
                    object, bytes, format.bytes));
  }

  void add_instance(Id object, const InstanceFormat& format, std::string_view fields) {
    graph_.add_instance(object, format.layout);
    for (const std::size_t offset : format.reference_offsets) {
      graph_.add_edge(big_endian(fields.substr(offset, id_bytes_)));
    }
  }

  void add_early_instance(const EarlyInstance& early) {
    const InstanceFormat* format = format_of(early.class_id);
    if (format == nullptr) {
      throw BadInput(fmt::format("it is damaged: the object at {:#x} has no class", early.id));
    }
    require_size(early.id, *format, early.fields.size());
    add_instance(early.id, *format, early.fields);
  }

  // The class and its superclasses, or none until all of them have been read.
  std::vector<const ClassDump*> lineage(Id class_id) const {
    std::vector<const ClassDump*> classes;
    for (; class_id != 0; class_id = classes.back()->super) {
      const auto found = classes_.find(class_id);
      if (found == classes_.end()) return {};
      if (classes.size() > max_superclasses) damaged("a class has no end of superclasses");
      classes.push_back(&found->second);
    }
    return classes;
  }

  // Null until the class and its superclasses have been read.
  const InstanceFormat* format_of(Id class_id) {
    const auto found = classes_.find(class_id);
    if (found == classes_.end()) return nullptr;
    std::optional<InstanceFormat>& format = found->second.format;
    if (!format) {
      const std::vector<const ClassDump*> classes = lineage(class_id);
      if (classes.empty()) return nullptr;
      format = flatten(class_name(class_id), classes);
    }
    return &*format;
  }

  InstanceFormat flatten(std::string type_name, const std::vector<const ClassDump*>& classes) {
    InstanceFormat format;
    TypeDescription type{std::move(type_name), {}};
    for (const ClassDump* each : classes) {
      for (const FieldDeclaration& field : each->fields) {
        if (field.type == Basic::object) {
          format.reference_offsets.push_back(format.bytes);
          type.references.push_back(name(field.name));
        } else {
          type.data_bytes += size_of(field.type);
        }
        format.bytes += size_of(field.type);
      }
    }
    // gclab's own dumps may have left some out, but declare the true size.
    const std::size_t listed_bytes = word_bytes + type.body_bytes();
    if (type.data_bytes == max_data_bytes && classes[0]->declared_bytes > listed_bytes) {
      type.data_bytes += classes[0]->declared_bytes - listed_bytes;
    }
    format.layout = graph_.add_layout(std::move(type));
    return format;
  }

  void read_object_array(Id array) {
    const std::size_t length = u4();
    in_.skip(id_bytes_);  // its class
    require_in_record(length * id_bytes_);
    graph_.add_reference_array(array, length);
    for (std::size_t i = 0; i < length; ++i) graph_.add_edge(id());
  }

  void read_primitive_array(Id array) {
    const std::size_t length = u4();
    const Basic type{u1()};
    if (type == Basic::object) damaged("an array of numbers holds references");
    require_in_record(length * size_of(type));
    graph_.add_data_array(array, length, size_of(type));
    in_.skip(length * size_of(type));
  }

  // What java.lang.Class declares. A dump does not give these fields' values for a class.
  std::size_t class_object_bytes() const {
    std::size_t bytes = 0;
    const auto is_class_class = [this](Id each) { return class_name(each) == "java.lang.Class"; };
    const auto found = std::ranges::find_if(class_order_, is_class_class);
    if (found == class_order_.end()) return 0;
    for (const FieldDeclaration& field : classes_.at(*found).fields) {
      bytes += field.type == Basic::object ? sizeof(Narrow) : size_of(field.type);
    }
    return bytes;
  }

  // A JVM's class is an object, which holds the statics. Each is a root, since its instances keep
  // it alive through no field. gclab's types, which have neither kind of field, are not objects.
  void add_class_objects() {
    const std::size_t own_bytes = class_object_bytes();
    std::map<std::pair<std::size_t, std::size_t>, std::uint32_t> layouts;  // by their two sizes
    for (const Id class_id : class_order_) {
      const ClassDump& dump = classes_.at(class_id);
      if (own_bytes == 0 && !dump.has_statics) continue;
      const std::size_t data_bytes = own_bytes + dump.static_data_bytes;
      const auto [layout, is_new] = layouts.try_emplace({dump.references.size(), data_bytes});
      if (is_new) {
        layout->second = graph_.add_layout(
            {"java.lang.Class", std::vector<std::string>(dump.references.size()), data_bytes});
      }
      graph_.add_instance(class_id, layout->second);
      for (const Id reference : dump.references) graph_.add_edge(reference);
      graph_.add_root(class_id);
    }
  }

  Input in_;
  GraphBuilder graph_;
  std::size_t id_bytes_ = 0;
  std::uint64_t record_end_ = 0;
  Progress progress_ = Progress::before_heap;
  std::unordered_map<Id, std::string> names_;
  std::unordered_map<Id, Id> class_names_;
  std::unordered_map<Id, ClassDump> classes_;
  std::vector<Id> class_order_;
  std::vector<EarlyInstance> early_;
  std::string fields_;  // of the instance in hand
};

}  // namespace
}  // namespace heap_dump

HeapGraph read_heap_dump(const std::string& path, std::size_t memory_bytes) {
  try {
    return heap_dump::Reader(path, memory_bytes).read();
  } catch (const BadInput& cause) {
    throw BadInput(fmt::format("cannot read the heap dump {}: {}", path, cause.what()));
  }
}

}  // namespace gclab
