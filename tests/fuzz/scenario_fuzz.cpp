// Whatever a script passes to the bindings, it gets a result or an error, and the heap stays sound.
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/scenario.hpp>

namespace {

using namespace gclab;

// Each takes a variable and two values.
constexpr std::array statements{"{0} = bytes({1})",
                                "{0} = refs({1})",
                                "{0} = metadata({1})",
                                "{0} = {1}",
                                "{0}[{1}] = {2}",
                                "{0} = ({1})[{2}]",
                                "{0} = #({1})",
                                "{0} = where({1})",
                                "{0} = age({1})",
                                "{0} = {{{1}, {2}}}",
                                "{0} = tostring({1}) .. tostring({1} == {2})",
                                "{0} = getmetatable({1})",
                                "{0} = setmetatable({{}}, {{__gc = {1}, __index = {2}}})",
                                "{0} = coroutine.wrap({1})({2})",
                                "{0} = ({1})({2})",
                                "for i, v in ipairs({1}) do {0} = v end",
                                "table.move({0}, 1, 3, 2, {1})",
                                "table.sort({0}, {1})",
                                "flags({1})",
                                "gc({1})",
                                "collectgarbage()"};

constexpr std::array variables{"a", "b", "c", "d"};

constexpr std::array values{"a",
                            "b",
                            "c",
                            "d",
                            "nil",
                            "true",
                            "0",
                            "1",
                            "2",
                            "3",
                            "-1",
                            "255",
                            "1.5",
                            "0/0",
                            "'2'",
                            "{}",
                            "KB",
                            "300 * KB",
                            "3 * MB",
                            "1 << 31",
                            "gc",
                            "bytes",
                            "refs",
                            "where",
                            "refs(3)",
                            "bytes(9)",
                            "math.mininteger",
                            "math.maxinteger",
                            "'-XX:+UseSerialGC'",
                            "'--collect-every=2 --barrier=card-table'"};

// Four bytes make a statement. Errors are caught, so that later statements meet what they left.
std::string spell_script(std::span<const std::uint8_t> bytes) {
  std::string script = "local a, b, c, d\n";
  for (; bytes.size() >= 4; bytes = bytes.subspan(4)) {
    const std::string statement =
        fmt::format(fmt::runtime(statements[bytes[0] % statements.size()]),
                    variables[bytes[1] % variables.size()], values[bytes[2] % values.size()],
                    values[bytes[3] % values.size()]);
    script += "pcall(function() " + statement + " end)\n";
  }
  return script + "gc()";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::unique_ptr<Heap> heap;
  const auto open_heap = [&heap](const std::vector<std::string>& flags) -> Heap& {
    const std::vector<std::string> own{
        "-Xms4m -Xmx4m --verify -XX:ParallelGCThreads=1 -XX:-UseTransparentHugePages"};
    heap = builtin_collectors().make_heap(parse_flags(own, {.flags = flags}).options);
    return *heap;
  };
  try {
    run_scenario_text(spell_script({data, size}), "fuzz.lua", {.open_heap = open_heap});
  } catch (const BadInput&) {
  }
  return 0;
}
