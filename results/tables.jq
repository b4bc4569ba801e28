# Makes figures.md from data/*.tsv.
def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
def geomean: map(log) | add / length | exp;
def shown: if . >= 100 then round elif . >= 10 then . * 10 | round / 10 else . * 100 | round / 100 end;
def row: "| " + (map(tostring) | join(" | ")) + " |";
def table($head; $rows): ($head, ($head | map("---")), $rows[] | row), "";

def runs_of($pattern): map(select(.contender | test("^(\($pattern))$")));
def by_work($experiment): map(select(.experiment == $experiment)) | group_by([.work, .heap_multiple])[];

# Of one work's runs: the contender matching `$theirs` that does best against `$ours`, by the median
# over repetitions of their figure over ours.
def duel($theirs; $ours; $metric):
  (runs_of($ours) | sort_by(.repetition) | map(.[$metric])) as $mine
  | select($mine != []) | runs_of($theirs) | group_by(.contender)
  | map(sort_by(.repetition)
        | {work: .[0].work, heap_multiple: .[0].heap_multiple, contender: .[0].contender, theirs: (map(.[$metric]) | median),
           ours: ($mine | median), ratio: ([map(.[$metric]), $mine] | transpose | map(select(all) | .[0] / .[1]) | median)})
  | min_by(.ratio) | values;

def hotspot: "java-parallel.*";
def serial: "serial( threads=1)?";
def realistic: "^(dictionary|compiler|index)";
def paced: "tempo .*Millis=0.3";
def measures:
  {experiment: "everyone", name: "Whole run: the best of HotSpot's Serial, Parallel and G1 / `tempo`", theirs: "java-(serial|parallel|g1).*", ours: "tempo", metric: "wall_ms", target: "2, and 0.95"},
  {experiment: "everyone", name: "Total pause, likewise", theirs: "java-(serial|parallel|g1).*", ours: "tempo", metric: "total_ms"},
  (("everyone", "other_sizes") as $experiment
   | {$experiment, name: "Whole run: jemalloc / `tempo`", theirs: "jemalloc", ours: "tempo", metric: "wall_ms", target: "2, and 0.9"}),
  {experiment: "study", name: "Total pause: the better of `serial` and `parallel` / `tempo`", theirs: "serial|parallel", ours: "tempo", metric: "total_ms", target: "2.2, and 0.9"},
  {experiment: "study", name: "Whole run, likewise", theirs: "serial|parallel", ours: "tempo", metric: "wall_ms", target: "1.15, and 0.9"},
  (("latency", "roomy_latency") as $experiment
   | {$experiment, name: "Request p99.9: HotSpot's best / `tempo` with a goal of 0.3 ms", theirs: "java-.*", ours: paced, metric: "p999_ms", target: "5, and 4"}),
  {experiment: "cold", name: "Whole run of `tempo`: fresh pages / touched ones", theirs: ".*-AlwaysPreTouch", ours: ".*[+]AlwaysPreTouch", metric: "wall_ms"},
  {experiment: "everyone", name: "Total pause: HotSpot's best G1 / `g1`", theirs: "java-g1.*", ours: "g1", metric: "total_ms", target: "4, and 2"},
  {experiment: "everyone", name: "Longest stop, likewise", theirs: "java-g1.*", ours: "g1", metric: "max_ms", target: "3, and 1.5"},
  {experiment: "everyone", name: "Whole run, likewise", theirs: "java-g1.*", ours: "g1", metric: "wall_ms", target: "1.5, and 0.9"},
  {experiment: "latency", name: "Request p99.9: HotSpot's best G1 / `g1`", theirs: "java-g1.*", ours: "g1.*", metric: "p999_ms", target: "3"},
  {experiment: "everyone", name: "Total pause: JDK 8's CMS / `cms`", theirs: "java-cms.*", ours: "cms", metric: "total_ms", target: "5, and 2.5"},
  {experiment: "everyone", name: "Whole run, likewise", theirs: "java-cms.*", ours: "cms", metric: "wall_ms", target: "2, and 1"},
  {experiment: "latency", name: "Request p99.9: JDK 8's CMS / `cms`", theirs: "java-cms.*", ours: "cms.*", metric: "p999_ms", target: "3"},
  {experiment: "everyone", name: "Whole run: Boehm / `immix`", theirs: "boehm", ours: "immix", metric: "wall_ms", target: "2"},
  {experiment: "everyone", name: "Whole run: the best of HotSpot's Serial, Parallel and G1 / `parallel`", theirs: "java-(serial|parallel|g1).*", ours: "parallel", metric: "wall_ms", target: "1.3, and 0.9"},
  {experiment: "everyone", name: "Whole run: the better of jemalloc and Boehm / `parallel`", theirs: "jemalloc|boehm", ours: "parallel", metric: "wall_ms", target: "1.5, and 0.9"},
  (("yardstick", "other_sizes") as $experiment
   | ({name: "Total pause: HotSpot's best Parallel / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "3, and 2"},
      {name: "Longest stop, likewise", theirs: hotspot, ours: "parallel", metric: "max_ms", target: "2.5, and 1.3"},
      {name: "Whole run, likewise", theirs: hotspot, ours: "parallel", metric: "wall_ms", target: "1.6, and 1"},
      {name: "Total pause, on the three shaped like real programs", theirs: hotspot, ours: "parallel", metric: "total_ms", works: realistic, target: "4.5, and 3.5"},
      {name: "Whole run, on those", theirs: hotspot, ours: "parallel", metric: "wall_ms", works: realistic, target: "1.3, and 0.9"},
      {name: "Total pause: HotSpot's best Serial / `serial`", theirs: "java-serial.*", ours: "serial", metric: "total_ms", target: "2.5, and 1.5"},
      {name: "Total pause: `serial` / `parallel`, without `queue`", theirs: "serial", ours: "parallel", metric: "total_ms", works: "^(?!queue)", target: "1.6"},
      {name: "Likewise, on `queue`", theirs: "serial", ours: "parallel", metric: "total_ms", works: "^queue", target: "0.95"})
   | .experiment = $experiment),
  {experiment: "dumps", name: "A full collection: the JVM's own / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "4, and 3"},
  {experiment: "threads", name: "Total pause of `parallel`, without `queue`: 1 thread / 2", theirs: "parallel threads=1", ours: "parallel threads=2", metric: "total_ms", works: "^(?!queue)", target: "1.6, and 1.15"},
  {experiment: "threads", name: "Total pause: `serial` / `parallel` with 8 threads", theirs: serial, ours: "parallel threads=8", metric: "total_ms", target: "0.77 at worst"},
  {experiment: "threads", name: "Total pause of `parallel`: 1 thread / 8", theirs: "parallel threads=1", ours: "parallel threads=8", metric: "total_ms"},
  {experiment: "busy", name: "Total pause: `serial` / `parallel`", theirs: serial, ours: "parallel threads=2", metric: "total_ms", target: "0.77 at worst"},
  {experiment: "busy", name: "Total pause of `parallel`: 1 thread / 2", theirs: "parallel threads=1", ours: "parallel threads=2", metric: "total_ms"},
  {experiment: "barriers", name: "Total pause: card table / slot log", theirs: ".*card-table", ours: ".*slot-log", metric: "total_ms"},
  {experiment: "barriers", name: "Whole run: card table / slot log", theirs: ".*card-table", ours: ".*slot-log", metric: "wall_ms"},
  {experiment: "shapes", name: "Total pause: HotSpot's best Parallel / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "1 at worst"};

def results:
  . as $runs | measures | . as $m
  | .duels = [$runs | by_work($m.experiment) | select(.[0].work | test($m.works // ""))
              | duel($m.theirs; $m.ours; $m.metric)]
  | select(.duels != []);

def summary:
  "## Ratios", "",
  table(["Experiment", "Measure", "Geometric mean", "Worst", "Target: mean, and worst"];
        map([.experiment, .name, (.duels | map(.ratio) | geomean | shown),
             (.duels | min_by(.ratio) | "\(.ratio | shown) (`\(.work | split(" ")[0])`)"), .target // ""]));

def details:
  .[] | "### \(.experiment): \(.name)", "",
  table(["Work", "Against", "Its ms", "Ours ms", "Ratio"];
        .duels | map(["`\(.work)`\((.heap_multiple | numbers | " at \(.)x") // "")", .contender, (.theirs, .ours, .ratio | shown)]));

def work_done:
  "## Work done, and memory", "",
  "On the yardstick. Tables and work stacks are a share of the 256 MB heap.", "",
  table(["Work", "Collector", "Young", "Full", "Million objects traced", "ns an object", "Tables and stacks"];
        [by_work("yardstick") | runs_of("serial"), runs_of("parallel")
         | ["`\(.[0].work)`", .[0].contender, (map(.young), map(.full) | median),
            (map(.objects / 1e6), map(.total_ms * 1e6 / .objects) | median | shown),
            "\(map(.side_table_bytes) | max / 2684354.56 | shown)%"]]);

def tenfold:
  "## Ten times the live data", "",
  "The growth of pause time for each object: total pause at ten times the data, heap and work, over ten times that at one.", "",
  table(["Workload", "`parallel`", "HotSpot's best Parallel", "Its pause / ours, small", "Large"];
        [by_work("tenfold") | duel(hotspot; "parallel"; "total_ms")]
        | group_by(.work | split(" ")[0])
        | map(sort_by(.ours)
              | ["`\(.[0].work | split(" ")[0])`",
                 (.[1].ours / .[0].ours / 10, .[1].theirs / .[0].theirs / 10, .[].ratio | shown)]));

def simulated:
  [by_work("simulated")
   | {work: .[0].work, measured: duel("parallel threads=1"; "parallel threads=2"; "total_ms").ratio}
     + (runs_of("parallel threads=1") | {two: (map(.simulated_2) | median), many: (map(.simulated_32) | median)})
   | .error = 100 * (.two / .measured - 1)]
  | select(. != [])
  | "## Simulated against measured", "",
    "Speed-up of `parallel`'s total pause over one thread, before the bandwidth ceiling. The error is \(map(.error | fabs) | add / length | round)% in the mean, whatever its sign.",
    "The targets are an error of 20% on each workload and 10% in the mean, and 16 with 32 workers on `cache` and `graph`.", "",
    table(["Work", "2 threads, measured", "2, simulated", "Error", "32, simulated"];
          map(["`\(.work)`", (.measured, .two | shown), "\(.error | round + 0)%", (.many | shown)]));

def short_name:
  sub(" JDK [^ ]*( -XX:[+]UseCompactObjectHeaders| compact[a-z ]*)?"; "") | sub(" -XX:MaxGCPauseMillis=0.3"; ", goal 0.3 ms") | sub(" -X.*"; "");

# For each contender on the server; of several JVMs, the one with the least tail.
def servers:
  (map(select(.experiment == "capacity")) | group_by(.contender)
   | map({(.[0].contender): (1600000 / (map(.wall_ms) | median))}) | add // {}) as $capacity
  | [map(select(.experiment | test("latency"))) | group_by([.experiment, .contender])[]
     | {experiment: .[0].experiment, contender: .[0].contender, name: (.[0].contender | short_name), runs: .}
     | .capacity = (if .experiment == "latency" then $capacity[.contender] else null end)
     | .p999_ms = (.runs | map(.p999_ms) | median)]
  | group_by([.experiment, .name]) | map(min_by(.p999_ms)) | sort_by([.experiment, .p999_ms]);

def server_table:
  "## Every contender on the server", "",
  "Capacity is in thousands of requests a second. The other columns are at 200,000 a second, for 8 seconds.", "",
  table(["Heap", "Contender", "Capacity", "Request p99.9, ms", "Stop p99, ms", "Longest stop, ms", "Full collections", "CPU, s"];
        servers | map([if .experiment == "latency" then "340 MB" else "640 MB" end, .contender,
                       ((.capacity | numbers | shown) // ""), (.p999_ms | shown),
                       (.runs | map(.p99_ms), map(.max_ms), map(.full), map(.cpu_ms | numbers / 1000)
                        | map(numbers) | if . == [] then "" else median | shown end)]));

def frontier:
  servers[] | select(.capacity)
  | [.name, .capacity, .p999_ms,
     if .name | test("^java") then "HotSpot" elif .name | test("jemalloc|boehm") then "Native" else "gclab" end]
  | @tsv;

def everyone:
  [by_work("everyone")] as $works
  | ({name: "Whole run", metric: "wall_ms"}, {name: "Total pause", metric: "total_ms"}) as $m
  | "## \($m.name) in ms, with only the heap's size given", "",
    table(["Contender", ($works[][0].work | "`\(.)`")];
          [$works[][].contender] | unique
          | map(. as $name | [$name, ($works[] | map(select(.contender == $name)[$m.metric] | numbers)
                                      | if . == [] then "" else median | shown end)]));

def variations($experiment; $pairs; ratio):
  [by_work($experiment)] | select(. != []) | . as $works
  | table(["Flag", (.[][0].work | "`\(split(" ")[0])`")];
          $pairs | map(. as [$changed, $default]
                       | ["`-XX:\($changed)`",
                          ($works[] | {runs: ., changed: ".*:\($changed)", default: ".*:\($default)"} | ratio | shown)]));

def techniques:
  "## What each technique is worth", "",
  "Total pause of `parallel` with [the flag](../docs/techniques.md), over that with its default. Above 1, the default is the faster.", "",
  variations("techniques";
             [("streaming", "prefetching" | ["TraversalOrder=\(.)", "TraversalOrder=adaptive"]),
              ["PrefetchQueueSize=4", "PrefetchQueueSize=32"],
              ("Leases", "SoloBatches", "NodeRuns" | ["-Use\(.)", "[+]Use\(.)"]),
              ["MaxPLABSize=4k", "MaxPLABSize=256k"]];
             . as $v | .runs | duel($v.changed; $v.default; "total_ms").ratio),
  "Likewise with 32 simulated workers.", "",
  variations("stealing";
             [("one", "half" | ["StealAmount=\(.)", "StealAmount=adaptive"]),
              ("random", "best-of-two" | ["StealVictim=\(.)", "StealVictim=next"])];
             . as $v | .runs | duel($v.default; $v.changed; "simulated_32").ratio);

[inputs | {experiment: (input_filename | split("/")[-1] | rtrimstr(".tsv")), cells: split("\t")}]
| (map(.cells | select(.[0] == "work")) | max_by(length)) as $names  # a file may lack the last columns
| map(select(.cells[0] != "work")
      | {experiment} + ([$names, .cells] | transpose | map({(.[0]): (.[1] | tonumber? // .)}) | add))
| if $ARGS.named.only == "frontier" then frontier else
    "# Figures", "", "Made by `results/remake`. [The method](README.md) says how to read them.", "",
    ([results] | summary), server_table, everyone, work_done, tenfold, simulated, techniques,
    "## Each workload", "", ([results] | details)
  end
