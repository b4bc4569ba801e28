// Every numeric flag at 0, 1 and its maximum is either refused or gives a heap that works.
#include <set>

#include <gmock/gmock.h>

#include "support/flag_prefix.hpp"
#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

void exercise(Rig& rig) {
  Mutator mutator(rig.heap);
  const Root<TestNode> list{mutator, rig.make_list(mutator, 100)};
  for (int round = 0; round < 6; ++round) {
    for (int i = 0; i < 20; ++i) mutator.make_bytes(20 * KB);
    mutator.collect({round % 3 == 2 ? Request::Scope::full : Request::Scope::young, "Test"});
  }
  EXPECT_TRUE(is_list_of(mutator, list.get(), 100));
}

TEST(Tunables, WorkOrAreRefusedAtTheirExtremes) {
  std::size_t worked = 0;
  std::size_t refused = 0;
  for (const flags::Section& section : flags::table()) {
    for (const flags::Flag& flag : section.flags) {
      using enum flags::Form;
      if (flag.form != number && flag.form != size && flag.form != percentage) continue;
      for (const std::size_t value : std::set<std::size_t>{0, 1, flag.range.min, flag.range.max}) {
        for (const std::string collector : {"serial", "parallel"}) {
          const std::string flags =
              "-Xms2m -Xmx8m -XX:-UseTransparentHugePages --collector=" + collector + " " +
              flag_prefix(flag) + std::to_string(value);
          SCOPED_TRACE(flags);
          try {
            Rig rig(flags, std::make_shared<AbsentLauncher>());
            exercise(rig);
            ++worked;
          } catch (const BadInput&) {
            ++refused;
          }
        }
      }
    }
  }
  EXPECT_GT(worked, 100);
  EXPECT_GT(refused, 20);
}

}  // namespace
}  // namespace gclab
