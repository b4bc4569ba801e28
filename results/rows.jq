# One row for each stored run that finished: the data from which tables.jq makes the figures.
def rounded: if . == null then null else . * 1000 | round / 1000 end;
def work: [.workload, (.trial.setting[] | select(startswith("-") | not))] | join(" ");
def flags: .trial.setting | map(select(startswith("-")));
def common_flags: map(flags) | reduce .[] as $each (.[0]; . - (. - $each));
def contender($common):
  [.collector, .runtime, (.trial.threads | values | "threads=\(.)"), (flags - $common)[]]
  | map(values) | join(" ");

["work", "contender", "heap_multiple", "repetition", "young", "full", "total_ms", "max_ms", "wall_ms",
 "objects", "side_table_bytes", "p999_ms", "concurrent_cpu_ms", "simulated_2", "simulated_32",
 "p99_ms", "cpu_ms"],
([[inputs | select(.status == "done")] | group_by(work)[] | common_flags as $common | .[]
  | [work, contender($common),
     .trial.heap_multiple, .trial.repetition, .summary.young, .summary.full,
     (.summary.total_ms, .summary.max_ms, .wall_ms | rounded),
     ([.pauses[].workers[]?.objects] | add), .side_table_bytes,
     (.latency.p999_ms, ([.concurrent[]?.cpu_ms] | add) | rounded),
     ((2, 32) as $n | [.simulated_speed_up[]? | select(.workers == $n)][0].speed_up | rounded),
     (.summary.p99_ms, .cpu_ms | rounded)]]
 | sort[])
| @tsv
