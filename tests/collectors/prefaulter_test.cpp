// Which pages are touched ahead of the program, and which are left alone or given back.
#include <gtest/gtest.h>

#include <gclab/collectors/generations.hpp>

#include <gclab/collectors/layout/prefaulter.hpp>
#include "support/launchers.hpp"
#include "support/memory.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

// Spaces are filled but never written, so only the prefaulter brings pages in.
class Prefaulting : public ::testing::Test {
 protected:
  void SetUp() override {
    const SideTable<std::byte> page(1, {});
    populate(page.bytes());
    if (page.resident_bytes() == 0) GTEST_SKIP() << "it needs Linux 5.14, without qemu";
    helper_->make_calls();  // a new gang wakes its helpers
  }

  void fill_eden_to(std::size_t bytes) {
    while (eden().used() < bytes) ASSERT_NE(eden().allocate(128 * KB), nullptr);
  }
  // Lets the helper finish first. A space's first page is left to the program.
  std::size_t reach_in_eden() {
    helper_->make_calls();
    return huge_page_bytes + resident_bytes_in(young_.subspan(huge_page_bytes));
  }
  Space& eden() { return generations_.eden(); }

  std::shared_ptr<AbsentLauncher> helper_ = std::make_shared<AbsentLauncher>();
  Generations generations_{{.eden_bytes = 64 * MB,
                            .survivor_bytes = 8 * MB,
                            .old_bytes = 32 * MB,
                            .young_max_bytes = 80 * MB,
                            .old_max_bytes = 32 * MB,
                            .young_workers = 2,
                            .launcher = helper_}};
  const std::span<std::byte> young_ = generations_.spaces().front().reserved;
};

TEST_F(Prefaulting, LeadsByWhatASpaceHoldsUpToALimitAndItsEnd) {
  fill_eden_to(1 * MB);
  EXPECT_EQ(helper_->calls(), 0);
  fill_eden_to(8 * MB);
  EXPECT_EQ(reach_in_eden(), 16 * MB);
  fill_eden_to(40 * MB);
  EXPECT_EQ(reach_in_eden(), 40 * MB + Prefaulter::max_lead_bytes);
  fill_eden_to(64 * MB);
  EXPECT_EQ(reach_in_eden(), 64 * MB);

  ASSERT_NE(generations_.allocate_in_old(6 * MB, Generations::Expansion::forbidden), nullptr);
  EXPECT_EQ(resident_bytes_in(generations_.old().range()), 6 * MB);  // the rest is the helper's
  helper_->make_calls();
  EXPECT_EQ(resident_bytes_in(generations_.old().range()), 12 * MB);
}

TEST_F(Prefaulting, ChangesNoByte) {
  eden().bottom()[10 * MB] = std::byte{7};
  fill_eden_to(8 * MB);
  EXPECT_EQ(reach_in_eden(), 16 * MB);
  EXPECT_EQ(eden().bottom()[10 * MB], std::byte{7});
}

TEST_F(Prefaulting, LeavesReleasedPagesAloneUntilTheyAreWantedAgain) {
  fill_eden_to(12 * MB);  // the helper is called, and comes too late
  eden().clear();
  generations_.resize_young(1 * MB, 8 * MB);
  helper_->make_calls();
  EXPECT_EQ(resident_bytes_in(young_.subspan(huge_page_bytes)), 0);

  generations_.resize_young(64 * MB, 8 * MB);
  fill_eden_to(8 * MB);
  EXPECT_EQ(reach_in_eden(), 16 * MB);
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
