import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs a workload as gclab's peer: once to warm up, then a System.gc() that marks the start in the
 * GC log, then the timed run. Unlike Workloads.main, it reports that run's CPU time too.
 *
 * <p>Usage: java Peer NAME [key=value ...]. The exit status is 3 on running out of memory. The
 * latencies of any requests go to the file that the property "latencies" names, as the machine's
 * own doubles.
 */
public final class Peer {
  /** From the kernel's count of 10 ms ticks, since JDK 8 has no ProcessHandle. */
  static long cpuMicros() throws IOException {
    String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * 10_000;
  }

  static long run(String name, Map<String, Long> parameters, boolean isTimed, ByteBuffer latenciesMs)
      throws InterruptedException {
    switch (name) {
      case "shapes": return Shapes.run(parameters);
      case "server": return Server.run(parameters, isTimed, latenciesMs.asDoubleBuffer());
      default: return Workloads.runOnAllMutators(name, parameters);
    }
  }

  public static void main(String[] args) throws InterruptedException, IOException {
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
    // Outside the heap, as gclab's are.
    int latencyBytes = Double.BYTES * parameters.getOrDefault("requests", 0L).intValue();
    ByteBuffer latenciesMs = ByteBuffer.allocateDirect(latencyBytes).order(ByteOrder.nativeOrder());
    cpuMicros(); // loads its classes
    run(args[0], parameters, false, latenciesMs);

    System.gc();
    long cpuBefore = cpuMicros();
    long start = System.nanoTime();
    long checksum = run(args[0], parameters, true, latenciesMs);
    long wall = (System.nanoTime() - start) / 1000;
    long cpu = cpuMicros() - cpuBefore;
    try (FileChannel file = new FileOutputStream(System.getProperty("latencies")).getChannel()) {
      while (latenciesMs.hasRemaining()) file.write(latenciesMs);
    }
    System.out.println(String.format("checksum %016x wall_us %s cpu_us %s", checksum, wall, cpu));
  }
}
