// Planted faults: the verifier, checked builds and AddressSanitizer each notice theirs.
#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class PlantedFault : public ::testing::TestWithParam<const char*> {
 protected:
  PlantedFault() { mutator_.collect(); }

  Narrow& raw_left() { return *old_.get().object()->first_slot(); }
  Narrow encode(Ref<void> object) { return rig_.heap.collector().codec().encode(object.object()); }

  template <class Matcher>
  void expect_damage(Matcher matcher) {
    EXPECT_THAT([this] { collect_young(mutator_); }, ThrowsMessage<HeapDamaged>(matcher));
    EXPECT_THROW(mutator_.poll(), HeapDamaged);  // and the heap refuses further work
  }

  Rig rig_{std::string("-Xms4m -Xmx4m -XX:ParallelGCThreads=1 --barrier=") + GetParam()};
  Mutator<> mutator_{rig_.heap, "main"};
  Root<TestNode> old_{mutator_, mutator_.make(rig_.node)};
};

INSTANTIATE_TEST_SUITE_P(Verifier, PlantedFault, ::testing::Values("slot-log", "card-table"));

TEST_P(PlantedFault, SkippedBarrier) {
  const Narrow young = encode(mutator_.make(rig_.node));
  raw_left() = young;
  expect_damage(AllOf(HasSubstr("field left of the Node"), HasSubstr("remembered set lacks")));
}

TEST_P(PlantedFault, MissedRoot) {
  Object* const unrooted = mutator_.make(rig_.node).object();
  collect_young(mutator_);
  const Root<void> too_late{mutator_, Ref<void>{unrooted, mutator_.stamp()}};
  expect_damage(AllOf(HasSubstr("a Root of main"), HasSubstr("outside the used part")));
}

TEST_P(PlantedFault, WrongForwardingAddress) {
  raw_left() = encode(old_.get()) + 1;
  expect_damage(HasSubstr("is not the start of an object"));
}

TEST_P(PlantedFault, HeaderLeftForwarded) {
  old_.get().object()->set_header(Header::forwarding_to(encode(old_.get())));
  expect_damage(HasSubstr("in old has the broken header"));
}

TEST_P(PlantedFault, HeaderLeftKept) {
  old_.get().object()->set_header(rig_.node.header().kept());
  expect_damage(HasSubstr("in old has the broken header"));
}

TEST(CollectEvery, FindsAnUnrootedPointerThatARoomyHeapHides) {
  const auto careless = [](const std::string& flags) {
    Rig rig(flags);
    Mutator mutator(rig.heap);
    Object* const unrooted = mutator.make_bytes(KB).object();
    const Root<TestNode> holder{mutator, mutator.make(rig.node)};
    mutator.store(holder->left, Ref<void>{unrooted, mutator.stamp()});
    collect_young(mutator);
    return mutator.load(holder->left).object()->header().type();
  };
  EXPECT_EQ(careless("-Xmx4m"), builtin::bytes);
  EXPECT_NE(careless("-Xmx4m --collect-every=1"), builtin::bytes);
}

TEST(CollectEvery, LeavesCarefulCodeUnharmed) {
  Rig rig("-Xmx4m --collect-every=1");
  Mutator mutator(rig.heap);
  EXPECT_TRUE(is_list_of(mutator, rig.make_list(mutator, 200), 200));
  EXPECT_GE(rig.pauses.size(), 200);
}

#ifdef GCLAB_CHECKED
class CheckedDeathTest : public ::testing::Test {
 protected:
  Rig rig_{"-Xmx4m -XX:+UseSerialGC"};  // no threads, so it may fork
  Mutator<> mutator_{rig_.heap};
};

TEST_F(CheckedDeathTest, ARefIsStaleAfterAnyPossibleSafepoint) {
  const std::vector<std::function<void()>> safepoints{
      [this] { mutator_.make(rig_.node); }, [this] { mutator_.make_bytes(1); },
      [this] { mutator_.poll(); }, [this] { mutator_.collect(); },
      [this] { const Blocking blocking(mutator_); }};
  for (const auto& safepoint : safepoints) {
    const Ref<TestNode> node = mutator_.make(rig_.node);
    node->value = 1;
    safepoint();
    EXPECT_DEATH(node->value = 2, "after a possible safepoint");
  }
}

TEST_F(CheckedDeathTest, ANullRefCannotBeFollowed) {
  EXPECT_DEATH(Ref<TestNode>()->value = 1, "a null Ref");
}

TEST_F(CheckedDeathTest, IndicesAndTheOrderOfRootsAreChecked) {
  EXPECT_DEATH(mutator_.make_bytes(3)->at(3), "out of bounds");
  EXPECT_DEATH(field(mutator_.make(rig_.node), 2), "out of bounds");
  auto first = std::make_unique<Root<void>>(mutator_);
  const Root<void> second{mutator_};
  EXPECT_DEATH(first.reset(), "out of order");
}

TEST_F(CheckedDeathTest, FreedSpaceIsPoisoned) {
  const volatile std::byte* const freed = mutator_.make(rig_.node).object()->body();
  collect_young(mutator_);
#ifdef __SANITIZE_ADDRESS__
  EXPECT_DEATH(std::exit(static_cast<int>(*freed)), "use-after-poison");
#else
  EXPECT_EQ(std::byte{*freed}, poison_byte);
#endif
}
#endif

}  // namespace
}  // namespace gclab
