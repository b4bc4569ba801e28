// The ways in which CMS could lose an object or keep one for ever. Cycles are held and stepped, and
// the verifier checks every pause.
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/work/task.hpp>

#include "support/rig.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* cms_on_request =
    "-XX:+UseConcMarkSweepGC -Xms16m -Xmx16m -Xmn4m -XX:SurvivorRatio=8 -XX:MaxTenuringThreshold=0 "
    "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly "
    "-XX:ParallelGCThreads=2 -XX:PretenureSizeThreshold=64k ";

class CmsCycle : public testing::Test {
 protected:
  explicit CmsCycle(const std::string& flags = "") : rig_(cms_on_request + flags) {
    rig_.heap.hold_cycles();
  }

  std::string phase() const { return std::string(rig_.heap.collector().cycle_phase().name); }
  void begin_cycle() { mutator_.collect({Request::Scope::cycle, "Test"}); }
  void advance_to(const std::string& wanted) {
    if (phase().empty()) begin_cycle();
    while (phase() != wanted) ASSERT_TRUE(mutator_.step_cycle()) << "it never came to " << wanted;
  }
  void run_cycle() {
    begin_cycle();
    mutator_.settle();
  }
  void compact() { mutator_.collect(); }
  std::size_t old_used() const { return find_space(rig_.heap.occupancy(), "old")->used; }
  double gauge(const std::string& name) const {
    return std::ranges::find(rig_.pauses.back().gauges, name, &Gauge::name)->value;
  }
  Ref<TestNode> make_node(std::int64_t value) {
    return mutator_.make(rig_.node, nullptr, nullptr, value);
  }

  Rig rig_;
  Mutator<> mutator_{rig_.heap};
};

// The marker has finished with `holder_`, and has not seen a node that only a weak reference leads
// to. That node survives the cycle only if the collector notices where the test puts it.
class CmsHiddenNode : public CmsCycle, public testing::WithParamInterface<const char*> {
 protected:
  CmsHiddenNode() {
    {
      const Root<TestNode> hidden{mutator_, make_node(7)};
      weak_ = mutator_.make_weak(hidden.get());
      compact();
    }
    advance_to(GetParam());
  }

  Ref<TestNode> hidden() const { return mutator_.load(weak_->referent); }
  bool survives() {
    mutator_.settle();
    EXPECT_EQ(rig_.pauses.back().name, "CMS Final Remark");
    return hidden() && hidden()->value == 7;
  }

  const Root<Refs<>> holder_{mutator_, mutator_.make_refs(4)};
  Root<Weak<TestNode>> weak_{mutator_};
};

INSTANTIATE_TEST_SUITE_P(At, CmsHiddenNode,
                         testing::Values("Concurrent Preclean", "CMS Final Remark"),
                         [](const auto& test) { return test.index == 0 ? "Preclean" : "Remark"; });

TEST_P(CmsHiddenNode, DiesIfItIsPutNowhere) { EXPECT_FALSE(survives()); }

TEST_P(CmsHiddenNode, DiesIfItsSlotIsOverwrittenAgain) {
  mutator_.store(holder_->at(0), hidden());
  mutator_.store(holder_->at(0), nullptr);
  EXPECT_FALSE(survives()) << "the update is incremental, and no snapshot";
}

TEST_P(CmsHiddenNode, SurvivesAStoreFromOldToOld) {
  mutator_.store(holder_->at(0), hidden());
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesABulkCopy) {
  const Ref<Refs<>> young = mutator_.make_refs(2);
  mutator_.store(young->at(1), hidden());
  mutator_.copy(&holder_->at(2), &young->at(0), 2);
  mutator_.store(young->at(1), nullptr);
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesAYoungCollectionThatScansTheSameCard) {
  const Ref<TestNode> young = make_node(1);
  mutator_.store(holder_->at(0), young);
  mutator_.store(holder_->at(1), hidden());
  collect_young(mutator_);
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesASecondStoreIntoASlotThatWasPrecleaned) {
  mutator_.store(holder_->at(0), holder_.get());
  mutator_.inspect([](const HeapView& /*heap*/) {});  // which flushes the barrier
  advance_to("CMS Final Remark");
  mutator_.store(holder_->at(0), hidden());
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesInARoot) {
  const Root<TestNode> root{mutator_, hidden()};
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesInAnyChunkOfEden) {
  for (int i = 0; i < 1000; ++i) mutator_.make_bytes(1000);
  mutator_.make(rig_.node, hidden(), nullptr, 0);
  for (int i = 0; i < 500; ++i) mutator_.make_bytes(1000);
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesInAPromotedObject) {
  const Root<TestNode> promoted{mutator_, mutator_.make(rig_.node, hidden(), nullptr, 0)};
  collect_young(mutator_);
  ASSERT_EQ(rig_.where(promoted.get()), "old");
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesAtTheEndOfALongPromotedArray) {
  const Root<Refs<>> promoted{mutator_, mutator_.make_refs(10'000)};
  ASSERT_EQ(rig_.where(promoted.get()), "eden");
  mutator_.store(promoted->at(9'999), hidden());
  collect_young(mutator_);
  EXPECT_TRUE(survives());
}

TEST_P(CmsHiddenNode, SurvivesInAnArrayThatIsAllocatedInOld) {
  const Root<Refs<>> direct{mutator_, mutator_.make_refs(100'000)};
  ASSERT_EQ(rig_.where(direct.get()), "old");
  mutator_.store(direct->at(50'000), hidden());
  EXPECT_TRUE(survives());
}

TEST_F(CmsCycle, PrecleaningHidesNothingFromAYoungCollection) {
  const Root<Refs<>> holder{mutator_, mutator_.make_refs(2)};
  compact();
  advance_to("Concurrent Preclean");
  const Ref<TestNode> young = make_node(5);
  mutator_.store(holder->at(0), young);
  mutator_.store(holder->at(1), holder.get());
  mutator_.inspect([](const HeapView& /*heap*/) {});
  advance_to("CMS Final Remark");
  collect_young(mutator_);
  EXPECT_EQ(rig_.pauses.back().promoted_bytes, test_node_bytes);
  EXPECT_EQ(mutator_.load(holder->at(0)).as<TestNode>()->value, 5);
}

TEST_F(CmsCycle, WhatEntersOldAheadOfTheSweepFloatsForOneCycle) {
  mutator_.make_bytes(4 * MB);
  advance_to("Concurrent Sweep");
  mutator_.step_cycle();
  {
    const Root<TestNode> list{mutator_, rig_.make_list(mutator_, 50'000)};
    collect_young(mutator_);
    mutator_.make_bytes(1 * MB - 8);
    ASSERT_EQ(phase(), "Concurrent Sweep");
    mutator_.settle();
    EXPECT_TRUE(is_list_of(mutator_, list.get(), 50'000));
  }
  EXPECT_EQ(old_used(), 50'000 * test_node_bytes + 1 * MB);
  run_cycle();
  EXPECT_EQ(old_used(), 0U) << "a mark was left over";
}

TEST_F(CmsCycle, AYoungCollectionMeetsNoSlotOfADeadObject) {
  const Ref<TestNode> young = make_node(0);
  const Root<TestNode> held{mutator_, young};
  const Ref<Refs<>> dead = mutator_.make_refs(200'000);
  for (std::size_t i = 0; i < 200'000; i += 7) mutator_.store(dead->at(i), held.get());
  std::byte* const place = dead.object()->address();
  const Narrow lookalike = rig_.heap.collector().codec().encode(held.get().object());
  run_cycle();

  const Root<Longs> data{mutator_, mutator_.make_array<std::int64_t>(100'000)};
  ASSERT_EQ(data.get().object()->address(), place);
  const std::int64_t pattern = std::int64_t{lookalike} << 32 | lookalike;
  for (std::size_t i = 0; i < 100'000; ++i) data->at(i) = pattern;
  collect_young(mutator_);
  EXPECT_EQ(std::count(&data->at(0), &data->at(0) + 100'000, pattern), 100'000);
}

TEST_F(CmsCycle, TheSweepJoinsNoBlockThatWasHandedOutBetweenItsSteps) {
  mutator_.make_bytes(11 * MB);
  const Root<Bytes> last{mutator_, mutator_.make_bytes(1 * MB - 64)};
  advance_to("Concurrent Sweep");
  for (int stripe = 0; stripe < 8; ++stripe) mutator_.step_cycle();
  const Root<Bytes> early{mutator_, mutator_.make_bytes(2 * MB - 8)};
  ASSERT_LT(early.get().object(), last.get().object());
  const Root<TestNode> list{mutator_, rig_.make_list(mutator_, 2)};
  collect_young(mutator_);
  ASSERT_EQ(phase(), "Concurrent Sweep");
  mutator_.settle();
  run_cycle();
  EXPECT_EQ(old_used(), 3 * MB - 56 + 2 * test_node_bytes);
  EXPECT_NEAR(gauge("largest free block"), 9 * MB, 64);
}

TEST_F(CmsCycle, PromotionFillsTheSmallestHolesFirst) {
  const Root<Refs<>> nodes{mutator_, mutator_.make_refs(15'000)};
  const auto renew_every = [&](std::size_t step) {
    for (std::size_t i = 0; i < 15'000; i += step) {
      const Ref<TestNode> node = make_node(static_cast<std::int64_t>(i));
      mutator_.store(nodes->at(i), node);
    }
  };
  renew_every(1);
  compact();
  const std::byte* const top = rig_.space("old").top();
  renew_every(3);
  run_cycle();
  collect_young(mutator_);
  EXPECT_EQ(rig_.pauses.back().promoted_bytes, 5'000 * test_node_bytes);
  EXPECT_LT(rig_.space("old").top() - top, 5'000 * test_node_bytes / 2);
}

TEST_F(CmsCycle, AFullCollectionDropsTheCycleInAnyPhase) {
  for (const std::string name : {"Concurrent Mark", "Concurrent Preclean", "CMS Final Remark",
                                 "Concurrent Sweep", "Concurrent Reset"}) {
    SCOPED_TRACE(name);
    Root<Refs<>> mesh{mutator_, rig_.make_mesh(mutator_, 10'000)};
    const Root<Weak<Refs<>>> weak{mutator_, mutator_.make_weak(mesh.get())};
    compact();
    advance_to(name);
    if (name == "Concurrent Mark") mutator_.step_cycle();
    const Root<TestNode> list{mutator_, rig_.make_list(mutator_, 1000)};
    collect_young(mutator_);
    mutator_.store(mesh->at(9'999), list.get());
    mesh = nullptr;
    ASSERT_EQ(phase(), name);
    mutator_.collect({Request::Scope::full, "Allocation Failure", "a test"});
    EXPECT_EQ(rig_.pauses.back().reason,
              name == "Concurrent Reset" ? "a test" : "concurrent mode failure: a test");
    EXPECT_EQ(phase(), "");
    run_cycle();
    EXPECT_EQ(old_used(), 1000 * test_node_bytes + 16);
    EXPECT_TRUE(is_list_of(mutator_, list.get(), 1000));
  }
}

// Whichever end the marker begins with, each link leaves a task behind, and its stack holds 16,384.
TEST_F(CmsCycle, FindsAllAgainAfterTheMarkStackOverflows) {
  Root<Refs<>> chain{mutator_};
  for (int i = 0; i < 60'000; ++i) {
    const Root<Refs<>> link{mutator_, mutator_.make_refs(5)};
    mutator_.store(link->at(2), chain.get());
    for (const std::size_t slot : {0U, 1U, 3U, 4U}) {
      const Ref<Bytes> leaf = mutator_.make_bytes(8);
      mutator_.store(link->at(slot), leaf);
    }
    chain = link.get();
  }
  compact();
  const std::size_t used = old_used();
  begin_cycle();
  const std::size_t table_bytes = rig_.heap.collector().side_table_bytes();
  advance_to("Concurrent Preclean");
  EXPECT_GT(rig_.heap.collector().side_table_bytes() - table_bytes, 16'384 * sizeof(Task))
      << "the stack did not fill";
  mutator_.settle();
  EXPECT_EQ(old_used(), used);
}

TEST(Cms, APauseDoesNotWaitForAPhaseThatWaitsForAPause) {
  Rig rig(cms_on_request + std::string("-XX:CMSMaxAbortablePrecleanTime=2000000000"));
  Mutator mutator(rig.heap);
  for (int i = 0; i < 50; ++i) mutator.make_bytes(50 * KB);
  mutator.collect({Request::Scope::cycle});
  while (rig.heap.collector().cycle_phase().name != "Concurrent Abortable Preclean") mutator.poll();
  mutator.collect();
  EXPECT_THAT(rig.pauses.back().reason, StartsWith("concurrent mode interrupted"));
}

// Blocks that have no header yet lie all over old while it is marked, precleaned and swept.
TEST(Cms, MutatorsAllocateInOldThroughoutCycles) {
  Rig rig(cms_on_request +
          std::string("-XX:PretenureSizeThreshold=16 -XX:-UseTLAB -XX:-VerifyBeforeGC"));
  const auto work = [&rig] {
    Mutator mutator(rig.heap);
    for (int round = 0; round < 10; ++round) {
      mutator.collect({Request::Scope::cycle});
      const Root<TestNode> list{mutator, rig.make_list(mutator, 2000)};
      mutator.settle();
      EXPECT_TRUE(is_list_of(mutator, list.get(), 2000));
    }
  };
  auto other = std::async(std::launch::async, work);
  work();
  other.get();
  EXPECT_GE(std::ranges::count(rig.pauses, "CMS Final Remark", &Pause::name), 10);
}

TEST(Cms, EachWaitGetsOneCycleWhileTooMuchIsAlive) {
  Rig rig(cms_on_request +
          std::string("-XX:CMSInitiatingOccupancyFraction=10 -XX:CMSWaitDuration=2000000000"));
  Mutator mutator(rig.heap);
  Root<Bytes> array{mutator, mutator.make_bytes(2 * MB)};
  mutator.settle();
  mutator.settle();
  EXPECT_EQ(rig.pauses.size(), 4U);
  array = nullptr;
  mutator.settle();
  EXPECT_EQ(rig.used(), 0U);
  EXPECT_EQ(rig.pauses[0].reason,
            "old holds 2.0 MB of 12.0 MB, or 16.7%, and a cycle begins above 10%");
}

// A dead old array holds a young one, which holds the large one.
TEST(Cms, AWaitGoesOnWhileScavengesBeforeTheRemarkFreeMore) {
  Rig rig(cms_on_request +
          std::string("-XX:CMSInitiatingOccupancyFraction=10 -XX:CMSWaitDuration=2000000000 "
                      "-XX:+CMSScavengeBeforeRemark -XX:MaxTenuringThreshold=6"));
  Mutator mutator(rig.heap);
  Root<Bytes> large{mutator, mutator.make_bytes(2 * MB)};
  {
    const Root<Refs<>> old{mutator, mutator.make_refs(20'000)};
    const Ref<TestNode> young = mutator.make(rig.node, large.get(), nullptr, 0);
    mutator.store(old->at(0), young);
    large = nullptr;
  }
  mutator.settle();
  EXPECT_EQ(rig.used(), 0U);
  large = mutator.make_bytes(2 * MB);
  mutator.settle();
  EXPECT_EQ(std::ranges::count(rig.pauses, "CMS Final Remark", &Pause::name), 6);
}

TEST(Cms, AFullCollectionThatOnlySweepsDoesNotWalkTheEdenThatItEmptied) {
  Rig rig(cms_on_request + std::string("-XX:-UseCMSCompactAtFullCollection"));
  Mutator mutator(rig.heap);
  mutator.make(rig.node, mutator.make_bytes(2 * MB), nullptr, 0);
  for (int i = 0; i < 1000; ++i) mutator.make_bytes(1000);
  mutator.collect();
  EXPECT_EQ(rig.used(), 0U);
}

TEST(Cms, OldGrowsAgainForAnObjectThatTheLastResortMadeRoomFor) {
  Rig rig(cms_on_request + std::string("-Xms6m -XX:-UseCMSCompactAtFullCollection"));
  Mutator mutator(rig.heap);
  Root<Bytes> below{mutator, mutator.make_bytes(5 * MB)};
  const Root<Bytes> middle{mutator, mutator.make_bytes(1 * MB)};
  below = nullptr;
  const Root<Bytes> large{mutator, mutator.make_bytes(10 * MB + 512 * KB)};
  EXPECT_THAT(rig.pauses.back().reason, HasSubstr("the last resort"));
  EXPECT_THROW(mutator.make_bytes(4 * MB), OutOfMemory);
}

TEST(Cms, AnIdleProgramGetsCyclesByTheClock) {
  for (const char* flags : {"-XX:CMSTriggerInterval=3", "-XX:CMSInitiatingOccupancyFraction=1"}) {
    Rig rig(cms_on_request + std::string("-XX:CMSWaitDuration=2 ") + flags);
    Mutator mutator(rig.heap);
    const Root<Bytes> array{mutator, mutator.make_bytes(1 * MB)};
    while (rig.heap.stops() < 6) mutator.poll();
    rig.heap.remove_listener(rig);
    EXPECT_EQ(rig.pauses[4].name, "CMS Initial Mark") << flags;
  }
}

TEST(Cms, MetadataBeginsACycleOnlyIfThatUnloadsClasses) {
  for (const bool unloads : {true, false}) {
    Rig rig(cms_on_request + std::string("-XX:MetaspaceSize=1m -XX:") + (unloads ? "+" : "-") +
            "CMSClassUnloadingEnabled");
    Mutator mutator(rig.heap);
    mutator.make_metadata(2 * MB);
    mutator.settle();
    EXPECT_EQ(rig.pauses.front().name, unloads ? "CMS Initial Mark" : "Pause Full");
    EXPECT_THAT(rig.pauses.front().reason, HasSubstr("of metadata"));
  }
}

}  // namespace
}  // namespace gclab
