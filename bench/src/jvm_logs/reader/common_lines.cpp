#include "jvm_logs/reader/common_lines.hpp"

#include <algorithm>
#include <string>

namespace gclab::gc_log {
namespace {

struct Alias {
  std::string_view text;
  const char* name;
};

constexpr Alias announcements[] = {
    {"Using Serial", "Serial"},
    {"Using Parallel", "Parallel"},
    {"Using G1", "G1"},
    {"Using Concurrent Mark Sweep", "CMS"},
    {"Using The Z Garbage Collector", "ZGC"},
    {"Using Shenandoah", "Shenandoah"},
    {"Using Epsilon", "Epsilon"},
};

constexpr Alias collector_flags[] = {
    {"-XX:+UseSerialGC", "Serial"},         {"-XX:+UseParallelGC", "Parallel"},
    {"-XX:+UseParallelOldGC", "Parallel"},  {"-XX:+UseG1GC", "G1"},
    {"-XX:+UseConcMarkSweepGC", "CMS"},     {"-XX:+UseParNewGC", "ParNew"},
    {"-XX:+UseShenandoahGC", "Shenandoah"},
};

// Each is followed by " total" in a heap summary.
constexpr Alias young_generations[] = {
    {"def new generation", "Serial"}, {"DefNew", "Serial"},
    {"PSYoungGen", "Parallel"},       {"par new generation", "CMS (or ParNew)"},
    {"garbage-first heap", "G1"},
};

constexpr Alias summary_spaces[] = {
    {"eden space", "eden"}, {"from space", "survivor"}, {"the space", "old"},
    {"the  space", "old"},  {"object space", "old"},
};

// The JVM's own lines that tell nothing about pauses. They do not count as skipped.
constexpr std::string_view routine_lines[] = {
    // Heap summaries
    "to ", "tenured generation", "Tenured ", "ParOldGen ", "PSOldGen ", "PSPermGen ", "Metaspace ",
    "class space", "compacting perm gen", "No shared spaces", "ro space", "rw space", "}",
    // Policies and safepoints
    "AdaptiveSize", "PSAdaptiveSize", "avg_survived", "Application time:", "TLAB",
    "Entering safepoint", "Leaving safepoint",
    // Start-up
    "CardTable entry", "Large Page Support", "NUMA Support", "Compressed ",
    "Alignments:", "Heap Min Capacity", "Heap Initial Capacity", "Heap Max Capacity",
    "Heap address", "Pre-touch:", "CDS archive", "Narrow klass", "UseCompressedClassPointers",
    "Encoding Range", "Klass ", "Protection zone"};

unsigned read_thread_count(Cursor& in) {
  return static_cast<unsigned>(std::min<std::uint64_t>(in.integer().value_or(0), 1 << 16));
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

bool CommonLines::read(std::string_view message) {
  const Cursor in{message};
  return read_safepoint(in) || read_heap_summary(in) || starts_with_any(message, routine_lines) ||
         read_preamble(in);
}

bool CommonLines::read_safepoint(Cursor in) {
  if (in.skip("Total time for which application threads were stopped")) {
    const auto took_ms = in.skip_past("threads took: ") ? in.seconds_as_ms() : std::nullopt;
    builder_.safepoint_took(took_ms.value_or(0));
    return true;
  }
  if (!in.skip("Safepoint \"")) return false;
  const auto took_ns = in.skip_past("Reaching safepoint: ") ? in.decimal() : std::nullopt;
  builder_.safepoint_took(took_ns.value_or(0) / 1e6);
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
  for (const Alias& generation : young_generations) {
    if (!in.skip(generation.text)) continue;
    if (!trim(in.rest()).starts_with("total ")) return false;
    builder_.collector_is(generation.name);
    builder_.is_gc_log();
    return true;
  }
  return false;
}

bool CommonLines::read_preamble(Cursor in) {
  Run& run = builder_.run();
  const std::string_view line = in.rest();
  const auto announced = std::ranges::find(announcements, line, &Alias::text);
  if (announced != std::end(announcements)) {
    builder_.collector_is(announced->name);
    builder_.is_gc_log();
  } else if (in.skip("<verbosegc ")) {
    builder_.collector_is("OpenJ9");
  } else if (in.skip("CommandLine flags:")) {
    read_flags(in.rest());
  } else if (in.skip("Version: gclab ")) {
    run.runtime = "gclab " + std::string{in.rest()};
  } else if (in.skip("Version: ") && contains(line, "(release)")) {
    run.runtime = "JDK " + std::string{in.rest().substr(0, in.rest().find(' '))};
  } else if ((in.skip("OpenJDK ") || in.skip("Java HotSpot")) && in.skip_past("(1.")) {
    run.runtime = "JDK 1." + std::string{in.rest().substr(0, in.rest().find(')'))};
  } else if (in.skip("CPUs: ")) {
    in.skip_past("total, ");
    run.machine.cores = read_thread_count(in);
  } else if (in.skip("Parallel Workers: ")) {
    run.gc_threads = read_thread_count(in);
  } else if (in.skip("Memory: ")) {
    in.skip_past("physical ");
    if (const auto bytes = in.size()) run.machine.memory_bytes = *bytes;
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
    const auto chosen = std::ranges::find(collector_flags, flag, &Alias::text);
    if (chosen != std::end(collector_flags)) builder_.collector_is(chosen->name);
    if (flag == "-XX:+PrintGC") builder_.is_gc_log();
    Cursor in{flag};
    if (in.skip("-XX:ParallelGCThreads=") && run.collector != "java-serial") {
      run.gc_threads = read_thread_count(in);
    }
  }
}

}  // namespace gclab::gc_log
