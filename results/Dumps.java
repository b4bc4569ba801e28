import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.source.util.JavacTask;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Runs a real program until its heap is large, and keeps it there for results/dumps.
 *
 * <p>Usage: java Dumps PROGRAM. Each line of input is "gc", or else a file to dump the heap to. It
 * answers each with "done".
 */
public final class Dumps {
  /** Parses and type-checks the core of JavaFX. */
  static Object javac() throws Exception {
    FileSystem zip = FileSystems.newFileSystem(Path.of("/usr/share/openjfx/lib/src.zip"));
    List<Path> sources;
    try (Stream<Path> files = Files.walk(zip.getPath("/"))) {
      sources = files.filter(file -> file.toString().matches("/javafx.(base|graphics)/.*/.*\\.java")).sorted().toList();
    }
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, null);
    List<String> options = List.of("-proc:none", "-classpath", "", "--should-stop=ifError=FLOW");
    JavacTask task = (JavacTask) compiler.getTask(
        null, manager, diagnostic -> {}, options, null, manager.getJavaFileObjectsFromPaths(sources));
    return List.of(task, task.parse(), task.analyze());
  }

  /** Fills a database in memory with two indexed tables, and updates some of their rows. */
  static Object h2() throws Exception {
    Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop");
    try (Statement sql = connection.createStatement()) {
      sql.execute("""
          CREATE TABLE customers(id INT PRIMARY KEY, name VARCHAR UNIQUE, city VARCHAR, since DATE);
          CREATE TABLE orders(id INT PRIMARY KEY, customer INT REFERENCES customers, item VARCHAR,
                              price DECIMAL(9, 2), placed TIMESTAMP);
          CREATE INDEX ON orders(item);
          CALL RAND(1);
          INSERT INTO customers
            SELECT X, 'Customer ' || X, 'City ' || FLOOR(RAND() * 900), DATE '2000-01-01' + MOD(X, 7000)
            FROM SYSTEM_RANGE(0, 49999);
          INSERT INTO orders
            SELECT X, FLOOR(RAND() * 50000), 'Item ' || FLOOR(RAND() * 30000), RAND() * 1000,
                   DATEADD(MINUTE, X, TIMESTAMP '2020-01-01 00:00:00')
            FROM SYSTEM_RANGE(1, 250000);
          UPDATE orders SET price = price * 0.9 WHERE MOD(customer, 10) = 0;
          """);
    }
    return connection;
  }

  /** Parses modules of its own standard library, and indexes their syntax trees by name. */
  static Object jython() throws Exception {
    ScriptEngine python = new ScriptEngineManager().getEngineByName("python");
    python.eval("""
        import ast, collections, zipfile
        trees, uses = {}, collections.defaultdict(list)
        library = zipfile.ZipFile('/usr/share/java/jython.jar')
        for name in sorted(library.namelist()):
            if name.endswith('.py') and name.count('/') == 1 and name < 'Lib/n':
                trees[name] = ast.parse(library.read(name))
                for node in ast.walk(trees[name]):
                    if isinstance(node, ast.Name):
                        uses[node.id].append((name, node))
        """);
    return python;
  }

  public static void main(String[] args) throws Exception {
    Object state = switch (args[0]) {
      case "javac" -> javac();
      case "h2" -> h2();
      case "jython" -> jython();
      default -> throw new IllegalArgumentException("no program is named " + args[0]);
    };
    HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; System.out.println("done")) {
      if (line.equals("gc")) {
        System.gc();
      } else {
        jvm.dumpHeap(line, true);
      }
    }
    Reference.reachabilityFence(state);
  }
}
