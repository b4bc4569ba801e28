// The table of flags, written out for people.
#include <type_traits>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>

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

std::string names_in(const ForeignGroup& group) {
  std::string text;
  const auto add = [&text](const std::vector<std::string_view>& names, std::string_view suffix) {
    for (const std::string_view name : names) {
      text += fmt::format("{}`{}{}`", text.empty() ? "" : ", ", name, suffix);
    }
  };
  add(group.words, "");
  add(group.prefixes, "...");
  add(group.with_next, " ...");
  add(group.toggles, "");
  add(group.valued, "=");
  return text;
}

constexpr std::string_view page_opening = R"(# Flags

<!-- Written from the table in collectors/src/options/table.cpp. To update this page, run the
     test FlagReference.PageIsCurrent with GCLAB_UPDATE_DOCS=1. -->

gclab takes the flags of HotSpot's Serial and Parallel collectors, with JDK 8's meanings
([the rules](hotspot.md)). `gclab list flags` prints the same list.

- Flags apply from left to right, and the last value of each wins. `-XX:-Name` turns a switch off.
- A size is a whole number with at most one suffix out of `k`, `m`, `g` and `t`, in either case.
- One argument may hold a whole option string: `gclab run cache "$JAVA_OPTS"`.
- `@FILE` reads flags from a UTF-8 file of at most 1 MB. Quotes group words and `#` starts a comment.
- The command line wins over a scenario's `flags(text)`, which may name no file. A workload's own
  heap size applies only where no flag sizes the heap.
- A heap is at most 32 GB less 4 MB. With 6% more for side tables, it must fit the machine's and
  the cgroup's memory.
- All errors are reported at once, with status 2. Flags that have no effect under the chosen
  collector are named in one line on standard error.
)";

}  // namespace
}  // namespace flags

std::string flag_listing() {
  using namespace flags;
  std::string text;
  for (const Section& section : table()) {
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", section.title);
    for (const Flag& flag : section.flags) {
      text += fmt::format("  {:<36}{} [{}]\n", usage(flag), flag.meaning, default_of(flag));
    }
  }
  std::erase(text, '`');
  return text +
         "\nDefaults are in brackets. Well-known flags with no bearing here are accepted and "
         "named.\n";
}

std::string flag_reference_page() {
  using namespace flags;
  std::string page(page_opening);
  for (const Section& section : table()) {
    page += fmt::format("\n## {}\n\n| Flag | Default | Range | Meaning |\n|---|---|---|---|\n",
                        section.title);
    for (const Flag& flag : section.flags) {
      page += fmt::format("| `{}` | {} | {} | {} |\n", usage(flag), default_of(flag),
                          documented_range(flag), flag.meaning);
    }
  }
  page += "\n## Accepted without effect\n\nSo are `-Xlog` tags that gclab does not have, and ";
  page += "`filecount` and `filesize`.\n\n| Why | Flags |\n|---|---|\n";
  for (const ForeignGroup& group : foreign_groups()) {
    page += fmt::format("| {} | {} |\n", group.why, names_in(group));
  }
  page += "\n## Refused\n\nAn unknown flag, and a collector that gclab does not have:\n\n";
  for (const MissingCollector& missing : missing_collectors()) {
    page += fmt::format("- `-XX:+{}`: {}\n", missing.flag, missing.name);
  }
  return page;
}

}  // namespace gclab
