// Reads a dump back with a parser that knows only the published format.
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/mutator.hpp>

#include "run/inspect/inspector.hpp"

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;

class ParsedDump {
 public:
  struct Dumped {
    std::string type;
    std::string body;
  };

  explicit ParsedDump(std::string bytes) : bytes_(std::move(bytes)) {
    EXPECT_EQ(take(19), std::string("JAVA PROFILE 1.0.2\0", 19));
    EXPECT_EQ(number(4), 8);
    take(8);
    std::uint64_t tag = 0;
    while (at_ < bytes_.size()) {
      tag = number(1);
      take(4);
      const std::size_t length = number(4);
      read_record(tag, at_ + length);
    }
    EXPECT_EQ(tag, 0x2C);
  }

  static std::uint64_t big_endian(const std::string& bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

  std::map<std::uint64_t, Dumped> objects;
  std::map<std::string, std::vector<std::string>> fields;
  std::vector<std::uint64_t> roots;

 private:
  std::string take(std::size_t count) {
    return bytes_.substr(std::exchange(at_, at_ + count), count);
  }
  std::uint64_t number(std::size_t size) { return big_endian(take(size)); }

  void read_record(std::uint64_t tag, std::size_t end) {
    if (tag == 1) {
      const std::uint64_t id = number(8);
      names_[id] = take(end - at_);
    } else if (tag == 2) {
      const std::uint64_t id = big_endian(take(16).substr(4, 8));
      classes_[id] = names_.at(number(8));
    } else if (tag == 0x1C) {
      while (at_ < end) read_entry();
    } else {
      at_ = end;
    }
    EXPECT_EQ(at_, end);
  }

  void read_entry() {
    const std::uint64_t tag = number(1);
    const std::uint64_t id = number(8);
    if (tag == 0x01 || tag == 0xFF) roots.push_back(id);
    if (tag == 0x01) take(8);
    if (tag < 0x20 || tag > 0x23) return;
    take(4);
    if (tag == 0x20) {
      take(6 * 8 + 4 + 2 + 2);
      for (std::uint64_t count = number(2); count > 0; --count, take(1)) {
        fields[classes_.at(id)].push_back(names_.at(number(8)));
      }
    } else if (tag == 0x21) {
      objects[id] = {classes_.at(number(8)), take(number(4))};
    } else {
      const std::size_t length = number(4);
      const std::string type = tag == 0x22 ? classes_.at(number(8)) : number(1) == 8 ? "[B" : "[J";
      objects[id] = {type, take(length * (type == "[B" ? 1 : 8))};
    }
  }

  std::string bytes_;
  std::size_t at_ = 0;
  std::map<std::uint64_t, std::string> names_;
  std::map<std::uint64_t, std::string> classes_;
};

struct DumpedLink {
  Field<DumpedLink> next;
  std::int32_t value;
};

TEST(HeapDump, HoldsWhatTheHistogramCountsWithItsFieldsAndRoots) {
  const auto heap = make_heap("-Xms32m -Xmx32m -XX:+UseSerialGC");
  Mutator<> mutator(*heap);
  const Type<DumpedLink> link = heap->types().define<DumpedLink>("Link", {"next"});
  Root<DumpedLink> list{mutator};
  for (std::int32_t i = 1; i <= 50'000; ++i) list = mutator.make(link, list.get(), i);
  const Global<Refs<>> table{mutator, mutator.make_refs(300'001)};  // longer than a segment
  const Ref<Longs> longs = mutator.make_array<std::int64_t>(2);
  longs->at(1) = 0x0102030405060708;
  mutator.store(table.get(mutator)->at(300'000), longs);
  mutator.make_bytes(3 * MB + 1);
  mutator.make_weak(list.get());

  Histogram histogram;
  std::ostringstream out;
  mutator.inspect([&](const HeapView& view) {
    histogram = histogram_of(view);
    write_hprof(out, view);
  });

  EXPECT_EQ(histogram_text(histogram, 3),
            " num     #instances         #bytes  class name\n"
            "----------------------------------------------\n"
            "   1:             1        3145744  byte[]\n"
            "   2:             1        1200016  Object[]\n"
            "   3:         50000         800000  Link\n"
            "      and 2 more types\n"
            "Total         50004        5145800\n");

  ParsedDump dump(out.str());
  std::map<std::string, int> counts;
  for (const auto& [id, object] : dump.objects) ++counts[object.type];
  EXPECT_THAT(counts, UnorderedElementsAre(Pair("[B", 1), Pair("[Ljava/lang/Object;", 1),
                                           Pair("Link", 50'000), Pair("[J", 1),
                                           Pair("java/lang/ref/WeakReference", 1)));
  EXPECT_THAT(dump.fields["Link"], ElementsAre("next", "data0"));

  const auto part = [&dump](std::uint64_t id, std::size_t offset, std::size_t size) {
    return ParsedDump::big_endian(dump.objects.at(id).body.substr(offset, size));
  };
  ASSERT_EQ(dump.roots.size(), 2);
  EXPECT_EQ(part(dump.roots[0], 8, 4), 50'000);
  EXPECT_EQ(part(part(dump.roots[0], 0, 8), 8, 4), 49'999);
  EXPECT_EQ(part(part(dump.roots[1], 300'000 * 8, 8), 8, 8), 0x0102030405060708);
}

}  // namespace
}  // namespace gclab
