// What CMS logs and explains, through the built program.
#include <gmock/gmock.h>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class CmsInShell : public InShell {
 protected:
  std::string output_of(const std::string& scenario, const std::string& flags) const {
    return shell("gclab run " GCLAB_SOURCE_DIR "/tests/data/cms/" + scenario +
                 ".lua -XX:CMSWaitDuration=1000000 " + flags)
        .output;
  }
};

TEST_F(CmsInShell, ExplainsACycleAndItsFloatingGarbage) {
  const std::string output = output_of("floating-garbage", "--explain -XX:+PrintGCDetails");
  EXPECT_THAT(output, HasSubstr("CMS Initial Mark: old holds 22.0 MB of 40.0 MB, or 55.0%, and a "
                                "cycle begins above 50%."));
  EXPECT_THAT(output, HasSubstr("leaves 8.0 MB of floating garbage"));
  EXPECT_THAT(output, HasSubstr("leaves 0 bytes of floating garbage"));
  EXPECT_THAT(output,
              HasSubstr("\n CMS: abort preclean due to time [CMS-concurrent-abortable-preclean: "));
  EXPECT_THAT(output, ContainsRegex("\n concurrent mark-sweep generation total 40960K, used 0K "
                                    "[^\n]*\n Metaspace"));
}

TEST_F(CmsInShell, ExplainsAFailedPromotion) {
  const std::string output = output_of("fragmentation", "--explain -XX:+PrintGCDetails");
  EXPECT_THAT(output, HasSubstr("at an object of 8.0 MB: old has 20.0 MB free, and its largest "
                                "block is 2.0 MB."));
  EXPECT_THAT(output,
              ContainsRegex(R"(\[ParNew \(promotion failed\): [^[]*\[CMS: 20480K->28672K)"));
}

TEST_F(CmsInShell, AConcurrentModeFailureIsReadBackFromEitherLog) {
  for (const std::string flags :
       {"-Xloggc:gc.log -XX:+PrintGCDetails", "'-Xlog:gc*=debug:gc.log'"}) {
    output_of("failure-in-cycle", "-XX:CMSMaxAbortablePrecleanTime=1000000 " + flags);
    const std::string report = shell("gclab report gc.log").output;
    EXPECT_THAT(report, HasSubstr(" 1 young, 1 full, 1 CMS Initial Mark")) << flags;
    EXPECT_THAT(report, HasSubstr("[concurrent-mode-failure]")) << flags;
  }
}

TEST_F(CmsInShell, LogsAScavengeInsideTheRemarksLine) {
  EXPECT_THAT(output_of("scavenge-before-remark", "-XX:+PrintGCDetails"),
              ContainsRegex(R"(\[GC \(CMS Final Remark\) \[YG occupancy: 0 K \(18432 K\)\])"
                            R"(\[GC \(CMS Final Remark\) \[ParNew: .*)"
                            "\n"
                            R"(\[Rescan \(parallel\))"));
}

}  // namespace
}  // namespace gclab
