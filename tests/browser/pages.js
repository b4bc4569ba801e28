// Makes the reports that the test opens, in the current folder: of real runs, of logs, and of
// results that stand for other collectors.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");

const markup = "<img src=x onerror=alert(1)>";
const MB = 1 << 20;
const troubled = ["east.log", "north.log", "west.log"];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function writeLogs() {
  const marked = (i) => `[${i}.5s][info][gc,phases] GC(${i}) </script>${markup} 1.000ms
[${i}.5s][info][gc] GC(${i}) Pause Full (</script>${markup}) ${20 + i}M->9M(64M) ${2 + (i % 7)}.5ms\n`;
  fs.writeFileSync(`${markup}.log`, times(20, marked).join(""));
  const young = (i) => `GC(${i}) Pause Young (Allocation Failure) 20M->9M(64M) 2.500ms\n`;
  const full = "GC(100000) Pause Full (Ergonomics) 60M->9M(64M) 80.000ms\n";
  fs.writeFileSync("long.log", times(100000, young).join("") + full);
  const leaking = (i) =>
    `[${i + 1}.000s][info][gc] GC(${i}) Pause Full (Ergonomics) 60M->${20 + 2 * i}M(64M) ${9 + i}.0ms\n`;
  fs.writeFileSync("leak.log", times(20, leaking).join(""));
  const asked = "[21.000s][info][gc] GC(20) Pause Full (System.gc()) 60M->58M(64M) 30.0ms\n";
  for (const name of troubled) fs.writeFileSync(name, times(20, leaking).join("") + asked);
  fs.writeFileSync("idle.log", "Using Serial\n");
}

// A result of 1.3 s whose pauses are those that `pauseAt` gives, one every 100 ms.
function result(collector, pauseAt, more = {}) {
  const pauses = times(12, (i) => ({ stop: i, start_ms: 50 + 100 * i, ...pauseAt(i) }));
  const run = { format: 1, version: "0.1.0", workload: "cache", status: "done", checksum: "1" };
  return { ...run, collector, wall_ms: 1300, pauses, ...more };
}

const markRegion = () =>
  result("mark-region", (i) => ({
    kind: "full",
    duration_ms: 5 + (i % 4),
    before: { blocks: 24 * MB, large: 6 * MB },
    after: { blocks: (8 + i) * MB, large: 4 * MB },
    capacity_after: { blocks: 26 * MB, large: 6 * MB },
    wasted_after: { blocks: (i * MB) / 4, large: 0 },
    gauges: [
      { name: "fragmentation", value: i / 40, unit: "share" },
      { name: "largest free block", value: (12 - i) * MB, unit: "bytes" },
    ],
  }));

function regional() {
  const names = [
    ["young", "Pause Young (Concurrent Start)"],
    ["cycle", "Pause Remark"],
    ["mixed", "Pause Young (Mixed)"],
  ];
  const pauseAt = (i) => ({
    kind: names[i % 3][0],
    name: names[i % 3][1],
    duration_ms: 2 + (i % 5),
    before: { eden: 10 * MB, old: (5 + i) * MB },
    after: { eden: 0, old: (6 + i) * MB },
    regions_before: { eden: 10, survivor: 1, old: 5 + i, humongous: 2 },
    regions_after: { eden: 0, survivor: 2, old: 6 + i, humongous: 1 },
    region_map: { region_bytes: MB, roles: "OCCHH..SS--", liveness: "93599009400" },
    gauges: [{ name: "predicted pause", value: 3 + (i % 4), unit: "ms" }],
  });
  const phase = (name, start_ms, duration_ms) => ({ name, start_ms, duration_ms, cpu_ms: 20 });
  return result("regional", pauseAt, {
    concurrent: times(4, (i) => [
      phase("Concurrent Mark", 55 + 300 * i, 95),
      phase("Concurrent Rebuild Remembered Sets", 157 + 300 * i, 40),
    ]).flat(),
    stalls: [420, 425, 1000].map((start_ms) => ({ start_ms, duration_ms: 12 })),
  });
}

// The longest stop is of pauses 2 and 3. The longest collection is pause 6, just before pause 7.
function backToBack() {
  const special = {
    2: { duration_ms: 50 },
    3: { kind: "full", stop: 2, start_ms: 300, duration_ms: 60 },
    6: { kind: "full", duration_ms: 95 },
  };
  const pauseAt = (i) => ({
    kind: "young",
    cause: "=1+1",
    duration_ms: 2,
    before: { constructor: 9 * MB, "=old": 4 * MB },
    after: { constructor: 0, "=old": 5 * MB },
    ...special[i],
  });
  return result("back-to-back", pauseAt);
}

// Twelve collectors in five heaps, twice each. One of them runs on several threads.
function writeSweep(folder) {
  const names = `serial parallel immix g1 cms tempo boehm java-serial java-parallel java-g1 java-zgc
    java-shenandoah`.split(/\s+/);
  const cells = names.flatMap((name, place) =>
    (name === "parallel" ? [1, 2, 4] : [2]).map((threads) => ({ name, place, threads })),
  );
  fs.mkdirSync(folder);
  for (const [position, { name, place, threads }] of cells.entries()) {
    for (const heap of [16, 24, 32, 48, 64]) {
      for (const repetition of [1, 2]) {
        const cost =
          ((1 + repetition / 300) * (6 + place) * (name === "g1" ? 6e4 / heap ** 3 : 24 / heap)) /
          threads ** 0.7;
        const pauseAt = (i) => {
          const duration_ms = cost * (0.5 + i / 12);
          const worker = {
            objects: 1e5 / threads,
            steals: threads - 1,
            busy_ms: 0.8 * duration_ms,
            idle_ms: 0.2 * duration_ms,
          };
          return { kind: "young", duration_ms, workers: times(threads, () => worker) };
        };
        const percentiles = ["p50", "p90", "p99", "p999", "p9999", "max"];
        const latency = Object.fromEntries(
          percentiles.map((key, i) => [`${key}_ms`, (cost * 3 ** i) / 100]),
        );
        const trial = {
          contender: name,
          setting: [],
          threads,
          heap_bytes: heap * MB,
          position,
          repetition,
        };
        const run = result(name, pauseAt, {
          ...{ parameters: { entries: 200000, operations: 4000000 }, gc_threads: threads, trial },
          ...{ latency: { requests: 1e5, ...latency }, wall_ms: 1300 + 12 * cost },
          ...(name === "parallel" &&
            heap === 24 && {
              simulated_speed_up: [2, 4, 32].map((workers) => ({
                workers,
                speed_up: workers ** 0.8,
              })),
            }),
          ...(name === "cms" && heap === 16 && { status: "out_of_memory", out_of_memory: true }),
        });
        fs.writeFileSync(`${folder}/${position}-${heap}-${repetition}.json`, JSON.stringify(run));
      }
    }
  }
}

// Costs that lie far apart, one of which is zero.
function writeExtremes(folder) {
  fs.mkdirSync(folder);
  const costs = Object.entries({ mine: 1, g1: 2, serial: 90, epsilon: 0 });
  for (const [position, [contender, duration_ms]] of costs.entries()) {
    for (const heap of [16, 32]) {
      const run = result(contender, () => ({ kind: "young", duration_ms }), {
        workload: "trees",
        trial: { contender, setting: [], heap_bytes: heap * MB, position, repetition: 1 },
        ...(duration_ms === 0 && { pauses: [] }),
      });
      fs.writeFileSync(`${folder}/${contender}-${heap}.json`, JSON.stringify(run));
    }
  }
}

function makePages(program) {
  const gclab = (words, ...more) =>
    execFileSync(program, [...words.split(" "), ...more], { stdio: "pipe" });
  const small = "cache entries=20000 ops=400000";
  gclab(`run ${small} -Xmx16m -XX:ParallelGCThreads=2 --json run.json --html run.html`);
  gclab(
    `compare ${small} --collectors serial,parallel --threads 1,2 --heaps 2m,16m,24m --runs 2 --out experiment`,
  );
  const builtIn = "serial,parallel,parallel-serial-old,cms,g1,immix,tempo";
  gclab(`compare ${small} --collectors ${builtIn} --heaps 6m --runs 1 --out built-in`);
  writeLogs();
  gclab("report --html troubles.html", ...troubled);
  gclab("report --html markup.html", `./${markup}.log`);
  gclab("report --html mixed.html run.json", `./${markup}.log`);
  for (const log of ["long", "idle", "leak"]) gclab(`report ${log}.log --html ${log}.html`);
  for (const run of [markRegion(), regional(), backToBack()]) {
    fs.writeFileSync(`${run.collector}.json`, JSON.stringify(run));
    gclab(`report ${run.collector}.json --html ${run.collector}.html`);
  }
  writeSweep("sweep");
  gclab("report sweep --html sweep.html");
  writeExtremes("extremes");
  gclab("report extremes --html extremes.html");
  gclab("report extremes/serial-16.json extremes/serial-32.json --html alone.html");
  fs.writeFileSync("elsewhere.html", "<!DOCTYPE html><meta charset=utf-8><title>Elsewhere</title>");
}

module.exports = { makePages, markup };
