# Makes figures.md from data/*.tsv.
def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
def geomean: map(log) | add / length | exp;
def shown: if . >= 100 then round elif . >= 10 then . * 10 | round / 10 else . * 100 | round / 100 end;
def row: "| " + (map(tostring) | join(" | ")) + " |";
def table($head; $rows): ($head, ($head | map("---")), $rows[] | row), "";

def runs_of($pattern): map(select(.contender | test("^(\($pattern))$")));
def by_work($experiment): map(select(.experiment == $experiment)) | group_by(.work)[];

# Of one work's runs: the contender matching `$theirs` that does best against `$ours`, by the median
# over repetitions of their figure over ours.
def duel($theirs; $ours; $metric):
  (runs_of($ours) | sort_by(.repetition) | map(.[$metric])) as $mine
  | select($mine != []) | runs_of($theirs) | group_by(.contender)
  | map(sort_by(.repetition)
        | {work: .[0].work, contender: .[0].contender, theirs: (map(.[$metric]) | median),
           ours: ($mine | median), ratio: ([map(.[$metric]), $mine] | transpose | map(select(all) | .[0] / .[1]) | median)})
  | min_by(.ratio) | values;

def hotspot: "java-parallel.*";
def serial: "serial( threads=1)?";
def measures:
  (("yardstick", "other_sizes") as $experiment
   | ({name: "Total pause: HotSpot's best Parallel / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "3, and 2"},
      {name: "Longest stop, likewise", theirs: hotspot, ours: "parallel", metric: "max_ms", target: "2.5, and 1.3"},
      {name: "Whole run, likewise", theirs: hotspot, ours: "parallel", metric: "wall_ms", target: "1.6, and 1"},
      {name: "Total pause: HotSpot's best Serial / `serial`", theirs: "java-serial.*", ours: "serial", metric: "total_ms", target: "2.5, and 1.5"},
      {name: "Total pause: `serial` / `parallel`, without `queue`", theirs: "serial", ours: "parallel", metric: "total_ms", works: "^(?!queue)", target: "1.6"},
      {name: "Likewise, on `queue`", theirs: "serial", ours: "parallel", metric: "total_ms", works: "^queue", target: "0.95"},
      {name: "Whole run: the better of jemalloc and Boehm / `parallel`", theirs: "jemalloc|boehm", ours: "parallel", metric: "wall_ms", target: "1.5, and 0.9"})
   | .experiment = $experiment),
  {experiment: "realistic", name: "Total pause: HotSpot's best Parallel / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "4.5, and 3.5"},
  {experiment: "realistic", name: "Whole run, likewise", theirs: hotspot, ours: "parallel", metric: "wall_ms", target: "1.3, and 0.9"},
  {experiment: "dumps", name: "A full collection: the JVM's own / `parallel`", theirs: hotspot, ours: "parallel", metric: "total_ms", target: "4, and 3"},
  {experiment: "immix", name: "Whole run: Boehm / `immix`", theirs: "boehm", ours: "immix", metric: "wall_ms", target: "2"},
  {experiment: "immix", name: "Total pause, likewise", theirs: "boehm", ours: "immix", metric: "total_ms"},
  {experiment: "cms", name: "Total pause: JDK 8's CMS / `cms`", theirs: "java-cms.*", ours: "cms", metric: "total_ms", target: "5, and 2.5"},
  {experiment: "cms", name: "Whole run, likewise", theirs: "java-cms.*", ours: "cms", metric: "wall_ms", target: "2, and 1"},
  {experiment: "cms_latency", name: "Request p99.9: JDK 8's CMS / `cms`", theirs: "java-cms.*", ours: "cms", metric: "p999_ms", target: "3"},
  {experiment: "g1", name: "Total pause: HotSpot's best G1 / `g1`", theirs: "java-g1.*", ours: "g1", metric: "total_ms", target: "4, and 2"},
  {experiment: "g1", name: "Longest stop, likewise", theirs: "java-g1.*", ours: "g1", metric: "max_ms", target: "3, and 1.5"},
  {experiment: "g1", name: "Whole run, likewise", theirs: "java-g1.*", ours: "g1", metric: "wall_ms", target: "1.5, and 0.9"},
  {experiment: "g1_latency", name: "Request p99.9: HotSpot's best G1 / `g1`", theirs: "java-g1.*", ours: "g1", metric: "p999_ms", target: "3"},
  {experiment: "only_heap_size", name: "Whole run: the best of HotSpot's Serial, Parallel and G1 / `parallel`", theirs: "java-.*", ours: "parallel", metric: "wall_ms", target: "1.3, and 0.9"},
  {experiment: "only_heap_size", name: "Likewise, if gclab's pages too have been touched before", theirs: "java-.*", ours: "parallel .*PreTouch", metric: "wall_ms"},
  {experiment: "threads", name: "Total pause of `parallel`: 1 thread / 2", theirs: "parallel threads=1", ours: "parallel threads=2", metric: "total_ms"},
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
        .duels | map(["`\(.work)`", .contender, (.theirs, .ours, .ratio | shown)]));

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

def study:
  [by_work("study")] as $works
  | ([$works[][].heap_multiple] | unique) as $multiples
  | ({name: "Total pause", metric: "total_ms"}, {name: "Whole run", metric: "wall_ms"}) as $m
  | "## Study. \($m.name): `serial` / `parallel`, by multiple of the minimum heap", "",
    table(["Workload", ($multiples[] | "\(.)x")];
          $works | map(["`\(.[0].work | split(" ")[0])`",
                        ($multiples[] as $x | map(select(.heap_multiple == $x and .[$m.metric] > 0))
                         | if (runs_of("serial") | length) == (runs_of("parallel") | length) and length > 0
                           then duel("serial"; "parallel"; $m.metric).ratio | shown else "-" end)]));

[inputs | {experiment: (input_filename | split("/")[-1] | rtrimstr(".tsv")), cells: split("\t")}]
| (map(.cells | select(.[0] == "work")) | max_by(length)) as $names  # older files lack the last columns
| map(select(.cells[0] != "work")
      | {experiment} + ([$names, .cells] | transpose | map({(.[0]): (.[1] | tonumber? // .)}) | add))
| "# Figures", "", "Made by `results/remake`. [The method](README.md) says how to read them.", "",
  ([results] | summary), work_done, tenfold, simulated, study, "## Each workload", "", ([results] | details)
