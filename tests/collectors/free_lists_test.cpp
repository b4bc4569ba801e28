// Free lists against a plain model of the blocks that are in use.
#include <gclab/collectors/layout/free_lists.hpp>

#include <map>
#include <random>

#include <gtest/gtest.h>

namespace gclab {
namespace {

class FreeListModel : public testing::Test, FreeLists::Watcher {
 protected:
  static constexpr std::size_t space_bytes = 2 * MB;

  FreeListModel() { memory_.commit(space_.range()); }

  std::size_t any_size() {
    return word_bytes * (1 + random_() % (std::size_t{1} << random_() % 13));
  }

  void note_in_use(std::span<std::byte> block) {
    const auto [entry, is_new] = in_use_.emplace(block.data(), block.size());
    ASSERT_TRUE(is_new);
    ASSERT_TRUE(entry == in_use_.begin() ||
                std::prev(entry)->first + std::prev(entry)->second <= block.data());
    ASSERT_TRUE(std::next(entry) == in_use_.end() ||
                block.data() + block.size() <= std::next(entry)->first);
  }

  void allocate_some(int count) {
    for (; count > 0; --count) {
      const std::size_t bytes = any_size();
      const bool must_fit = lists_.largest_block_bytes() >= bytes;
      std::byte* const room = lists_.allocate(bytes);
      ASSERT_EQ(room != nullptr, must_fit) << bytes;
      if (room != nullptr) note_in_use({room, bytes});
    }
  }

  // Two workers take pieces in turn, and each returns the end of the other's.
  void promote_some(int count) {
    FreeLists::Promotion promotion(lists_, 2, [](std::size_t /*bytes*/) { return false; });
    for (unsigned turn = 0; count > 0; --count, turn = 1 - turn) {
      const std::size_t bytes = any_size();
      const std::span<std::byte> piece = promotion.for_worker(turn).allocate(bytes, bytes + 4 * KB);
      if (piece.empty()) break;
      note_in_use(piece.first(bytes));
      if (piece.size() > bytes) promotion.for_worker(random_() % 2).give_back(piece.subspan(bytes));
    }
    promotion.finish();
  }

  void sweep_keeping(unsigned percent, int allocations_per_step) {
    std::erase_if(in_use_, [&](const auto& /*block*/) { return random_() % 100 >= percent; });
    for (const auto& [start, bytes] : in_use_) marks_.mark({start, bytes});
    lists_.set_watcher(this);
    lists_.begin_sweep();
    while (!lists_.sweep_stripe(marks_)) {
      allocate_some(allocations_per_step);
      promote_some(allocations_per_step);
    }
    promote_some(allocations_per_step);
    EXPECT_TRUE(lists_.sweep_stripe(marks_)) << "a sweep that was over went on";
    lists_.set_watcher(nullptr);
    marks_.clear(space_.range());
  }

  void expect_exact_usage() {
    std::size_t used = 0;
    for (const auto& [start, bytes] : in_use_) used += bytes;
    const SpaceUsage usage = lists_.usage("old");
    EXPECT_EQ(usage.used, used);
    EXPECT_EQ(usage.used + usage.wasted + lists_.free_bytes(), space_bytes);
  }

  std::size_t largest_gap() const {
    std::size_t largest = 0;
    const std::byte* end = space_.bottom();
    for (const auto& [start, bytes] : in_use_) {
      largest = std::max(largest, static_cast<std::size_t>(start - end));
      end = start + bytes;
    }
    return std::max(largest, static_cast<std::size_t>(space_.end() - end));
  }

  Reservation memory_{space_bytes, {}};
  Space space_{{memory_.begin(), space_bytes}};
  MarkBitmap marks_{memory_, {}};
  FreeLists lists_{memory_.codec(), space_, space_bytes};
  std::map<std::byte*, std::size_t> in_use_;
  std::mt19937 random_{1};

 private:
  void on_allocation(std::span<std::byte> room) override { marks_.mark(room); }
  void on_promotion(std::span<std::byte> piece) override { marks_.mark(piece); }
  void on_return(std::span<std::byte> unused) override { marks_.unmark(unused); }
};

TEST_F(FreeListModel, NoBlockIsLostOrHandedOutTwice) {
  for (unsigned round = 0; round < 40; ++round) {
    allocate_some(500);
    promote_some(500);
    expect_exact_usage();
    sweep_keeping(round % 4 * 30 + 5, /*allocations_per_step=*/20);
    expect_exact_usage();
  }
}

TEST_F(FreeListModel, ASweepJoinsAllDeadNeighbours) {
  for (const unsigned percent : {50U, 20U, 5U, 1U, 0U}) {
    allocate_some(3000);
    sweep_keeping(percent, /*allocations_per_step=*/0);
    EXPECT_EQ(lists_.largest_block_bytes(), largest_gap());
  }
  EXPECT_TRUE(space_.is_empty());
}

}  // namespace
}  // namespace gclab
