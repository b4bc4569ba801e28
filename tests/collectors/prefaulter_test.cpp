// Which pages are touched ahead of the program, and which are left alone or given back.
#include <sys/mman.h>

#include <gtest/gtest.h>

#include <gclab/collectors/generations.hpp>

#include "prefaulter.hpp"
#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

std::size_t resident_bytes_in(std::span<std::byte> range) {
  constexpr std::size_t page_bytes = 4 * KB;
  std::vector<unsigned char> pages(range.size() / page_bytes);
  EXPECT_EQ(mincore(range.data(), range.size(), pages.data()), 0);
  return page_bytes * std::ranges::count_if(pages, [](unsigned char page) { return page & 1; });
}

class Prefaulting : public ::testing::Test {
 protected:
  Prefaulting() {
    memory_.commit({memory_.begin(), memory_.end()});
    eden_.set_watcher(&prefaulter_);
  }

  // Allocates, but writes nothing, and then lets the helper finish.
  void fill_eden_to(std::size_t bytes) {
    while (eden_.used() < bytes) ASSERT_NE(eden_.allocate(128 * KB), nullptr);
    helper_->make_calls();
  }

  Reservation memory_{128 * MB, {}};
  Space eden_{{memory_.begin(), 64 * MB}};
  std::array<Space, 1> survivors_{Space{{memory_.end() - 32 * MB, 32 * MB}}};
  std::shared_ptr<AbsentLauncher> helper_ = std::make_shared<AbsentLauncher>();
  Gang gang_{2, helper_};
  Prefaulter prefaulter_{memory_, gang_, eden_, survivors_};
};

TEST_F(Prefaulting, LeadsByWhatIsHeldUpToALimitAndThenTurnsToTheSurvivors) {
  const std::span<std::byte> heap{memory_.begin(), memory_.end()};
  fill_eden_to(1 * MB);
  EXPECT_EQ(resident_bytes_in(heap), 0);
  fill_eden_to(8 * MB);
  EXPECT_EQ(resident_bytes_in(heap), 16 * MB - huge_page_bytes);  // the first is the program's
  fill_eden_to(40 * MB);
  EXPECT_EQ(resident_bytes_in(heap), 40 * MB + Prefaulter::max_lead_bytes - huge_page_bytes);
  fill_eden_to(64 * MB);
  EXPECT_EQ(resident_bytes_in(survivors_[0].range()), Prefaulter::max_lead_bytes);
  EXPECT_EQ(resident_bytes_in(heap), 64 * MB + Prefaulter::max_lead_bytes - huge_page_bytes);
}

TEST_F(Prefaulting, ChangesNoByteAndRevisitsOnlyPagesThatAreCommittedAgain) {
  fill_eden_to(1 * MB);
  eden_.bottom()[10 * MB] = std::byte{7};
  fill_eden_to(8 * MB);
  EXPECT_EQ(eden_.bottom()[10 * MB], std::byte{7});

  ASSERT_NE(eden_.allocate(4 * MB), nullptr);  // the helper is called, and comes too late
  eden_.clear();
  for (const std::byte* page : memory_.release_all_but({})) prefaulter_.forget(page);
  helper_->make_calls();
  EXPECT_EQ(resident_bytes_in(eden_.range()), 0);

  memory_.commit(eden_.range());
  fill_eden_to(8 * MB);
  EXPECT_EQ(resident_bytes_in(eden_.range()), 16 * MB - huge_page_bytes);
}

TEST(YoungPages, StayWhileSurvivorsTradeRoomWithEdenAndGoWhenYoungShrinks) {
  Generations generations({.eden_bytes = 48 * MB,
                           .survivor_bytes = 8 * MB,
                           .old_bytes = 2 * MB,
                           .young_max_bytes = 64 * MB,
                           .old_max_bytes = 2 * MB,
                           .pages = {.pre_touch = true}});
  const std::span<std::byte> young = generations.spaces().front().reserved;
  generations.resize_young(16 * MB, 24 * MB);
  ASSERT_NE(generations.from().allocate(word_bytes), nullptr);
  generations.resize_young(32 * MB, 8 * MB);  // from-space is in the way
  ASSERT_EQ(generations.eden().capacity(), 16 * MB);
  EXPECT_EQ(resident_bytes_in(young), 64 * MB);

  generations.from().clear();
  generations.resize_young(8 * MB, 2 * MB);
  EXPECT_LE(resident_bytes_in(young), 12 * MB + huge_page_bytes);
}

}  // namespace
}  // namespace gclab
