// Reading heap dumps, and rebuilding their graphs.
#include <gclab/workloads/heap_dump.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap_view.hpp>
#include <gclab/workloads/random.hpp>

#include "heap_dump/replica.hpp"
#include "support/hprof_file.hpp"
#include "support/memory_file.hpp"

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum HprofFile::Basic;

HeapGraph graph_in(const std::string& bytes, std::size_t memory_bytes = 1 * GB) {
  return read_heap_dump(MemoryFile(bytes).path(), memory_bytes);
}

std::string refusal_of(const std::string& bytes, std::size_t memory_bytes = 1 * GB) {
  try {
    graph_in(bytes, memory_bytes);
  } catch (const BadInput& refusal) {
    return refusal.what();
  }
  return "none";
}

std::vector<std::size_t> sizes_in(const HeapGraph& graph) {
  std::vector<std::size_t> sizes;
  for (const HeapGraph::Node& node : graph.nodes) sizes.push_back(graph.bytes_of(node));
  return sizes;
}

// An array leads to an instance of a subclass, and that to numbers and back. Out of order.
HprofFile small_dump(std::size_t id_bytes = 8) {
  HprofFile file(id_bytes);
  file.add_class(2, "shop/Order", 1, {int64, object});
  file.add_instance(200, 2, std::string(8, 'x') + file.ids({400, 300}) + 'x');  // before a class
  file.add_class(1, "shop/Base", 0, {object, boolean});
  file.add_numbers(400, char16, 9, 18);
  file.add_array(300, {0, 200, 100, 0, 0});
  file.add_numbers(100, int64, 5, 40);
  file.add_array(250, {12345});  // dead, with a stale reference
  file.add_root(300);
  file.add_root(300);
  return file;
}

// Arrays of all sizes with random edges, in a file whose order is not that of their addresses.
HeapGraph random_graph(std::size_t count, std::size_t largest_bytes) {
  Random random{1};
  HprofFile file;
  for (std::size_t id = count; id > 0; --id) {
    const std::size_t bytes = random.below(id % 2000 == 0 ? largest_bytes : 200);
    file.add_numbers(2 * id + 1, int8, bytes, bytes);
    file.add_array(2 * id, {2 * id + 1, 2 * (id % count + 1), 2 + random.below(2 * count)});
  }
  file.add_root(count);
  return graph_in(file.bytes());
}

std::unique_ptr<Heap> heap_for(const HeapGraph& graph, const Arguments& arguments,
                               const std::string& flags) {
  const FlagDefaults defaults{
      .flags = {heap_dump_flag},
      .heap_bytes = heap_dump_workload(graph).default_heap_bytes(arguments)};
  return builtin_collectors().make_heap(parse_flags({flags}, defaults).options);
}

std::uint64_t checksum_of(const HeapGraph& graph, const std::string& flags = "--verify",
                          const Arguments& arguments = {{"young", 1}, {"full", 1}}) {
  return run_heap_dump(graph, arguments, *heap_for(graph, arguments, flags));
}

TEST(HeapDumpReader, KeepsTheSizesEdgesAndOrderOfWhatIsAlive) {
  for (const std::size_t id_bytes : {4U, 8U}) {
    const HeapGraph graph = graph_in(small_dump(id_bytes).bytes());
    EXPECT_THAT(sizes_in(graph), ElementsAre(48, 32, 32, 32));
    ASSERT_EQ(graph.types.size(), 1);
    EXPECT_EQ(graph.types[0].name, "shop.Order");
    EXPECT_EQ(graph.types[0].data_bytes, 9);
    constexpr HeapGraph::Index null = HeapGraph::null;
    EXPECT_THAT(graph.edges, ElementsAre(3, 2, null, 1, 0, null, null));
    EXPECT_THAT(graph.roots, ElementsAre(2));
  }
}

TEST(HeapDumpReader, TakesEveryKindOfRootAndTheStaticsOfClasses) {
  HprofFile file;
  const std::vector<std::pair<std::size_t, std::size_t>> tags_and_details{
      {1, 8}, {2, 8}, {3, 8}, {4, 4}, {5, 0}, {6, 4}, {7, 0}, {8, 8}};
  for (const auto& [tag, detail_bytes] : tags_and_details) {
    file.add_array(tag, {});
    file.entries += HprofFile::number(tag, 1) + file.ids({tag}) + std::string(detail_bytes, 'x');
  }
  file.add_class(20, "Holder", 0, {}, {30});
  file.add_array(30, {});
  const HeapGraph graph = graph_in(file.header() + HprofFile::record(0x0C, file.entries));
  EXPECT_EQ(graph.nodes.size(), 10);
  EXPECT_THAT(graph.roots, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
}

TEST(HeapDumpReader, AnInstanceTooWideForATypeKeepsItsSizeAndEdges) {
  HprofFile file;
  std::vector fields(300, object);
  fields.push_back(int64);
  file.add_class(1, "Wide", 0, fields);
  std::vector<HprofFile::Id> references(300);
  references.back() = 20;
  file.add_instance(10, 1, file.ids(references) + std::string(8, 'x'));
  file.add_array(20, {});
  file.add_root(10);
  const HeapGraph graph = graph_in(file.bytes());
  EXPECT_THAT(sizes_in(graph), ElementsAre(8 + 300 * 4 + 8, 8));
  EXPECT_NO_THROW(checksum_of(graph));
}

TEST(HeapDumpReader, TheRarestOfTooManyClassesKeepTheirSizesAndEdges) {
  constexpr std::size_t classes = max_types + 100;
  HprofFile file;
  for (std::size_t id = 1; id <= classes; ++id) {
    file.add_class(id, "C" + std::to_string(id), 0, {object, int64});
    file.add_instance(classes + id, id, file.ids({classes + id + 1, 0}));
  }
  file.add_instance(2 * classes + 1, classes, file.ids({0, 0}));
  file.add_root(classes + 1);
  const HeapGraph graph = graph_in(file.bytes());
  EXPECT_EQ(sizes_in(graph), std::vector<std::size_t>(classes + 1, 24));
  EXPECT_EQ(graph.types.at(0).name, "C" + std::to_string(classes));
  EXPECT_NO_THROW(checksum_of(graph));
}

TEST(HeapDumpReader, RefusesAFileThatIsCutAnywhere) {
  const std::string whole = small_dump().bytes();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)),
                testing::ContainsRegex("cut short|ends before any heap|not in the HPROF format"));
  }
}

TEST(HeapDumpReader, NamesEachKindOfDamage) {
  const auto after = [](auto damage) {
    HprofFile file = small_dump();
    damage(file);
    return refusal_of(file.bytes());
  };
  EXPECT_THAT(after([](auto& f) { f.entries += 'Z'; }), HasSubstr("the tag 0x5a"));
  EXPECT_THAT(after([](auto& f) { f.add_array(300, {}); }), HasSubstr("two objects"));
  EXPECT_THAT(after([](auto& f) { f.add_array(0, {}); }), HasSubstr("the address 0"));
  EXPECT_THAT(after([](auto& f) { f.add_instance(9, 7, ""); }), HasSubstr("has no class"));
  EXPECT_THAT(after([](auto& f) { f.add_instance(9, 1, "x"); }), HasSubstr("and its class 9"));
  EXPECT_THAT(after([](auto& f) { f.add_numbers(9, int32, 4, 3); }), HasSubstr("past the end"));
  EXPECT_THAT(after([](auto& f) { f.add_numbers(9, HprofFile::Basic{3}, 0, 0); }),
              HasSubstr("the code 3"));
  EXPECT_THAT(after([](auto& f) {
                f.add_class(9, "Lost", 0, {}, {777, 778});
              }),
              HasSubstr("lead to no object"));
  EXPECT_THAT(after([](auto& f) {
                f.add_class(9, "Loop", 9, {});
                f.add_instance(8, 9, "");
              }),
              HasSubstr("no end of superclasses"));
  const std::string whole = small_dump().bytes();
  EXPECT_THAT(refusal_of(whole + std::string(9, '\0')), HasSubstr("no record has the tag"));
  EXPECT_THAT(refusal_of(whole + HprofFile::record(0x1C, "")), HasSubstr("more than one heap"));
  EXPECT_THAT(refusal_of(HprofFile().bytes()), HasSubstr("no root"));
}

TEST(HeapDumpReader, RefusesWhatIsTooLargeBeforeReadingIt) {
  const auto start_of_array = [](std::size_t bytes) {
    HprofFile file;
    file.add_numbers(1, int8, bytes, 0);
    const std::string start = file.header() + HprofFile::record(0x1C, "");
    return start.substr(0, start.size() - 4) + HprofFile::number(4 * GB - 1, 4) + file.entries;
  };
  EXPECT_THAT(refusal_of(start_of_array(2 * MB), 4 * MB), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(start_of_array(2 * MB), 1 * MB), HasSubstr("too large"));
  EXPECT_THAT(refusal_of(std::string(2 * KB, 'x'), 1 * KB), HasSubstr("too large"));
}

TEST(HeapDumpRun, TheChecksumIsOfTheGraphAndNotOfItsAddresses) {
  const auto checksum = [](HprofFile::Id leaf, std::size_t bytes, HprofFile::Id last_edge) {
    HprofFile file;
    file.add_array(5, {leaf, last_edge});
    file.add_numbers(leaf, int8, bytes, bytes);
    file.add_root(5);
    return checksum_of(graph_in(file.bytes()));
  };
  EXPECT_EQ(checksum(1, 8, 1), checksum(9, 8, 9));
  EXPECT_NE(checksum(1, 8, 1), checksum(1, 9, 1));
  EXPECT_NE(checksum(1, 8, 1), checksum(1, 8, 5));
  EXPECT_NE(checksum(1, 8, 1), checksum(1, 8, 0));
}

TEST(HeapDumpRun, EveryCollectorAgreesInTheDefaultHeap) {
  const HeapGraph graph = random_graph(20'000, 100 * KB);
  const std::uint64_t expected = checksum_of(graph, "-Xmx64m", {{"young", 0}, {"full", 0}});
  const CollectorRegistry registry = builtin_collectors();
  for (const CollectorEntry& collector : registry.collectors()) {
    EXPECT_EQ(checksum_of(graph, "--collector=" + collector.name), expected) << collector.name;
  }
}

TEST(HeapDumpRun, KeepsTheOrderOfAddressesEvenThroughASmallEden) {
  const HeapGraph graph = random_graph(20'000, 2 * MB);
  const Arguments arguments{{"young", 1}, {"full", 1}};
  for (const std::string collector : {"--collector=serial ", "--collector=parallel "}) {
    for (const std::string sizes : {"", "-Xms48m -Xmx48m -Xmn2m"}) {
      std::vector<std::size_t> found;
      HeapDumpHost host;
      host.at_end = [&](MutatorThread& mutator) {
        mutator.inspect([&](const HeapView& view) {
          view.for_each_object([&](Object* each) { found.push_back(each->header().size_bytes()); });
        });
      };
      run_heap_dump(graph, arguments, *heap_for(graph, arguments, collector + sizes), host);
      EXPECT_TRUE(found == sizes_in(graph)) << collector << sizes;
    }
  }
}

TEST(HeapDumpRun, EachMeasuredScavengeFindsTheWholeGraphInEden) {
  const HeapGraph graph = random_graph(40'000, 1 * KB);
  const Arguments arguments{{"young", 3}, {"full", 0}};
  const auto heap = heap_for(graph, arguments, "--collector=parallel");
  std::size_t scavenges = 0;
  HeapDumpHost host;
  host.measure = [&](const auto& collect) {
    EXPECT_GE(heap->occupancy().front().used, graph.bytes());
    EXPECT_EQ(heap->occupancy().back().used, 0);
    collect();
    EXPECT_EQ(total_used(heap->occupancy()), graph.bytes());
    ++scavenges;
  };
  run_heap_dump(graph, arguments, *heap, host);
  EXPECT_EQ(scavenges, 3);
}

TEST(HeapDumpRun, AChangedReferenceOrDatumIsDamage) {
  const HeapGraph graph = graph_in(small_dump().bytes());
  for (const std::size_t offset : {0U, 8U}) {  // of the instance's first reference, and its data
    const auto heap = make_heap("-Xmx8m");
    Mutator<> mutator{*heap};
    heap_dump::Replica replica{graph, mutator};
    replica.build();
    EXPECT_NO_THROW(replica.checksum());
    mutator.inspect([offset](const HeapView& view) {
      view.for_each_object([offset](Object* each) {
        if (each->header().type() == builtin::count)
          std::fill_n(each->body() + offset, 4, std::byte{});
      });
    });
    EXPECT_THROW(replica.checksum(), HeapDamaged);
  }
}

}  // namespace
}  // namespace gclab
