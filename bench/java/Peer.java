import java.util.HashMap;
import java.util.Map;

/**
 * Runs a workload as gclab's peer: once to warm up, then a System.gc() that marks the start in the
 * GC log, then the timed run. Unlike Workloads.main, it reports that run's CPU time too.
 *
 * <p>Usage: java Peer NAME [key=value ...]. The exit status is 3 on running out of memory.
 */
public final class Peer {
  static long cpuMicros() {
    return ProcessHandle.current().info().totalCpuDuration().get().toNanos() / 1000;
  }

  static long run(String name, Map<String, Long> parameters) throws InterruptedException {
    switch (name) {
      case "shapes": return Shapes.run(parameters);
      default: return Workloads.runOnAllMutators(name, parameters);
    }
  }

  public static void main(String[] args) throws InterruptedException {
    Runtime runtime = Runtime.getRuntime();
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      int status = error instanceof OutOfMemoryError ? 3 : 1;
      try {
        error.printStackTrace();
      } finally {
        runtime.halt(status);
      }
    });
    Map<String, Long> parameters = new HashMap<>();
    for (int i = 1; i < args.length; i++) {
      String[] pair = args[i].split("=");
      parameters.put(pair[0], Long.parseLong(pair[1]));
    }
    cpuMicros(); // loads its classes
    run(args[0], parameters);

    System.gc();
    long cpuBefore = cpuMicros();
    long start = System.nanoTime();
    long checksum = run(args[0], parameters);
    long wall = (System.nanoTime() - start) / 1000;
    long cpu = cpuMicros() - cpuBefore;
    System.out.println(String.format("checksum %016x wall_us %s cpu_us %s", checksum, wall, cpu));
  }
}
