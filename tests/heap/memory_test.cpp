// Headers, spaces and address space, up to their limits.
#include <sys/resource.h>

#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include <gclab/heap/virtual_memory.hpp>

#include "support/memory.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Header, SizesObjectsFromOneWordToSixteenGigabytes) {
  EXPECT_EQ(Header::byte_array(0).size_bytes(), 8);
  EXPECT_EQ(Header::byte_array(9).size_bytes(), 24);
  EXPECT_EQ(Header::reference_array(3).size_bytes(), 24);
  EXPECT_EQ(Header::filler(8).size_bytes(), 8);
  EXPECT_EQ(Header::reference_array(max_array_length).size_bytes(), 8 * GB + 8);
  EXPECT_EQ(Header::reference_array(max_array_length).slot_count(), max_array_length);
  EXPECT_EQ(Header::long_array(max_array_length).size_bytes(), 16 * GB);
}

TEST(Header, OfASmallLeafHasItsAgeAndNoReferenceOrClaim) {
  const Header leaf = Header::byte_array(Header::small_body_bytes - 1).older();
  EXPECT_TRUE(leaf.is_small_leaf(1));
  EXPECT_TRUE(Header::instance(max_types - 1, 8, 0).is_small_leaf(0));
  EXPECT_FALSE(leaf.is_small_leaf(0));
  EXPECT_FALSE(leaf.kept().is_small_leaf(1));
  for (const Header other : {Header::byte_array(Header::small_body_bytes), Header::forwarding_to(1),
                             Header::reference_array(1), Header::weak_reference()}) {
    EXPECT_FALSE(other.is_small_leaf(0));
  }
}

TEST(Types, ThatNoHeaderCanDescribeAreRefused) {
  TypeTable types;
  EXPECT_EQ(types.define({"Wide", std::vector<std::string>(254), 0}).header().slot_count(), 254);
  EXPECT_THROW(types.define({"Wider", std::vector<std::string>(255), 0}), BadInput);
  EXPECT_THROW(types.define({"Long", {}, max_array_length + 1}), BadInput);
  while (types.size() < 16'384) types.define({std::to_string(types.size()), {}, 0});
  EXPECT_THAT(
      [&types] {
        types.define({"OneMore", {}, 0});
      },
      ThrowsMessage<BadInput>(HasSubstr("at most 16384 types")));
}

TEST(Reservation, EncodesTheLastWordOfTheLargestHeap) {
  for (const std::size_t bytes : {31 * GB, max_heap_bytes}) {
    Reservation memory(bytes, {});
    std::byte* const last = memory.end() - word_bytes;
    memory.commit({last, word_bytes});
    Object::create(last, Bytes::header(0));
    const Narrow reference = memory.codec().encode(last);
    EXPECT_GT(reference, Narrow{31} << 27);
    EXPECT_EQ(memory.codec().decode(reference)->header(), Bytes::header(0));
    EXPECT_NE(memory.codec().encode(memory.begin()), 0);
  }
  EXPECT_THROW(Reservation(max_heap_bytes + 1, {}), BadInput);
}

TEST(Space, StaysWalkableWhileThreadsCutAndReturnBuffers) {
  constexpr std::size_t objects_each = 20'000;
  Reservation memory(8 * MB, {});
  Space space({memory.begin(), memory.end()});
  memory.commit(space.range());
  const auto fill = [&space] {
    AllocationBuffer buffer;
    for (std::size_t i = 0; i < objects_each; ++i) {
      ASSERT_TRUE(buffer.free() >= 24 || buffer.refill(space, 24, 104));
      Object::create(buffer.take(24), Bytes::header(16));
    }
    buffer.retire();
  };
  { const std::array threads{std::jthread(fill), std::jthread(fill), std::jthread(fill)}; }
  std::size_t objects = 0;
  space.for_each_object([&objects](Object* /*object*/) { ++objects; });
  EXPECT_EQ(objects, 3 * objects_each);
  EXPECT_EQ(space.used(), 24 * objects);
}

// "VmSize:" and "VmData:" in KB, or "Threads:".
std::size_t process_status(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  std::size_t value = 0;
  status >> value;
  return value;
}

TEST(Heaps, ThousandsComeAndGoBesideAnotherAndLeaveNothingBehind) {
  constexpr int heaps = sanitized_build ? 100 : 2000;
  const std::string flags = "-Xmx64m -XX:ParallelGCThreads=3 -XX:-UseTransparentHugePages";
  const auto use_heaps = [&flags](int count) {
    for (int i = 0; i < count; ++i) {
      Rig rig(flags);
      Mutator mutator(rig.heap);
      const Root<TestNode> list{mutator, rig.make_list(mutator, 100)};
      mutator.collect();
      ASSERT_TRUE(is_list_of(mutator, list.get(), 100));
    }
  };
  const std::size_t threads = process_status("Threads:");
  const std::size_t mapped_kb = process_status("VmSize:");
  {
    const std::jthread other(use_heaps, heaps / 2);
    use_heaps(heaps / 2);
  }
  // oneTBB keeps its workers, and malloc an arena for each: a few, however many heaps there were.
  EXPECT_LT(process_status("Threads:"), threads + 32);
  EXPECT_LT(process_status("VmSize:"), mapped_kb + 2 * GB / KB);
}

// Lets the process have only `headroom` more than it has now.
class MemoryCap {
 public:
  MemoryCap(int resource, const std::string& status_key, std::size_t headroom)
      : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit cap{process_status(status_key) * KB + headroom, before_.rlim_max};
    EXPECT_EQ(setrlimit(resource, &cap), 0);
  }
  ~MemoryCap() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

class Refusal : public ::testing::Test {
  void SetUp() override {
    if (sanitized_build) GTEST_SKIP() << "sanitizers cannot run under a memory cap";
    if (!limits_on_memory_hold()) GTEST_SKIP() << "this system ignores a memory cap";
  }
};

TEST_F(Refusal, ToReserveOrCommitAHeapIsAnErrorThatSaysSo) {
  const auto make = [] { make_heap("-Xms1g -Xmx1g -XX:+UseSerialGC"); };
  {
    const MemoryCap cap(RLIMIT_AS, "VmSize:", 200 * MB);
    EXPECT_THAT(make, ThrowsMessage<OutOfMemory>(AllOf(HasSubstr("reserve"), HasSubstr("-Xmx"))));
  }
  const MemoryCap cap(RLIMIT_DATA, "VmData:", 200 * MB);
  EXPECT_THAT(make, ThrowsMessage<OutOfMemory>(HasSubstr("refused to commit")));
}

TEST_F(Refusal, ToStartGcThreadsIsAnErrorThatSaysSo) {
  const MemoryCap cap(RLIMIT_AS, "VmSize:", 200 * MB);
  EXPECT_THAT([] { make_heap("-Xmx8m -XX:ParallelGCThreads=256"); },
              ThrowsMessage<OutOfMemory>(HasSubstr("ParallelGCThreads")));
}

TEST_F(Refusal, ToGrowAHeapIsAnOrdinaryOutOfMemory) {
  for (const std::string collector : {"serial", "parallel"}) {
    Rig rig("-Xms8m -Xmx1g -XX:ParallelGCThreads=1 --collector=" + collector);
    Mutator mutator(rig.heap);
    const Root<TestNode> list{mutator, rig.make_list(mutator, 1000)};
    const MemoryCap cap(RLIMIT_DATA, "VmData:", 40 * MB);
    EXPECT_THROW(mutator.make_bytes(100 * MB), OutOfMemory);
    mutator.collect();
    EXPECT_TRUE(is_list_of(mutator, list.get(), 1000));
  }
}

}  // namespace
}  // namespace gclab
