// Any flags are either refused as bad input, or give a heap that works.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "support/flag_prefix.hpp"
#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace {

using namespace gclab;

std::vector<std::string> flag_spellings() {
  std::vector<std::string> spellings;
  for (const flags::Section& section : flags::table()) {
    for (const flags::Flag& flag : section.flags) {
      if (flag.form != flags::Form::toggle) {
        spellings.push_back(" " + flag_prefix(flag));
        continue;
      }
      for (const char* sign : {" -XX:+", " -XX:-"})
        spellings.push_back(sign + std::string(flag.name));
    }
  }
  return spellings;
}

// A byte past ASCII stands for a whole flag. There is no @, which would have a file read.
std::string spell_flags(std::span<const std::uint8_t> bytes) {
  static const std::vector<std::string> spellings = flag_spellings();
  std::string text;
  for (const std::size_t byte : bytes) {
    if (byte >= 128 && byte - 128 < spellings.size()) {
      text += spellings[byte - 128];
    } else if (byte != '@') {
      text += static_cast<char>(byte);
    }
  }
  return text;
}

void use_heap(Options options) {
  options.launcher = std::make_shared<AbsentLauncher>();
  options.huge_pages = options.pre_touch = false;
  const std::unique_ptr<Heap> heap = builtin_collectors().make_heap(options);
  Mutator mutator(*heap);
  const Root<Bytes> kept{mutator, mutator.make_bytes(100)};
  kept->at(99) = 7;
  collect_young(mutator);
  collect_maximal(mutator);
  if (kept->at(99) != 7) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    use_heap(
        parse_flags({spell_flags({data, size})}, {.memory_bytes = 64 * MB, .cpus = 2}).options);
  } catch (const BadInput&) {
  }
  return 0;
}
