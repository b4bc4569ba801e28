// The only user of CLI11. It cannot declare -Xmx20m and would split -verbose:gc into letters, so
// JVM flags are taken out first and the rest is parsed strictly.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/near_miss.hpp>

#include "cli/commands.hpp"
#include "run/peers/peers.hpp"
#include "system/process.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

using Words = std::vector<std::string>;
using Word = const std::string&;

bool is_long_option(const std::string& word) { return word.starts_with("--"); }

// A mistyped flag goes to the flags' parser too, which knows what it may have meant.
bool looks_like_jvm_flag(const std::string& word) {
  return is_jvm_flag(word) || (word.size() > 1 && word[0] == '-' && word[1] != '-' && word != "-h");
}

// CLI11 would first take the 2 of `--thraeds 2` for an operand, and complain of that.
[[noreturn]] void refuse_unknown_option(CLI::App& app, const std::string& name) {
  Words known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const auto meant = near_miss(name, known);
  throw BadInput(fmt::format("unknown option {}{}; see `{} --help`", name,
                             meant ? " (did you mean " + *meant + "?)" : "", app.get_name()));
}

// The JVM flags go to `target`, if the command has one.
void parse(CLI::App& app, const Words& words, Target* target = nullptr) {
  Words rest;
  Words flags;
  bool after_java = false;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const std::string name = word->substr(0, word->find('='));
    const CLI::Option* option = is_long_option(name) ? app.get_option_no_throw(name) : nullptr;
    // After `java`, all but gclab's options and key=value pairs belong to that command line.
    const bool is_javas =
        after_java && option == nullptr && (name == *word || is_long_option(name));
    if (option != nullptr && option->get_items_expected_max() != 0) {
      const bool value_follows =
          *word == name && word + 1 != words.end() && !is_long_option(word[1]);
      rest.push_back(value_follows ? name + '=' + *++word : *word);
      if (rest.back().size() <= name.size() + 1) {
        throw BadInput(fmt::format("{0} needs a value: {0} {1}", name, option->get_type_name()));
      }
    } else if (target != nullptr && (looks_like_jvm_flag(*word) || is_javas)) {
      after_java |= is_java_launcher(*word);
      flags.push_back(*word);
      if (takes_next_word(*word) && word + 1 != words.end()) flags.push_back(*++word);
    } else {
      if (is_long_option(name) && option == nullptr) refuse_unknown_option(app, name);
      rest.push_back(*word);
    }
  }
  rest.insert(rest.end(), word, words.end());
  if (target != nullptr) target->flags = expand_flags(flags, &target->files);
  app.parse(Words(rest.rbegin(), rest.rend()));  // CLI11 takes words from the back
}

// An option whose values `accept` converts. Its complaint is shown after the option's name.
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const char* type, const char* help,
                        const std::function<void(Word)>& accept) {
  return app.add_option(name)->description(help)->type_name(type)->each([=](Word value) {
    try {
      accept(value);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: {}", name.substr(0, name.find(',')), error.what()));
    }
  });
}

// As a share, from "5" or "5%".
double parse_percent(std::string text, double least, double most) {
  if (text.ends_with('%')) text.pop_back();
  return parse_real(text, least, most) / 100;
}

void add_file(CLI::App& app, const char* name, std::string& path, const char* help) {
  app.add_option(name, path, help)->type_name("FILE");
}

// One of gclab's own settings, which joins the JVM flags as NAME=VALUE.
void add_setting(CLI::App& app, Target& target, Word name, const char* type, const char* help) {
  add_parsed(app, name, type, help, [&target, name](Word value) {
    target.flags.push_back(name + '=' + value);
  })->take_all();
}

void add_target(CLI::App& app, Target& target, const char* help) {
  app.add_option("TARGET", target.name, help)->type_name("")->required();
  const auto assign = [&target](Word word) { target.assign(word); };
  app.add_option("PARAMETER")
      ->description("key=value; `gclab list workloads` shows the keys")
      ->expected(-1)
      ->allow_extra_args()
      ->take_all()
      ->each(assign);
  add_setting(app, target, "--barrier", "NAME", "The write barrier: slot-log or card-table");
  add_setting(app, target, "--tenuring", "NAME", "A tenuring rule in place of the collector's own");
  add_setting(app, target, "--space-alignment", "SIZE",
              "The grain of the spaces; 64k gives JDK 6's geometry");
  add_setting(app, target, "--collect-every", "N", "Collect after every N allocations");
  app.add_flag_callback(
      "--verify", [&target] { target.flags.emplace_back("--verify"); },
      "Check the heap before and after each collection");
  app.footer(
      "JVM flags such as -Xmx256m may stand anywhere or come from an @file; `gclab list flags`\n"
      "shows them all.\n\n" +
      app.get_footer());
}

void add_simulation(CLI::App& app, SimulationRequest& simulation) {
  CLI::Option* threads =
      add_parsed(app, "--simulate-threads", "2,8,32",
                 "Repeat the run with so many GC threads, under a virtual clock",
                 [&simulation](Word list) { simulation.workers = parse_threads(list); });
  add_parsed(
      app, "--simulate-bandwidth", "GB/S", "The simulated memory's ceiling (default 200)",
      [&simulation](Word rate) { simulation.bandwidth_gb_per_s = parse_real(rate, 0.1, 1e6); })
      ->needs(threads);
}

constexpr const char* target_or_suite =
    "A workload's name, a .lua scenario, a .hprof dump, or `all` for the whole suite";

ExitStatus parse_run_command(CLI::App& app, const Words& words, const Registry& registry) {
  RunOptions options;
  Target& target = options.request.target;
  Inspection& inspection = options.request.inspection;
  std::string text_file;  // how an experiment hands each run the text with which it began
  add_setting(app, target, "--collector", "NAME",
              "A collector or peer from `gclab list collectors`");
  app.add_option("--java", options.request.java, "The JVM of a java-* peer")->type_name("PATH");
  add_file(app, "--json", options.json, "Write the result; - is standard output");
  add_file(app, "--html", options.html, "Write a report");
  add_file(app, "--trace", options.trace, "Write a trace for Perfetto");
  add_file(app, "--heap-dump", inspection.heap_dump,
           "Write an HPROF dump at the end, or when memory first runs out");
  app.add_option("--scenario-text", text_file)->group("");
  app.add_flag("--no-pauses{false}", options.request.keeps_pauses)->group("");
  app.add_flag("--explain", options.request.explain, "Give the reason for each decision");
  app.add_flag("--histogram", inspection.histogram, "Count objects and bytes by type");
  app.add_flag("--predict-speed-up", inspection.predict_speed_up,
               "Model how far the live heap's shape lets tracing scale");
  add_simulation(app, options.request.simulation);
  add_target(app, target, "A workload's name, a .lua scenario, or a .hprof heap dump");
  parse(app, words, &target);
  target.read_file(text_file);
  return run_command(registry, std::move(options));
}

void add_matrix(CLI::App& app, Matrix& matrix) {
  add_target(app, matrix.target, target_or_suite);
  add_parsed(app, "--collectors,--collector", "A,B",
             "Collectors and peers (default serial,parallel)",
             [&matrix](Word list) { matrix.contenders = parse_contenders(list); });
  add_parsed(app, "--threads", "1,2", "Numbers of GC threads",
             [&matrix](Word list) { matrix.threads = parse_threads(list); });
  add_simulation(app, matrix.simulation);
  add_parsed(app, "--heaps", "256m,2x", "Heap sizes, or multiples of the minimum heap",
             [&matrix](Word list) { matrix.heaps = parse_heaps(list); });
  add_parsed(app, "--vary", "NAME=V1,V2", "A flag or workload parameter to vary; repeatable",
             [&matrix](Word text) { matrix.vary(parse_variation(text)); })
      ->take_all();
  add_parsed(app, "--java", "PATH",
             "A JVM for the Java peers, then any flags of its own; repeatable",
             [&matrix](Word jvm) { matrix.jvms.push_back(jvm); })
      ->take_all();
}

ExitStatus parse_compare_command(CLI::App& app, const Words& words, const Registry& registry) {
  CompareOptions options;
  add_matrix(app, options.matrix);
  add_parsed(app, "--min-heap", "SIZE", "The minimum heap, instead of searching for it",
             [&](Word size) { options.minimum_heap_bytes = parse_heap_bytes(size); });
  add_parsed(app, "--runs", "N", "Runs of each cell (default 5)",
             [&](Word n) { options.runs = static_cast<unsigned>(parse_integer(n, 1, 10'000)); });
  add_parsed(app, "--precision", "PERCENT", "Add runs until pause and run time are this precise",
             [&](Word percent) { options.precision = parse_percent(percent, 0.01, 100); });
  add_parsed(
      app, "--max-runs", "N", "The limit for --precision, in each cell (default 50)",
      [&](Word n) { options.max_runs = static_cast<unsigned>(parse_integer(n, 1, 10'000)); });
  add_parsed(app, "--timeout", "SECONDS", "Stop a run that takes longer, and go on",
             [&](Word seconds) { options.matrix.timeout = parse_timeout(seconds); });
  app.add_option("--out", options.out, "The folder for results and report (default gclab-out)")
      ->type_name("DIR");
  add_parsed(app, "--baseline", "DIR",
             "End with status 1 if significantly worse than these results",
             [&](Word folder) { options.baseline = {folder}; });
  add_parsed(app, "--tolerance", "PERCENT", "The loss that --baseline lets pass (default 5)",
             [&](Word percent) { options.tolerance = parse_percent(percent, 0, 1000); });
  add_parsed(app, "--job", "CELL.RUN", "Make one run and no report; --print-jobs uses it",
             [&](Word text) { options.only_job = parse_job_number(text); });
  app.add_flag("--print-jobs", options.print_jobs,
               "Print a command for each run instead of running it");
  app.add_flag("--again", options.again, "Measure a finished experiment afresh, in a subfolder");
  app.add_flag("--details", options.details, "Show every table and verdict");
  parse(app, words, &options.matrix.target);
  return compare_command(registry, std::move(options));
}

ExitStatus parse_report_command(CLI::App& app, const Words& words, const Registry& /*registry*/) {
  ReportOptions options;
  app.add_option("FILE_OR_DIR", options.paths,
                 "A result, a GC log, a folder of them, or - for standard input")
      ->type_name("")
      ->required();
  add_file(app, "--json", options.json, "Write the run, or for several runs the cells");
  add_file(app, "--csv", options.csv, "Write a row for each cell");
  app.add_option("--csv-per", options.csv_per, "Or a row for each run, or for each pause")
      ->check(CLI::IsMember({"cell", "run", "pause"}).description(""))
      ->type_name("run|pause")
      ->needs("--csv");
  add_file(app, "--html", options.html, "Write a page with charts");
  add_file(app, "--trace", options.trace, "Write one run as a trace for Perfetto");
  app.add_option("--figures", options.figures, "Write each chart as SVG, and its data as CSV")
      ->type_name("DIR");
  app.add_flag("--details", options.details, "Show every table and verdict");
  parse(app, words);
  return report_command(options);
}

ExitStatus parse_min_heap_command(CLI::App& app, const Words& words, const Registry& registry) {
  Matrix matrix;
  add_target(app, matrix.target, target_or_suite);
  add_parsed(app, "--collector", "NAME", "A collector or peer (default parallel)",
             [&](Word name) { matrix.contenders = {name}; });
  add_parsed(app, "--java", "PATH", "The JVM for a Java peer, then any flags of its own",
             [&](Word jvm) { matrix.jvms = {jvm}; });
  add_parsed(app, "--timeout", "SECONDS", "Count a heap as too small if a run in it takes longer",
             [&](Word seconds) { matrix.timeout = parse_timeout(seconds); });
  parse(app, words, &matrix.target);
  return min_heap_command(registry, std::move(matrix));
}

void list_collectors(const CollectorRegistry& registry) {
  fmt::print("Collectors:\n");
  for (const CollectorEntry& collector : registry.collectors()) {
    fmt::print("  {:<20} {}\n", collector.name, collector.description);
  }
  fmt::print("\nPeers:\n");
  for (const Peer& peer : all_peers()) fmt::print("  {:<20} {}\n", peer.name, peer.description);
}

void list_workloads(const WorkloadRegistry& registry) {
  fmt::print("Workloads, with their parameters' defaults and the heap that goes with those:\n");
  for (const Workload& workload : registry.workloads()) {
    fmt::print("\n  {}: {}\n", workload.name, workload.description);
    for (const Parameter& parameter : workload.parameters) {
      fmt::print("    {:<24} {}\n", fmt::format("{}={}", parameter.name, parameter.fallback),
                 parameter.description);
    }
    fmt::print("    default heap: {} MB\n",
               workload.default_heap_bytes(workload.parse_arguments({})) / MB);
  }
}

ExitStatus parse_list_command(CLI::App& app, const Words& words, const Registry& registry) {
  std::string what;
  app.add_option("WHAT", what, "collectors, workloads or flags")->type_name("");
  parse(app, words);
  if (what == "collectors") {
    list_collectors(registry.collectors);
  } else if (what == "workloads") {
    list_workloads(registry.workloads);
  } else if (what == "flags") {
    fmt::print("{}", flag_listing(registry.collectors.collectors()));
  } else if (what.empty()) {
    list_collectors(registry.collectors);
    fmt::print("\n");
    list_workloads(registry.workloads);
    fmt::print("\n`gclab list flags` shows the JVM flags.\n");
  } else {
    throw BadInput(fmt::format("cannot list '{}'; choose collectors, workloads or flags", what));
  }
  return ExitStatus::done;
}

struct Command {
  std::string_view name;
  const char* summary;
  ExitStatus (*parse_and_execute)(CLI::App&, const Words&, const Registry&);
  std::string_view examples;
};

constexpr auto commands = std::to_array<Command>({
    {"run", "Run a workload or a scenario under one collector", parse_run_command, R"(
  gclab run cache --collector serial -Xmx256m -verbose:gc
  gclab run examples/scenarios/cache-clear.lua --explain
  gclab run graph mutators=2 '-Xlog:gc*:file=gc.log' --html graph.html
  gclab run trees @production.flags --json -)"},
    {"compare", "Compare collectors over repeated runs, with confidence intervals",
     parse_compare_command, R"(
  gclab compare cache
  gclab compare all --heaps 1.5x,2x,4x --threads 1,2
  gclab compare trees --collectors parallel,java-parallel,jemalloc -Xms256m -Xmx256m
  gclab compare cache --collectors parallel --vary SurvivorRatio=2,8
  gclab compare all --print-jobs | parallel -j1 && gclab report gclab-out)"},
    {"report", "Report on stored results and on HotSpot's GC logs", parse_report_command, R"(
  gclab report gc.log --html report.html
  gclab report gclab-out --csv -
  zcat gc.log.gz | gclab report - --json -)"},
    {"min-heap", "Find the smallest heap in which a workload finishes", parse_min_heap_command, R"(
  gclab min-heap cache
  gclab min-heap trees depth=16 --collector serial)"},
    {"list", "List the collectors, workloads or flags", parse_list_command, R"(
  gclab list workloads
  gclab list flags)"},
});

void print_overview() {
  fmt::print("gclab: a testbed for parallel garbage collection\n\n");
  fmt::print("Usage: gclab COMMAND ...\n       gclab COMMAND --help\n       gclab --version\n\n");
  fmt::print("Commands:\n");
  for (const Command& command : commands) fmt::print("  {:<10}{}\n", command.name, command.summary);
  fmt::print("\nExamples:");
  for (const Command& command : commands) {
    fmt::print("{}", command.examples.substr(0, command.examples.find('\n', 1)));
  }
  fmt::print("\n\nExit status: 0 done, 1 failed, 2 bad input, 3 out of memory, 4 heap damaged.\n");
}

ExitStatus execute(const Command& command, const Words& words, const Registry& registry) {
  CLI::App app(command.summary, fmt::format("gclab {}", command.name));
  app.footer(fmt::format("Examples:{}", command.examples));
  try {
    return command.parse_and_execute(app, words, registry);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return ExitStatus::done;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string text = error.what();
    throw BadInput(text.substr(0, text.find(':')) + " is given more than once");
  } catch (const CLI::ParseError& error) {
    throw BadInput(fmt::format("{}; see `{} --help`", error.what(), app.get_name()));
  }
}

}  // namespace

ExitStatus execute_command_line(const Registry& registry, Words words) {
  const auto name = std::ranges::find_if(words, [](Word word) {
    return word == "--version" || !looks_like_jvm_flag(word);  // `java` has a --version too
  });
  if (name == words.end()) throw BadInput("no command given; see `gclab --help`");
  std::rotate(words.begin(), name, name + 1);
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  const std::string& first = words.front();
  const auto* command = std::ranges::find(commands, first, &Command::name);
  if (command != commands.end())
    return execute(*command, {words.begin() + 1, words.end()}, registry);
  if (first == "--help" || first == "-h" || first == "help") {
    print_overview();
  } else if (first == "--version") {
    fmt::print("gclab {} ({})\n", version(), build_description());
  } else {
    Words names(commands.size());
    std::ranges::transform(commands, names.begin(), &Command::name);
    throw BadInput(
        fmt::format("unknown command '{}'; start with one of {}", first, fmt::join(names, ", ")));
  }
  return ExitStatus::done;
}

}  // namespace gclab
