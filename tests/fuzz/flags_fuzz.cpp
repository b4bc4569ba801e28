// Any flags are either refused as bad input, or give a heap that works.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "options/start_script.hpp"
#include "support/flag_prefix.hpp"
#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace {

using namespace gclab;

std::vector<std::string> flag_spellings() {
  std::vector<std::string> spellings{
      "java ",    " -jar ",     " -cp ", "export ", "JAVA_OPTS=",    "JAVA_OPTS+=",  "$JAVA_OPTS",
      "${HEAP:-", "%HEAP%",     "HEAP=", "\n8-13:", "\n9-:",         "ENTRYPOINT [", "Environment=",
      "ENV ",     "Picked up ", "0x",    "\\\n",    "gc::filecount="};
  const CollectorRegistry registry = builtin_collectors();
  for (const CollectorEntry& entry : registry.collectors()) {
    for (const std::string& flags : entry.chosen_by) spellings.push_back(" " + flags);
    for (const CollectorFlag& flag : entry.flags) {
      const bool is_toggle = flag.type == CollectorFlag::Type::toggle;
      spellings.push_back((is_toggle ? " -XX:-" : " -XX:") + std::string(flag.name) +
                          (is_toggle ? "" : "="));
    }
  }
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

// A byte past ASCII, with the next one, stands for a whole flag or a piece of a start script.
std::string spell_flags(std::span<const std::uint8_t> bytes) {
  static const std::vector<std::string> spellings = flag_spellings();
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] >= 128 && i + 1 < bytes.size()) {
      const std::size_t high = bytes[i];
      text += spellings[(high * 256 + bytes[++i]) % spellings.size()];
    } else {
      text += static_cast<char>(bytes[i]);
    }
  }
  return text;
}

// As a scenario's flags, so that no file is read. The flags that come out are passed on to other
// runs, where they must mean the same.
Options parse_twice(const std::vector<std::string>& arguments) {
  const ParsedFlags first =
      parse_flags({}, {.flags = arguments, .memory_bytes = 64 * MB, .cpus = 2});
  try {
    if (parse_flags({}, {.flags = first.flags, .memory_bytes = 64 * MB}).flags != first.flags)
      std::abort();
  } catch (const BadInput&) {
    std::abort();
  }
  return first.options;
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
  const std::string text = spell_flags({data, size});
  try {
    flags::read_start_script(text, flags::Quoting::argfile);
    is_jvm_flag(text);
    use_heap(parse_twice({text}));
  } catch (const BadInput&) {
  }
  return 0;
}
