#include "jvm_logs/reader/common_lines.hpp"

#include <algorithm>
#include <string>

#include <gclab/heap/units.hpp>

namespace gclab::gc_log {
namespace {

struct Alias {
  std::string_view text;
  const char* name;
};

constexpr Alias summary_spaces[] = {
    {"eden space", "eden"}, {"from space", "survivor"}, {"the space", "old"},
    {"the  space", "old"},  {"object space", "old"},
};

// The JVM's own lines that tell nothing about pauses. They do not count as skipped.
constexpr std::string_view routine_lines[] = {
    // Heap summaries
    "to ", "tenured generation", "Tenured ", "ParOldGen ", "PSOldGen ", "PSPermGen ", "Metaspace ",
    "concurrent mark-sweep", "concurrent-mark-sweep", "region size", "class space",
    "compacting perm gen", "No shared spaces", "ro space", "rw space", "}",
    // Policies and safepoints
    "AdaptiveSize", "PSAdaptiveSize", "avg_survived", "Application time:", "TLAB",
    "Entering safepoint", "Leaving safepoint",
    // Start-up
    "CardTable entry", "Large Page Support", "NUMA Support", "Compressed ",
    "Alignments:", "Heap Min Capacity", "Heap Initial Capacity", "Pre-touch:", "CDS archive",
    "Narrow klass", "UseCompressedClassPointers", "Encoding Range", "Klass ", "Protection zone"};

unsigned read_thread_count(Cursor& in) {
  return static_cast<unsigned>(std::min<std::uint64_t>(in.integer().value_or(0), 1 << 16));
}

std::size_t read_bytes(Cursor& in, std::size_t unit) {
  return std::min<std::size_t>(in.integer().value_or(0), GB * MB / unit) * unit;
}

// " 8192K, 85% used [0x...,0x...,0x...)": the bottom and the top give the exact use.
SpaceUsage read_summary_space(const char* name, Cursor in) {
  in.skip_spaces();
  SpaceUsage space{name, 0, in.size().value_or(0)};
  in.skip_past("[");
  const std::uint64_t bottom = in.address().value_or(0);
  in.skip(",");
  in.skip_spaces();
  const std::uint64_t top = in.address().value_or(0);
  if (top >= bottom) space.used = std::min<std::size_t>(top - bottom, space.capacity);
  return space;
}

}  // namespace

bool CommonLines::read(std::string_view message, const Stamp& stamp) {
  const Cursor in{message};
  const bool known = read_safepoint(in) || read_shortage(in, stamp) || read_heap_summary(in) ||
                     read_start(in, stamp) || (builder_.timeline().at_start() && read_setting(in));
  if (known) builder_.timeline().stamp(stamp);
  return known;
}

bool CommonLines::is_routine(std::string_view message) {
  return starts_with_any(message, routine_lines);
}

bool CommonLines::read_safepoint(Cursor in) {
  if (in.skip("Total time for which application threads were stopped: ")) {
    const auto total_ms = in.seconds_as_ms();
    const auto wait_ms = in.skip_past("threads took: ") ? in.seconds_as_ms() : std::nullopt;
    builder_.safepoint_took(wait_ms.value_or(0), total_ms.value_or(0));
    return true;
  }
  if (!in.skip("Safepoint ") || !in.skip_past("Reaching safepoint: ")) return false;
  const auto wait_ms = in.decimal(1e-6);
  const auto total_ms = in.skip_past("Total: ") ? in.decimal(1e-6) : std::nullopt;
  builder_.safepoint_took(wait_ms.value_or(0), total_ms.value_or(0));
  return true;
}

// ZGC's "Allocation Stall (main) 55.125ms", and Shenandoah's reasons to collect.
bool CommonLines::read_shortage(Cursor in, const Stamp& stamp) {
  const bool relocation = in.skip("Relocation Stall (");
  if (relocation || in.skip("Allocation Stall (")) {
    const std::size_t name_end = in.rest().rfind(") ");
    in.advance(name_end == std::string_view::npos ? 0 : name_end + 2);
    const auto duration_ms = in.decimal();
    builder_.timeline().stamp(stamp);
    if (duration_ms && in.skip("ms")) builder_.add_stall(*duration_ms, relocation);
  } else if (in.skip("Out Of Memory (")) {
    builder_.ran_out_of("Java heap space");
  } else if (in.skip("Trigger: ") || (in.skip("Trigger (") && in.skip_past("): "))) {
    const auto request = in.skip_past("GC request ") ? in.parenthesised() : std::nullopt;
    builder_.trigger = request.value_or(in.skip("Handle Allocation") ? "Allocation Failure" : "");
  } else {
    return false;
  }
  return true;
}

bool CommonLines::read_heap_summary(Cursor in) {
  Occupancy& final = builder_.run().final;
  if (in.rest() == "Heap") {
    in_exit_summary_ = true;
    final.clear();
    return true;
  }
  if (in.skip("{Heap before") || in.skip("Heap before") || in.skip("Heap after")) {
    in_exit_summary_ = false;
    return true;
  }
  for (const Alias& space : summary_spaces) {
    if (!in.skip(space.text)) continue;
    // The permanent generation's space has the same name as old's, and follows it.
    if (in_exit_summary_ && find_space(final, space.name) == nullptr) {
      final.push_back(read_summary_space(space.name, in));
    }
    return true;
  }
  Cursor other = in;  // of a collector that HotSpot lacks: "blocks space 8192K, 85% used"
  if (in_exit_summary_ && other.skip_past(" ") && other.skip("space ") && other.size()) {
    builder_.is_gc_log();
    return true;
  }
  const auto first_line = look_up(&Vocabulary::summaries, in.rest());
  if (!first_line) return false;
  in.advance(first_line->text.size());
  in.skip_spaces();
  if (!in.skip("total ") && !in.skip("used ")) return false;
  builder_.has_words_of(*first_line.vocabulary);
  builder_.is_gc_log();
  return true;
}

bool CommonLines::read_start(Cursor in, const Stamp& stamp) {
  Run& run = builder_.run();
  if (in.skip("Using ")) {
    const auto named = std::ranges::find(vocabularies(), in.rest(), &Vocabulary::title);
    if (named == vocabularies().end() || in.done()) return false;
    builder_.collector_is(std::string(named->collector));
    builder_.is_gc_log();
    builder_.timeline().stamp(stamp);
    builder_.timeline().jvm_starts(Part::Start::certain);
  } else if (in.skip("<verbosegc ")) {
    builder_.refuse("this is a log of OpenJ9, and gclab reads those of HotSpot");
  } else if (in.skip("CommandLine flags:") ||
             (begins(in.rest(), "-XX:") && contains(in.rest(), "-XX:+PrintCommandLineFlags") &&
              contains(in.rest(), "-XX:MaxHeapSize="))) {
    read_flags(in.rest());
  } else if ((in.skip("OpenJDK ") || in.skip("Java HotSpot")) && in.skip_past("(1.")) {
    run.runtime = "JDK 1." + std::string{in.rest().substr(0, in.rest().find(')'))};
    builder_.timeline().stamp(stamp);
    builder_.timeline().jvm_starts(Part::Start::likely);  // each rotated file repeats it
  } else {
    return false;
  }
  return true;
}

bool CommonLines::read_setting(Cursor in) {
  Run& run = builder_.run();
  const std::string_view line = in.rest();
  if (in.skip("Version: gclab ")) {
    run.runtime = "gclab " + std::string{in.rest()};
  } else if (in.skip("Version: ") && contains(line, "(release)")) {
    run.runtime = "JDK " + std::string{in.rest().substr(0, in.rest().find(' '))};
  } else if (in.skip("CPUs: ")) {
    in.skip_past("total, ");
    run.machine.cores = read_thread_count(in);
  } else if (in.skip("Parallel Workers: ")) {
    run.gc_threads = read_thread_count(in);
  } else if (in.skip("Memory: ")) {
    in.skip_past("physical ");
    if (const auto bytes = in.size()) run.machine.memory_bytes = *bytes;
  } else if (in.skip("Heap Max Capacity: ") || in.skip("Max Capacity: ")) {
    run.max_heap_bytes = in.size().value_or(0);
  } else if (in.skip("Heap address: ") && in.skip_past("size: ")) {
    if (run.max_heap_bytes == 0) run.max_heap_bytes = read_bytes(in, MB);
  } else if (in.skip("Heap Region Size: ") || in.skip("Heap region size: ")) {
    builder_.region_bytes = in.size().value_or(0);
  } else {
    return false;
  }
  return true;
}

void CommonLines::read_flags(std::string_view flags) {
  Run& run = builder_.run();
  run.flags.clear();
  for (flags = trim(flags); !flags.empty();) {
    const std::string_view flag = flags.substr(0, flags.find(' '));
    flags = trim(flags.substr(flag.size()));
    run.flags.emplace_back(flag);
    builder_.find(&Vocabulary::flags, flag);
    if (flag == "-XX:+PrintGC") builder_.is_gc_log();
    Cursor in{flag};
    if (in.skip("-XX:ParallelGCThreads=")) run.gc_threads = read_thread_count(in);
    if (in.skip("-XX:MaxHeapSize=")) run.max_heap_bytes = read_bytes(in, 1);
  }
}

}  // namespace gclab::gc_log
