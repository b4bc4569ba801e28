#include <gclab/workloads/scenario.hpp>

#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap_view.hpp>

namespace gclab {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class ScenarioTest : public testing::Test {
 protected:
  ScenarioTest() {
    host_.open_heap = [this](const std::vector<std::string>& flags) -> Heap& {
      flags_ = flags;
      heap_ = make_heap("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m --verify");
      return *heap_;
    };
    host_.print = [this](const std::string& line) { printed_ += line; };
  }

  std::string run(const std::string& text) {
    printed_.clear();
    run_scenario_text(text, "test.lua", host_);
    return printed_;
  }

  // What is left of a script's objects if it ends with a full collection.
  std::size_t live_megabytes_after(const std::string& text) {
    run(text + "; gc()");
    return total_used(heap_->occupancy()) / MB;
  }

  void expect_error(const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { run(text); }, ThrowsMessage<BadInput>(HasSubstr(message))) << text;
  }

  ScenarioHost host_;
  std::unique_ptr<Heap> heap_;
  std::vector<std::string> flags_;
  std::string printed_;
};

TEST_F(ScenarioTest, ObjectsLiveExactlyAsLongAsSomethingHoldsThem) {
  EXPECT_EQ(live_megabytes_after("local a = bytes(MB); b = bytes(2 * MB)"), 3);
  EXPECT_EQ(live_megabytes_after("local a = bytes(MB); a = nil; bytes(MB)"), 0);
  EXPECT_EQ(live_megabytes_after("do local a = bytes(MB) end; for _ = 1, 3 do bytes(MB) end"), 0);
  EXPECT_EQ(live_megabytes_after("local t = {bytes(MB), {bytes(MB)}}; t[1] = nil"), 1);
  EXPECT_EQ(live_megabytes_after("local r = refs(2); r[1] = bytes(MB); r[2] = r"), 1);
  EXPECT_EQ(live_megabytes_after("local r = refs(2); r[1] = bytes(MB); r[2] = r; r = nil"), 0);
  EXPECT_EQ(
      live_megabytes_after("local r = refs(1); r[1] = bytes(MB); local n = #r[1]; r[1] = nil"), 0);
  EXPECT_EQ(live_megabytes_after("collectgarbage('stop'); bytes(MB)"), 0);
  EXPECT_EQ(live_megabytes_after("local a = bytes(MB); release(a)"), 0);
  EXPECT_EQ(live_megabytes_after(R"(
    local co = coroutine.wrap(function() local a = bytes(MB); gc(); coroutine.yield() end)
    co())"),
            1);
}

TEST_F(ScenarioTest, TellsWhereAnObjectIsAndHowOld) {
  EXPECT_EQ(run(R"(
    local a = bytes(100)
    print(where(a), age(a), #a, a)
    bytes(5 * MB); bytes(5 * MB)
    print(where(a), age(a))
    gc()
    print(where(a)))"),
            "eden\t0\t100\tbytes(100)\nsurvivor\t1\nold\n");
}

TEST_F(ScenarioTest, AnOldArrayKeepsItsYoungElements) {
  EXPECT_EQ(run(R"(
    local r = refs(3)
    gc()
    r[2] = bytes(7)
    r[3] = r[2]
    bytes(5 * MB); bytes(5 * MB)
    print(#r, r[1], #r[2], where(r[2]), r[2] == r[3], r[2] == r))"),
            "3\tnil\t7\tsurvivor\ttrue\tfalse\n");
}

TEST_F(ScenarioTest, AnObjectIsOneTableKeyHoweverItIsReached) {
  EXPECT_EQ(run(R"(
    local r, a = refs(3), bytes(1)
    r[1], r[2] = a, bytes(2)
    gc()
    local names = {[a] = "a", [r[2]] = "b"}
    r[3] = bytes(3)
    names[r[3]] = "c"
    bytes(5 * MB); bytes(5 * MB)
    print(names[r[1]], names[r[2]], names[r[3]])
    gc()
    release(a)
    print(#r[1], names[r[2]], names[r[3]]))"),
            "a\tb\tc\n1\tb\tc\n");
}

TEST_F(ScenarioTest, IpairsWalksARefsArrayAsItDoesATable) {
  EXPECT_EQ(run(R"(
    local r = refs(2)
    for n = 1, 2 do
      r[n] = bytes(n + 4)
      for i, element in ipairs(r) do print(i, #element) end
    end
    for i, element in ipairs({"a", nil, "c"}) do print(i, element) end)"),
            "1\t5\n1\t5\n2\t6\n1\ta\n");
}

TEST_F(ScenarioTest, AFullCollectionUnloadsDeadMetadata) {
  run("local kept = metadata(MB); metadata(2 * MB); gc()");
  EXPECT_EQ(heap_->metadata().used, MB);
}

TEST_F(ScenarioTest, FlagsReachTheHostEvenIfNothingIsAllocated) {
  run("flags('-Xmx8m -Xms8m'); flags('-Xmn2m')");
  EXPECT_THAT(flags_, ElementsAre("-Xmx8m -Xms8m", "-Xmn2m"));
}

TEST_F(ScenarioTest, OutOfMemoryIsALuaError) {
  EXPECT_THAT(run("print(pcall(bytes, GB)); print(#bytes(5))"),
              AllOf(HasSubstr("false\tJava heap space"), testing::EndsWith("\n5\n")));
  for (const char* text : {"\nbytes(GB)", "\nerror(select(2, pcall(bytes, GB)))",
                           "\ncoroutine.wrap(function() bytes(GB) end)()"}) {
    EXPECT_THAT([&] { run(text); }, ThrowsMessage<OutOfMemory>(HasSubstr("test.lua:2:")));
  }
  expect_error("pcall(bytes, GB); error('another')", "another");
}

TEST_F(ScenarioTest, ErrorsNameTheFileTheLineAndTheCause) {
  expect_error("\n\nlocal = 1", "test.lua:3:");
  expect_error("\nassert(false, 'custom')", "test.lua:2: custom");
  expect_error("\nerror({})", "test.lua:2: table");
  expect_error("bytes(-1)", "test.lua:1: bad argument #1 to 'bytes' (-1 is outside");
  expect_error("bytes(MB / 3)", "use // or math.floor");
  expect_error("bytes（1）", "use ASCII");
  expect_error("bytes(1)[1] = 3", "only a refs() array can be indexed");
  expect_error("refs(1 << 31)", "0 to 2147483647");
  expect_error("refs(2)[0] = nil", "index 0 is outside 1 to 2");
  expect_error("return refs(2)[3]", "index 3 is outside 1 to 2");
  expect_error("return refs(2).size", "index size");
  expect_error("refs(2)[1] = 5", "not a number");
  expect_error("return bytes(2)[1]", "only a refs() array");
  expect_error("where({})", "object expected");
  expect_error("local a = bytes(1); release(a); age(a)", "released");
  expect_error("bytes(1)\nflags('-Xmx8m')", "test.lua:2: flags() must come before");
  expect_error("local function f() return 1 + f() end; f()", "stack overflow");
}

TEST_F(ScenarioTest, AScriptCannotLeaveItsSandbox) {
  EXPECT_EQ(run("print(io or os or package or debug or require or load or loadfile or dofile or "
                "string.dump, getmetatable(bytes(1)))"),
            "nil\tfalse\n");
  expect_error("setmetatable({}, {__gc = print})", "__gc");
  expect_error("\x1bLua", "binary chunk");
  EXPECT_EQ(run("print(setmetatable({}, {__index = function() return 7 end}).x)"), "7\n");
}

TEST_F(ScenarioTest, LuasOwnMemoryIsLimited) {
  host_.max_lua_bytes = 4 * MB;
  expect_error("local t = {}; while true do t[#t + 1] = {} end", "its limit is 4.0 MB");
  expect_error("local s = ('x'):rep(8 * MB)", "its limit is 4.0 MB");
}

TEST_F(ScenarioTest, TheHostCanStopAScriptWhateverItCatches) {
  int polls = 0;
  host_.poll = [&polls] {
    if (++polls == 20) throw std::logic_error("enough");
  };
  for (const char* text : {
           "while true do end",
           "while true do pcall(function() while true do end end) end",
           "while true do pcall(bytes, 1) end",
           "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
       }) {
    polls = 0;
    EXPECT_THROW(run(text), std::logic_error) << text;
  }
}

TEST_F(ScenarioTest, TheOutermostVariablesAreStillRootsAtTheEnd) {
  std::size_t roots = 0;
  host_.at_end = [&roots](MutatorThread& mutator) {
    mutator.inspect([&roots](const HeapView& heap) {
      heap.for_each_root([&roots](Object*& /*root*/, const MutatorThread* /*owner*/) { ++roots; });
    });
  };
  run("local a, t = bytes(1), {bytes(2)}; g = bytes(3); do local dead = bytes(4) end; bytes(5)");
  EXPECT_EQ(roots, 3);
}

TEST_F(ScenarioTest, RandomNumbersFollowTheSeed) {
  const std::string first = run("print(math.random(1 << 40))");
  EXPECT_EQ(run("print(math.random(1 << 40))"), first);
  host_.seed = -5;
  EXPECT_NE(run("print(math.random(1 << 40))"), first);
}

TEST_F(ScenarioTest, ReadsFilesAsPeopleSaveThem) {
  const std::string path = testing::TempDir() + "saved-" + std::to_string(getpid()) + ".lua";
  std::ofstream(path) << "\xEF\xBB\xBF#!/usr/bin/env gclab\r\n-- 大对象\r\nprint(#bytes(3))\r\nx()";
  EXPECT_THAT([&] { run_scenario(path, host_); }, ThrowsMessage<BadInput>(HasSubstr(".lua:4:")));
  EXPECT_EQ(printed_, "3\n");

  std::ofstream(path) << std::string(max_scenario_bytes + 1, ' ');
  EXPECT_THAT([&] { run_scenario(path, host_); }, ThrowsMessage<BadInput>(HasSubstr("16.0 MB")));
  std::remove(path.c_str());
}

}  // namespace
}  // namespace gclab
