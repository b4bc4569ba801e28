// The mutator's inlined ways with small arrays.
#include <numeric>

#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {
namespace {

template <std::size_t Bytes>
void expect_like_the_c_library() {
  constexpr std::size_t from = 70;
  for (std::size_t to = 0; to <= 2 * from; ++to) {
    std::array<std::uint8_t, 400> actual;
    std::iota(actual.begin(), actual.end(), 1);
    std::array expected = actual;
    auto* const bytes = reinterpret_cast<std::byte*>(actual.data());

    move_bytes(bytes + to, bytes + from, Bytes);
    std::memmove(&expected[to], &expected[from], Bytes);
    ASSERT_EQ(actual, expected) << Bytes << " bytes moved to " << to;
    zero_bytes(bytes + to, Bytes, 0);
    std::memset(&expected[to], 0, Bytes);
    ASSERT_EQ(actual, expected) << Bytes << " bytes zeroed at " << to;
  }
}

TEST(SmallMoves, TouchOnlyTheirOwnBytesHoweverTheyOverlap) {
  expect_like_the_c_library<32>();
  expect_like_the_c_library<36>();
  expect_like_the_c_library<64>();
  expect_like_the_c_library<68>();
  expect_like_the_c_library<96>();
  expect_like_the_c_library<256>();
  expect_like_the_c_library<257>();
}

// From its second filling on, eden holds what the first one wrote.
TEST(MakeArray, GivesZerosAtEveryLengthAndWritesNothingPastItsTlab) {
  Rig rig("-Xms4m -Xmx4m -Xmn1m");
  Mutator mutator(rig.heap);
  Space& eden = rig.heap.collector().nursery();
  const Header fence = Header::filler(word_bytes);
  std::vector<std::byte*> fences;  // each just past a TLAB
  for (std::size_t count = 0, pauses = 0; pauses < 4; ++count) {
    const Ref<Bytes> bytes = mutator.make_bytes(count % 300);
    if (std::exchange(pauses, rig.pauses.size()) != rig.pauses.size()) fences.clear();
    ASSERT_EQ(std::ranges::count(*bytes, 0), bytes->size());
    std::ranges::fill(*bytes, 0xFF);
    for (std::byte* place : fences) ASSERT_EQ(Object::at(place)->header(), fence);
    if (!fences.empty() && fences.back() + word_bytes == eden.top()) continue;
    if (std::byte* place = eden.allocate(word_bytes))
      fences.push_back(Object::create(place, fence)->address());
  }
}

TEST(MakeArray, KeepsAHeldRefValidWhetherOrNotItCollects) {
  Rig rig("-Xms4m -Xmx4m -Xmn1m");
  Mutator mutator(rig.heap);
  Ref<TestNode> held = mutator.make(rig.node, nullptr, nullptr, 42);
  for (std::size_t length = 0; rig.pauses.size() < 3; length = (length + 37) % 1000) {
    const Ref<Longs> array = mutator.make_array<std::int64_t>(length, held);
    ASSERT_EQ(array->size(), length);
    ASSERT_EQ(held->value, 42);
  }
  EXPECT_EQ(rig.where(held), "survivor");
  EXPECT_THROW(mutator.make_array<std::int64_t>(std::size_t{1} << 61, held), BadInput);
  EXPECT_THROW(mutator.make_array<std::int64_t>(1 * MB, held), OutOfMemory);
  EXPECT_EQ(rig.where(held), "old");
  EXPECT_EQ(held->value, 42);
}

}  // namespace
}  // namespace gclab
