// The example's concurrent collector passes the suite, and fails it without any one of its hooks.
#include <gmock/gmock.h>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/mutator.hpp>

#include "../../examples/concurrent/snapshot.cpp"  // NOLINT(bugprone-suspicious-include)
#include "support/rig.hpp"

namespace gclab {
namespace {

enum class Hook { write, copy, weak_loaded };

template <Hook missing>
class BarrierWithout : public Snapshot::Barrier {
 public:
  using Barrier::Barrier;

  void write(Narrow* slot, Narrow value) {
    missing == Hook::write ? store_beside_marker(slot, value) : Barrier::write(slot, value);
  }
  void copy(Narrow* to, const Narrow* from, std::size_t count) {
    missing == Hook::copy ? copy_beside_marker(to, from, count) : Barrier::copy(to, from, count);
  }
  void weak_loaded(Narrow referent) {
    if (missing != Hook::weak_loaded) Barrier::weak_loaded(referent);
  }
};

// Makes each new object black, in place of each TLAB.
class BlackeningBarrier : public Snapshot::Barrier {
 public:
  explicit BlackeningBarrier(Collector& collector)
      : Barrier(collector), owner_(static_cast<Snapshot&>(collector)) {}
  void created(Object* object) { owner_.Snapshot::blacken({object->address(), object->end()}); }

 private:
  Snapshot& owner_;
};

template <class B, bool blackens_tlabs = true>
class Variant final : public Snapshot {
 public:
  using Snapshot::Snapshot;
  BarrierChoice barrier() const override { return barrier_of<B>(); }
  void blacken(std::span<std::byte> fresh) override {
    if (blackens_tlabs) Snapshot::blacken(fresh);
  }
};

template <class C>
CollectorRegistry registry_of() {
  CollectorEntry entry = Snapshot::entry();
  entry.make = [](const Options& options) { return std::make_unique<C>(options); };
  CollectorRegistry registry;
  registry.add(entry);
  return registry;
}

// By the directed programs alone, so that finding it takes no luck.
template <class C>
std::string fault_of() {
  return conformance::check(registry_of<C>(), "snapshot", {.programs = 0, .shrink_trials = 0})
      .failure;
}

const auto lost_an_object =
    testing::ContainsRegex("outside the used part of every space|is still reachable");

TEST(SnapshotExample, ConformsAtEveryPhaseOfItsCycle) {
  const conformance::Report report =
      conformance::check(registry_of<Snapshot>(), "snapshot",
                         {.seed = 1000 * static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)),
                          .programs = sanitized_build ? 40U : 100U});
  std::cout << describe(report);
  ASSERT_TRUE(report.passed());
  EXPECT_GT(report.coverage.cycle_pauses, 100);
  EXPECT_GT(report.coverage.stalls, 0);
  for (const char* phase :
       {"Concurrent Mark", "Pause Remark", "Concurrent Sweep", "Concurrent Reset"}) {
    SCOPED_TRACE(phase);
    const conformance::Coverage::Mutations& done = report.coverage.by_phase.at(phase);
    EXPECT_GT(std::min({done.allocations, done.stores, done.copies, done.weak_loads}), 0);
  }
}

TEST(PlantedSnapshotFault, NoHookOnAStore) {
  EXPECT_THAT(fault_of<Variant<BarrierWithout<Hook::write>>>(), lost_an_object);
}
TEST(PlantedSnapshotFault, NoHookOnACopy) {
  EXPECT_THAT(fault_of<Variant<BarrierWithout<Hook::copy>>>(), lost_an_object);
}
TEST(PlantedSnapshotFault, NoHookOnAWeakLoad) {
  EXPECT_THAT(fault_of<Variant<BarrierWithout<Hook::weak_loaded>>>(), lost_an_object);
}
TEST(PlantedSnapshotFault, NewObjectsAreWhite) {
  EXPECT_THAT((fault_of<Variant<Snapshot::Barrier, false>>()), lost_an_object);
}

class HeldCycle : public testing::Test, Listener {
 protected:
  template <class C>
  Heap& make() {
    heap_ = registry_of<C>().make_heap("--collector=snapshot -Xmx8m --verify");
    heap_->add_listener(*this);
    heap_->hold_cycles();
    return *heap_;
  }

  void on_pause(const Pause& pause) override { events.push_back(pause.name); }
  void on_concurrent_phase(const ConcurrentPhase& phase) override { events.push_back(phase.name); }
  void on_stall(const Stall& /*stall*/) override { events.emplace_back("stall"); }

  std::vector<std::string> events;

 private:
  std::unique_ptr<Heap> heap_;
};

TEST_F(HeldCycle, TellsItsPhasesInOrderOnEitherThread) {
  Heap& heap = make<Snapshot>();
  for (const bool is_held : {true, false}) {
    events.clear();
    heap.hold_cycles(is_held);
    {
      Mutator mutator(heap);
      mutator.collect({Request::Scope::cycle});
      mutator.settle();
    }
    EXPECT_THAT(events,
                testing::ElementsAre("Pause Initial Mark", "Concurrent Mark", "Pause Remark",
                                     "Concurrent Sweep", "Concurrent Reset"));
  }
}

TEST_F(HeldCycle, AMutatorWithoutRoomStallsAndNeedsNoFullCollection) {
  Mutator mutator(make<Snapshot>());
  for (int i = 0; i < 12; ++i) mutator.make_bytes(1 * MB);
  EXPECT_THAT(events, testing::Contains("stall"));
  EXPECT_THAT(events, testing::Not(testing::Contains("Pause Full")));
}

TEST_F(HeldCycle, ABarrierHearsOfEveryNewObjectWhetherCompiledInOrNot) {
  Heap& heap = make<Variant<BlackeningBarrier, false>>();
  const Type<TestNode> node = heap.types().define<TestNode>("Node");
  const auto allocate_in_a_cycle = [&](auto&& mutator) {
    mutator.collect({Request::Scope::cycle});
    Root<TestNode> list{mutator};
    for (std::int64_t i = 0; i < 5000; ++i) {
      const Ref<Bytes> leaf = mutator.make_bytes(i % 20);
      list = mutator.make(node, list.get(), leaf, i);
    }
    mutator.settle();  // under the verifier
    EXPECT_TRUE(is_list_of(mutator, list.get(), 5000));
  };
  allocate_in_a_cycle(Mutator<>{heap});
  allocate_in_a_cycle(Mutator<BlackeningBarrier>{heap});
}

TEST_F(HeldCycle, AProgramCompiledForAnotherBarrierIsRefused) {
  Heap& heap = make<Snapshot>();
  EXPECT_THROW(Mutator<BlackeningBarrier>{heap}, BadInput);
  EXPECT_NO_THROW(Mutator<Snapshot::Barrier>{heap});
}

TEST_F(HeldCycle, AHeapMayEndAtAnyPhase) {
  for (int round = 0; round < 50; ++round) {
    Heap& heap = make<Snapshot>();
    Mutator mutator(heap);
    mutator.collect({Request::Scope::cycle});
    for (int step = 0; step < round % 10; ++step) EXPECT_TRUE(mutator.step_cycle());
    heap.hold_cycles(round % 2 == 0);
  }
}

}  // namespace
}  // namespace gclab
