// The table of flags, written out for people.
#include <algorithm>
#include <array>
#include <type_traits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/options/flags.hpp>

#include "options/choice.hpp"
#include "options/table.hpp"
#include "options/value.hpp"

namespace gclab {
namespace flags {
namespace {

std::string_view placeholder(Form form) {
  switch (form) {
    case Form::number:
      return "N";
    case Form::size:
      return "SIZE";
    case Form::percentage:
      return "PERCENT";
    case Form::name:
      return "NAME";
    case Form::path:
      return "FILE";
    case Form::text:
      return ":WHAT";
    default:
      return "";
  }
}

std::string usage(const Flag& flag) {
  const std::string_view value = placeholder(flag.form);
  if (flag.form == Form::toggle) return fmt::format("-XX:+{}", flag.name);
  if (flag.is_xx()) return fmt::format("-XX:{}={}", flag.name, value);
  const bool apart = flag.name.starts_with("--") && !value.empty();
  return fmt::format("{}{}{}", flag.name, apart ? " " : "", value);
}

std::string default_of(const Flag& flag) {
  static const Settings untouched;
  return std::visit(
      [&flag](auto target) -> std::string {
        using Field = decltype(target);
        if (!flag.default_value.empty()) return std::string(flag.default_value);
        if constexpr (std::is_same_v<Field, bool Settings::*>) {
          return untouched.*target ? "on" : "off";
        } else if constexpr (std::is_same_v<Field, unsigned Settings::*> ||
                             std::is_same_v<Field, std::size_t Settings::*>) {
          return spell_number(flag.form, untouched.*target);
        } else {
          return "";
        }
      },
      flag.target);
}

// Leaves out a maximum that is only the size of the field.
std::string documented_range(Flag flag) {
  if (flag.range.max == std::numeric_limits<int>::max()) flag.range.max = Range{}.max;
  return spell_range(flag);
}

// In the order of FlagGroup.
constexpr std::array<std::string_view, 11> group_names{
    "collections", "barrier", "young_size",        "tenuring",     "age_table",     "generations",
    "resizing",    "goals",   "promotion_failure", "serial_rules", "parallel_rules"};

std::string_view name_of(FlagGroup group) {
  return group_names.at(static_cast<std::size_t>(group));
}

struct Row {
  std::string usage;
  std::string default_value;
  std::string range;
  std::string_view group;
  std::string meaning;
};

struct Chapter {
  std::string title;
  std::vector<Row> rows;
};

Row row_of(const Flag& flag) {
  return {usage(flag), default_of(flag), documented_range(flag),
          flag.scope.group ? name_of(*flag.scope.group) : "", std::string(flag.meaning)};
}

Row row_of(const CollectorFlag& flag) {
  using Type = CollectorFlag::Type;
  const bool usable = flag.default_value >= flag.min && flag.default_value <= flag.max;
  return {flag.type == Type::toggle
              ? fmt::format("-XX:+{}", flag.name)
              : fmt::format("-XX:{}={}", flag.name, flag.type == Type::size ? "SIZE" : "N"),
          usable ? spell_value(flag, flag.default_value) : "the collector's choice",
          spell_range(flag), "", std::string(flag.meaning)};
}

// The common flags, of which the first chapter is about choosing; then each collector's own.
std::vector<Chapter> chapters(Collectors collectors) {
  std::vector<Chapter> all;
  for (const Section& section : table()) {
    all.push_back({std::string(section.title), {}});
    for (const Flag& flag : section.flags) all.back().rows.push_back(row_of(flag));
  }
  for (const CollectorEntry& entry : collectors) {
    for (const std::string& flags : entry.chosen_by) {
      all.front().rows.push_back({flags, "", "", "", fmt::format("Choose `{}`", entry.name)});
    }
    if (!entry.flags.empty()) all.push_back({fmt::format("Flags of `{}`", entry.name), {}});
    for (const CollectorFlag& flag : entry.flags) all.back().rows.push_back(row_of(flag));
  }
  return all;
}

std::string groups_heeded(const CollectorEntry& entry) {
  if (!entry.heeds) return "all";
  std::vector<std::string_view> names;
  for (const FlagGroup group : *entry.heeds) names.push_back(name_of(group));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

bool is_claimed(Collectors collectors, std::string_view name) {
  const auto has_it = [name](const CollectorEntry& entry) {
    return std::ranges::find(entry.flags, name, &CollectorFlag::name) != entry.flags.end();
  };
  return is_choosing_toggle(collectors, name) || std::ranges::any_of(collectors, has_it);
}

std::string names_in(const ForeignGroup& group, Collectors collectors) {
  std::vector<std::string> spelt;
  const auto add = [&](const std::vector<std::string_view>& names, std::string_view suffix) {
    for (const std::string_view name : names) {
      if (!is_claimed(collectors, name)) spelt.push_back(fmt::format("`{}{}`", name, suffix));
    }
  };
  add(group.words, "");
  add(group.prefixes, "...");
  add(group.with_next, " ...");
  add(group.toggles, "");
  add(group.valued, "=");
  return fmt::to_string(fmt::join(spelt, ", "));
}

constexpr std::string_view page_opening = R"(# Flags

<!-- Written from collectors/src/options/table.cpp and the collectors' entries. To update this page,
     run the test FlagReference.PageIsCurrent with GCLAB_UPDATE_DOCS=1. -->

gclab takes the flags of HotSpot's Serial, Parallel and CMS collectors with JDK 8's meanings,
and G1's with JDK 17's. See [the rules](hotspot.md). `gclab list flags` prints the same list.

- Flags apply from left to right, and the last value of each wins. `-XX:-Name` turns a switch off.
- A size is a whole number, decimal or `0x` hexadecimal, with at most one suffix
  out of `k`, `m`, `g` and `t`, in either case.
- The command line wins over a scenario's `flags(text)`, which may name no file. A workload's own
  heap size applies only where no flag sizes the heap.
- A heap is at most 32 GB less 4 MB. With 6% more for side tables, it must fit the machine's and
  the cgroup's memory.
- All errors are reported at once, with status 2. Flags that have no effect under the chosen
  collector are named in one line on standard error.
- If no flag chooses a collector, `parallel` runs, though G1 is the default of JDK 9 and later. If the
  flags then tune another collector, a warning names the flag to add, such as `-XX:+UseG1GC`.

## Pasting flags

One argument, or a UTF-8 file named as `@FILE`, may hold any of these. Nothing in it is run.

| Form | Example | What counts |
|---|---|---|
| An option string | `gclab run cache "$JAVA_OPTS"` | Every flag |
| A command line | `nohup java -Xmx1g -jar app.jar --port 80` | The flags between `java` and the main class, `-jar` or `--module`. A later `-X` flag is the program's, and is named as without effect |
| Variables | `export JAVA_OPTS="$JAVA_OPTS -Xmx${HEAP:-1g}"` | The last value of each variable that holds flags, where it is used or else where it is set. Names are in upper case. The environment is not read |
| The same elsewhere | `set`, a Dockerfile's `ENV` and `ENTRYPOINT`, systemd's `Environment=` and `ExecStart=`, YAML's `JAVA_OPTS:` | Likewise |
| A JVM's own output | `CommandLine flags: ...`, `Picked up JAVA_TOOL_OPTIONS: ...` | Every flag |
| Elasticsearch's ranges | `8-13:-XX:+UseConcMarkSweepGC`, `14-:-Xmx1g` | The flags whose range includes JDK 17 |

- Quotes group words, `#` before a word starts a comment, and a backslash continues a line.
- Quotes in an `@FILE` are Java's: `\\`, `\"`, `\n`, `\r`, `\t` and `\f` are escapes, a continued line
  loses its indent, and the end of a line closes them. Elsewhere they are the shell's.
- As in Java, an `@FILE` may name a `-XX:VMOptionsFile`, but neither may name another of its kind.
- A file holds at most 1 MB, and all of them 4 MB. Variables expand to at most 1 MB.
)";

}  // namespace
}  // namespace flags

std::string flag_listing(Collectors collectors) {
  std::string text;
  for (const flags::Chapter& chapter : flags::chapters(collectors)) {
    text += chapter.title + '\n';
    for (const flags::Row& row : chapter.rows) {
      text += fmt::format("  {:<35} {}", row.usage, row.meaning);
      text += row.default_value.empty() ? "\n" : fmt::format(" [{}]\n", row.default_value);
    }
    text += '\n';
  }
  std::erase(text, '`');
  return text +
         "Defaults are in brackets. Well-known flags with no bearing here are accepted and "
         "named.\n";
}

std::string flag_reference_page(Collectors collectors) {
  using namespace flags;
  std::string page(page_opening);
  for (const Chapter& chapter : chapters(collectors)) {
    page += fmt::format("\n## {}\n\n| Flag | Default | Range | Group | Meaning |\n", chapter.title);
    page += "|---|---|---|---|---|\n";
    for (const Row& row : chapter.rows) {
      page += fmt::format("| `{}` | {} | {} | {} | {} |\n", row.usage, row.default_value, row.range,
                          row.group, row.meaning);
    }
  }
  page += "\n## Who heeds what\n\nEvery collector heeds a common flag that has no group. A ";
  page += "collector's own flag\ntakes the place of a common flag of the same name.\n\n";
  page += "| Collector | Groups that it heeds |\n|---|---|\n";
  for (const CollectorEntry& entry : collectors) {
    page += fmt::format("| `{}` | {} |\n", entry.name, groups_heeded(entry));
  }
  page += "\n## Accepted without effect\n\nSo are `-Xlog` tags that gclab does not have, and ";
  page += "`-Xlog:async`.\n\n| Why | Flags |\n|---|---|\n";
  for (const ForeignGroup& group : foreign_groups()) {
    page += fmt::format("| {} | {} |\n", group.why, names_in(group, collectors));
  }
  page += "\n## Refused\n\nAn unknown flag, and a collector that gclab does not have:\n\n";
  for (const MissingCollector& missing : missing_collectors()) {
    if (is_claimed(collectors, missing.flag)) continue;
    page += fmt::format("- `-XX:+{}`: {}\n", missing.flag, missing.name);
  }
  return page;
}

}  // namespace gclab
