// Every built-in collector passes the suite, and the suite notices collectors that are wrong.
#include <gclab/conformance/conformance.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <iostream>

#include <gmock/gmock.h>

#include <gclab/collectors/generational_collector.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Key;

std::vector<std::string> collector_names() {
  std::vector<std::string> names;
  const CollectorRegistry registry = builtin_collectors();
  for (const CollectorEntry& entry : registry.collectors()) names.push_back(entry.name);
  return names;
}

class Conformance : public ::testing::TestWithParam<std::string> {};

// --gtest_random_seed=N runs other programs.
TEST_P(Conformance, Holds) {
  const conformance::Settings settings{
      .seed = 1000 * static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)),
      .programs = sanitized_build ? 25U : 100U};
  const conformance::Report report = conformance::check(builtin_collectors(), GetParam(), settings);
  std::cout << describe(report);
  ASSERT_TRUE(report.passed());
  const conformance::Coverage& reached = report.coverage;
  EXPECT_GT(reached.objects_compared, 100'000);
  EXPECT_GT(reached.heaps_filled, 0);
  if (GetParam() == "epsilon") return;
  EXPECT_GT(reached.full_collections, 50);
  EXPECT_GT(reached.allocation_failures, 10);
  EXPECT_GT(reached.cleared_references, 10);
  if (GetParam() == "immix") {
    EXPECT_THAT(reached.pauses_by_name, Contains(Key("Pause Full (Compacting)")));
    return;
  }
  EXPECT_GT(reached.young_collections, 50);
  if (GetParam() == "tempo") return;  // whose reserve follows measured times
  EXPECT_GT(reached.promotion_failures, 0);
}

INSTANTIATE_TEST_SUITE_P(Builtin, Conformance, ::testing::ValuesIn(collector_names()),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(ImmixConformance, HoldsWhileItEvacuates) {
  for (const std::string sizes : {"", "-XX:ImmixBlockSize=4k -XX:ImmixLineSize=32",
                                  "-XX:ImmixBlockSize=256k -XX:ImmixLineSize=4k"}) {
    const conformance::Report report = conformance::check(
        builtin_collectors(), "immix",
        {.programs = sanitized_build ? 8U : 25U, .flags = "-XX:ImmixDefragPercent=0 " + sizes});
    ASSERT_TRUE(report.passed()) << describe(report);
    EXPECT_GT(report.coverage.pauses_by_name.at("Pause Full (Evacuating)"), 10);
  }
}

TEST(ConformanceSettings, AreCheckedLikeAnyInput) {
  EXPECT_THROW(conformance::check(builtin_collectors(), "shenandoah"), BadInput);
  EXPECT_THROW(conformance::check(builtin_collectors(), "serial", {.flags = "-Xmxx"}), BadInput);
}

using Softness = Generations::SoftReferences;
using Collect = std::function<void(Generations&, Collection&, Softness)>;

// Does nothing but full collections, in whatever way the test plants.
class PlantedCollector : public GenerationalCollector {
 public:
  PlantedCollector(const Options& options, Collect collect)
      : GenerationalCollector(options, Family::serial, generations_options(options, Family::serial),
                              0),
        collect_(std::move(collect)) {}

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    collect(stop, {});
    std::byte* room = nursery().allocate(bytes);
    return room ? room : generations_.allocate_in_old(bytes, Expansion::allowed);
  }
  void collect(Stop& stop, const Request& request) override {
    stop.collect(PauseKind::full, request.cause, request.reason, [&](Collection& collection) {
      collect_(generations_, collection,
               request.scope == Request::Scope::maximal ? Softness::clear : Softness::keep);
    });
  }

 private:
  Collect collect_;
};

// The directed programs alone must find a fault, so that finding it takes no luck.
conformance::Settings planted_settings(unsigned random_programs = 0) {
  return {.programs = random_programs, .flags = "-Xms8m -Xmx8m -Xmn1m", .shrink_trials = 0};
}

std::string failure_of(const Collect& collect,
                       const conformance::Settings& settings = planted_settings()) {
  CollectorRegistry registry;
  registry.add({"planted", "", [collect](const Options& options) {
                  return std::make_unique<PlantedCollector>(options, collect);
                }});
  return conformance::check(registry, "planted", settings).failure;
}

void compact(Generations& heap, Collection& collection, Softness soft) {
  heap.compact(collection, soft);
}

TEST(PlantedCollector, PassesWithoutAFault) {
  EXPECT_EQ(failure_of(compact, planted_settings(20)), "");
}

TEST(PlantedCollector, MissedRootIsFoundAndShrunkToAFewSteps) {
  const Collect misses_a_root = [](Generations& heap, Collection& collection, Softness soft) {
    if (!collection.roots.empty()) collection.roots = collection.roots.subspan(1);
    heap.compact(collection, soft);
  };
  for (const unsigned random_programs : {0U, 1U}) {
    conformance::Settings settings = planted_settings(random_programs);
    settings.seed = 1;
    ASSERT_THAT(failure_of(misses_a_root, settings), HasSubstr("mutators=1"))
        << "with several, shrinking would depend on the schedule";
    settings.shrink_trials = 1000;
    const std::string failure = failure_of(misses_a_root, settings);
    EXPECT_THAT(failure, HasSubstr(random_programs == 0 ? "directed program" : "seed"));
    EXPECT_THAT(failure, HasSubstr("outside the used part of every space"));
    EXPECT_THAT(failure, ContainsRegex("in [1-3] steps"));
  }
}

TEST(PlantedCollector, OneThatCannotServeAFailedAllocationIsFound) {
  struct Helpless final : PlantedCollector {
    using PlantedCollector::PlantedCollector;
    std::byte* collect_and_allocate(Stop& /*stop*/, std::size_t /*bytes*/) override {
      return nullptr;
    }
  };
  CollectorRegistry registry;
  registry.add({"helpless", "", [](const Options& options) {
                  return std::make_unique<Helpless>(options, compact);
                }});
  EXPECT_THAT(conformance::check(registry, "helpless", planted_settings()).failure,
              HasSubstr("out of memory with at most"));
}

// These leave a well-formed heap, so only the shadow can tell.

TEST(PlantedCollector, WrongForwardingAddressIsFound) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        heap.compact(collection, soft);
        if (!collection.roots.empty()) collection.roots.back() = collection.roots.front();
      });
  EXPECT_THAT(failure, ContainsRegex("leads to another object|has the header|payload has changed"));
}

// Collections come in the middle of steps, and of other mutators' steps. A step that followed a
// root to the empty array would be out of bounds, which ends a checked build.
TEST(PlantedCollector, WrongRootIsFoundBeforeItIsFollowed) {
  const Collect empties_roots = [](Generations& heap, Collection& collection, Softness soft) {
    heap.compact(collection, soft);
    if (collection.roots.empty()) return;
    Object* empty = Object::create(heap.eden().allocate(word_bytes), Bytes::header(0));
    std::ranges::fill(collection.roots, heap.codec().encode(empty));
  };
  conformance::Settings settings = planted_settings(20);
  settings.flags += " --collect-every=97";
  for (settings.seed = 1; settings.seed <= 40; ++settings.seed) {
    EXPECT_THAT(failure_of(empties_roots, settings),
                ContainsRegex("leads to another object|has the header|is lost"));
  }
}

TEST(PlantedCollector, FailedPromotionIsVerifiedIfNoFullCollectionFollows) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        heap.compact(collection, soft);
        collection.pause.kind = PauseKind::young;
        collection.pause.promotion_failed = true;
        if (!collection.roots.empty()) collection.roots.front() = 0;
      });
  EXPECT_THAT(failure, HasSubstr("no full collection followed"));
}

TEST(PlantedCollector, ChangedPayloadIsFound) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        heap.compact(collection, soft);
        heap.old().for_each_object([](Object* object) {
          if (object->header().type() == builtin::longs && object->header().length() != 0) {
            object->end()[-1] ^= std::byte{1};
          }
        });
      });
  EXPECT_THAT(failure, HasSubstr("payload has changed"));
}

TEST(PlantedCollector, KeptGarbageIsFound) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        heap.compact(collection, soft);
        if (std::byte* room = heap.eden().allocate(word_bytes))
          Object::create(room, Bytes::header(0));
      });
  const std::size_t figures = failure.find("left ");
  ASSERT_NE(figures, std::string::npos) << failure;
  std::size_t used = 0;
  std::size_t live = 0;
  std::sscanf(&failure[figures], "left %zu bytes in use, and %zu live", &used, &live);
  EXPECT_EQ(used, live + word_bytes) << failure;
}

TEST(PlantedCollector, WrongTreatmentOfSoftReferencesIsFound) {
  const auto always = [](Softness treatment) {
    return [treatment](Generations& heap, Collection& collection, Softness /*asked*/) {
      heap.compact(collection, treatment);
    };
  };
  EXPECT_THAT(failure_of(always(Softness::keep)), HasSubstr("only softly reachable"));
  EXPECT_THAT(failure_of(always(Softness::clear)), HasSubstr("cleared in a roomy heap"));
}

TEST(PlantedCollector, WeakReferenceThatIsNeverClearedIsFound) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        std::vector<Narrow> roots(collection.roots.begin(), collection.roots.end());
        for (const Narrow root : collection.roots) {
          Object* object = heap.codec().decode(root);
          if (object->header().is_weak()) roots.push_back(*object->first_slot());
        }
        Collection with_referents{roots, collection.pause, collection.clock};
        heap.compact(with_referents, soft);
        std::copy_n(roots.begin(), collection.roots.size(), collection.roots.begin());
      });
  EXPECT_THAT(failure, HasSubstr("only weakly reachable"));
}

TEST(PlantedCollector, EagerlyClearedWeakReferenceIsFound) {
  const std::string failure =
      failure_of([](Generations& heap, Collection& collection, Softness soft) {
        heap.compact(collection, soft);
        heap.old().for_each_object([](Object* object) {
          if (object->header().is_weak()) *object->first_slot() = 0;
        });
      });
  EXPECT_THAT(failure, HasSubstr("is still reachable"));
}

}  // namespace
}  // namespace gclab
