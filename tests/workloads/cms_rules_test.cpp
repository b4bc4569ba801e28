// CMS against what a real JVM did (tests/data/cms).
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/scenario.hpp>

#include "support/scenario_names.hpp"

namespace gclab {
namespace {

const std::filesystem::path cms_recordings = GCLAB_SOURCE_DIR "/tests/data/cms";

class RecordedCms : public testing::TestWithParam<std::tuple<std::string, int>>, Listener {
 protected:
  // Returns whether it ran out of memory.
  bool replay() {
    const auto open_heap = [this](std::vector<std::string> defaults) -> Heap& {
      // However slow the machine, only a pause or settle() begins a cycle, and precleaning runs out
      // of time only in a scenario that sets a limit.
      defaults.insert(defaults.begin(), "-XX:CMSMaxAbortablePrecleanTime=1000000");
      const std::string flags = "--verify -XX:CMSWaitDuration=1000000 -XX:ParallelGCThreads=" +
                                std::to_string(std::get<1>(GetParam()));
      heap_ = builtin_collectors().make_heap(parse_flags({flags}, {.flags = defaults}).options);
      heap_->add_listener(*this);
      return *heap_;
    };
    try {
      run_scenario(file_of(".lua"), {.open_heap = open_heap});
    } catch (const OutOfMemory&) {
      return true;
    }
    return false;
  }

  static std::filesystem::path file_of(const char* extension) {
    return cms_recordings / (std::get<0>(GetParam()) + extension);
  }

  static void expect_sizes(const Occupancy& spaces, const nlohmann::json& expected) {
    const auto kb = [](std::size_t bytes) { return static_cast<double>(bytes) / KB; };
    const SpaceUsage& old = *find_space(spaces, "old");
    EXPECT_NEAR(kb(total_used(spaces) - old.used), expected["young_kb"].get<double>(), 512);
    EXPECT_NEAR(kb(old.used), expected["old_kb"].get<double>(), 512);
    EXPECT_NEAR(kb(old.capacity), expected["old_capacity_kb"].get<double>(), 512);
  }

  std::vector<Pause> pauses_;
  std::unique_ptr<Heap> heap_;

 private:
  void on_pause(const Pause& pause) override { pauses_.push_back(pause); }
};

TEST_P(RecordedCms, DoesWhatTheJvmDid) {
  const nlohmann::json expected = nlohmann::json::parse(std::ifstream(file_of(".json")));
  EXPECT_EQ(replay(), expected["out_of_memory"].get<bool>());
  expect_sizes(heap_->occupancy(), expected["final"]);
  ASSERT_EQ(pauses_.size(), expected["pauses"].size());
  for (std::size_t i = 0; i < pauses_.size(); ++i) {
    const Pause& pause = pauses_[i];
    const nlohmann::json& theirs = expected["pauses"][i];
    SCOPED_TRACE(testing::Message() << "pause " << i << ": " << pause.reason);
    EXPECT_EQ(pause.name, theirs["name"].get<std::string>());
    EXPECT_EQ(pause.cause, theirs.value("cause", pause.name));
    EXPECT_EQ(pause.promotion_failed, theirs.value("promotion_failed", false));
    const bool is_setback = pause.reason.starts_with("concurrent mode");
    EXPECT_EQ(is_setback ? pause.reason.substr(0, pause.reason.find(':')) : "",
              theirs.value("setback", ""));
    expect_sizes(pause.after, theirs);
  }
}

INSTANTIATE_TEST_SUITE_P(HotSpot, RecordedCms,
                         testing::Combine(testing::ValuesIn(scenario_names(cms_recordings)),
                                          testing::Values(1, 4)),
                         [](const auto& test) {
                           std::string name = std::get<0>(test.param);
                           std::ranges::replace(name, '-', '_');
                           return name + "_threads_" + std::to_string(std::get<1>(test.param));
                         });

}  // namespace
}  // namespace gclab
