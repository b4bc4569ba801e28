// From JVM flags to Options. One table of common flags, and the collectors' entries, drive
// parsing, checking and the reference.
//
// gclab's own settings are flags of that table too: --collector=NAME, --barrier=NAME,
// --tenuring=NAME, --space-alignment=SIZE, --collect-every=N and --verify. The last value of a flag
// wins and --collector beats -XX:+Use...GC, so appending to a list of flags overrides it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/options/collector_entry.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/support/machine.hpp>

namespace gclab {

using Collectors = std::span<const CollectorEntry>;

// What stands in where the flags are silent.
struct FlagDefaults {
  std::vector<std::string> flags = {};         // a scenario's, in the same form as the others
  std::optional<std::size_t> heap_bytes = {};  // a workload's, used if no flag sizes the heap
  std::size_t memory_bytes = available_memory_bytes();
  unsigned cpus = available_cpus();
};

struct IneffectiveFlag {
  std::string flag;  // as it was written
  std::string why;   // a clause: "parallel ignores it"
};

struct ParsedFlags {
  Options options;
  std::vector<std::string> flags;  // one to an element, @files read, the defaults' first
  std::vector<std::string> warnings;
  std::vector<IneffectiveFlag> ineffective;
  bool collector_chosen = false;  // by a flag
  bool heap_sized = false;        // likewise
};

// Each argument is a flag, an @file, an option string or a java command line. Throws BadInput with
// every error, one to a line. Whether the collector and the tenuring rule exist is the registry's
// to say. This knows the built-in collectors; CollectorRegistry::parse_flags() knows any.
ParsedFlags parse_flags(const std::vector<std::string>& arguments,
                        const FlagDefaults& defaults = {});

// The options of "-Xmx64m -XX:+UseSerialGC". If --collector names one that is not built in, its own
// flags are left for CollectorRegistry::make_heap() to read.
Options parse_options(std::string_view flags);

// Whether the flag is --collector=NAME, or an -XX:+Use...GC flag of an entry or of HotSpot.
bool chooses_collector(Collectors collectors, std::string_view flag);

// The single flags in `arguments`, unchecked. Throws BadInput for an @file that cannot be read.
// The names of the files that were read are appended to `files_read`.
std::vector<std::string> expand_flags(const std::vector<std::string>& arguments,
                                      std::vector<std::string>* files_read = nullptr);

// Whether a word of a command line is for parse_flags(): -X..., -D..., -verbose:gc, @file, a java
// command line, JAVA_OPTS=... and the like. False for gclab's own --flags, which a command line
// parser can declare.
bool is_jvm_flag(std::string_view word);

// Whether the word starts a java command line: java, /usr/bin/java, $JAVA.
bool is_java_launcher(std::string_view word);

// Whether the word after this one is its value, as after -cp and --add-opens.
bool takes_next_word(std::string_view word);

// "20m" as the JVM reads it: a decimal or 0x integer with at most one suffix out of k, m, g and t.
std::optional<std::size_t> parse_size(std::string_view text);

// The one line that names the flags without effect, or "" if there are none.
std::string describe(const std::vector<IneffectiveFlag>& flags);

// The flags for a terminal, and as the page docs/flags.md.
std::string flag_listing(Collectors collectors);
std::string flag_reference_page(Collectors collectors);

// The listing with the built-in collectors.
std::string flag_listing();

}  // namespace gclab
