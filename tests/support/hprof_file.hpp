// Writes small HPROF files entry by entry, with the numbers of the published format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gclab {

class HprofFile {
 public:
  using Id = std::uint64_t;
  enum Basic : std::uint8_t {
    object = 2,
    boolean = 4,
    char16 = 5,
    int8 = 8,
    int32 = 10,
    int64 = 11
  };

  explicit HprofFile(std::size_t id_bytes = 8) : id_bytes_(id_bytes) {}

  static std::string number(std::uint64_t value, std::size_t bytes) {
    std::string text;
    while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
    return text;
  }
  static std::string record(std::uint8_t tag, const std::string& body) {
    return number(tag, 1) + number(0, 4) + number(body.size(), 4) + body;
  }
  std::string ids(const std::vector<Id>& values) const {
    std::string text;
    for (const Id value : values) text += number(value, id_bytes_);
    return text;
  }

  void add_class(Id id, const std::string& name, Id super, const std::vector<Basic>& fields,
                 const std::vector<Id>& statics = {}) {
    names_ += record(1, ids({id}) + name) +
              record(2, number(1, 4) + ids({id}) + number(0, 4) + ids({id}));
    start(0x20, id) += ids({super, 0, 0, 0, 0, 0}) + number(0, 4) + number(0, 2);
    entries += number(statics.size(), 2);
    for (const Id value : statics) entries += ids({0}) + number(object, 1) + ids({value});
    entries += number(fields.size(), 2);
    for (const Basic type : fields) entries += ids({0}) + number(type, 1);
  }
  void add_instance(Id id, Id class_id, const std::string& fields) {
    start(0x21, id) += ids({class_id}) + number(fields.size(), 4) + fields;
  }
  void add_array(Id id, const std::vector<Id>& elements) {
    start(0x22, id) += number(elements.size(), 4) + ids({0}) + ids(elements);
  }
  void add_numbers(Id id, Basic type, std::size_t length, std::size_t bytes) {
    start(0x23, id) += number(length, 4) + number(type, 1) + std::string(bytes, 'x');
  }
  void add_root(Id id) { entries += number(0xFF, 1) + ids({id}); }

  std::string header() const {
    return std::string("JAVA PROFILE 1.0.2") + '\0' + number(id_bytes_, 4) + number(0, 8) + names_;
  }
  std::string bytes() const { return header() + record(0x1C, entries) + record(0x2C, ""); }

  std::string entries;

 private:
  std::string& start(std::uint8_t tag, Id id) {
    return entries += number(tag, 1) + ids({id}) + number(0, 4);
  }

  std::size_t id_bytes_;
  std::string names_;
};

}  // namespace gclab
