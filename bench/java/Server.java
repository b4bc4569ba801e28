import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The twin of gclab's workload server: the same objects, schedule and checksum. */
final class Server {
  static final class Part {
    final Part next;
    final byte[] text;

    Part(Part next, byte[] text) { this.next = next; this.text = text; }
  }

  static final class Session {
    final byte[] profile;
    long balance;

    Session(Workloads.Random random) {
      profile = new byte[32 + random.below(480)];
      balance = random.next();
    }
  }

  final long seed;
  final int parts;
  final Session[] table;
  final Object[] locks = new Object[64];

  Server(long seed, int sessions, int requestKb) {
    this.seed = new Workloads.Random(seed).next();
    parts = requestKb * 1024 / 64;
    table = new Session[sessions];
    Workloads.Random random = new Workloads.Random(this.seed);
    Arrays.setAll(table, i -> new Session(random));
    Arrays.setAll(locks, i -> new Object());
  }

  /** A warm-up is not paced, so that it takes no longer than its work. */
  static long run(Map<String, Long> p, boolean isPaced, DoubleBuffer latenciesMs)
      throws InterruptedException {
    Server server = new Server(p.get("seed"), p.get("sessions").intValue(), p.get("request_kb").intValue());
    return server.run(p.get("mutators").intValue(), isPaced ? 1e9 / p.get("rate") : 0, latenciesMs);
  }

  long serve(int number) {
    Workloads.Random random = new Workloads.Random(new Workloads.Random(seed + number).next());
    Part response = null;
    for (int i = 0; i < parts; i++) {
      byte[] text = new byte[5 + random.below(64)];
      text[0] = (byte) (i & 127);
      response = new Part(response, text);
    }
    int index = random.below(table.length);
    Session fresh = new Session(random);
    synchronized (locks[index % locks.length]) {
      fresh.balance += table[index].balance;
      table[index] = fresh;
    }
    long sum = 0;
    for (; response != null; response = response.next) {
      sum = Workloads.mix(sum, response.text.length + response.text[0]);
    }
    return sum;
  }

  /** Fills in each request's latency, counted from when it was due. */
  long run(int mutators, double intervalNs, DoubleBuffer latenciesMs) throws InterruptedException {
    AtomicInteger next = new AtomicInteger();
    AtomicLong total = new AtomicLong();
    long start = System.nanoTime();
    Thread[] threads = new Thread[mutators];
    Arrays.setAll(threads, i -> new Thread(() -> {
      long sum = 0;
      for (int number; (number = next.getAndIncrement()) < latenciesMs.capacity(); ) {
        long due = start + (long) (number * intervalNs);
        for (long wait; (wait = due - System.nanoTime()) > 0; ) LockSupport.parkNanos(wait);
        sum += serve(number);
        latenciesMs.put(number, (System.nanoTime() - due) / 1e6);
      }
      total.addAndGet(sum);
    }));
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    long balances = 0;
    for (Session session : table) balances = Workloads.mix(balances, session.balance);
    return total.get() + balances;
  }
}
