import java.util.Map;

/** The twin of gclab's workload shapes: the same objects in the same order, and the same checksum. */
final class Shapes {
  static final class Node {
    Node left, right;
    final int id;

    Node(int id, Node left, Node right) { this.id = id; this.left = left; this.right = right; }
  }

  enum Shape { TREE, GRAPH, LIST, BYTES, ARRAY }

  static final int MB = 1 << 20;
  static final int NODE_BYTES = 24;
  static final int TREE_DEPTH = 7;
  static final int TREE_NODES = (2 << TREE_DEPTH) - 1;

  final Shape shape;
  final long bytes;
  final long dead;
  final Workloads.Random random;
  Object[] table;

  Shapes(Map<String, Long> parameters) {
    shape = Shape.values()[parameters.get("shape").intValue()];
    bytes = parameters.get("mb") * MB;
    dead = parameters.get("dead");
    random = new Workloads.Random(parameters.get("seed"));
  }

  static long run(Map<String, Long> parameters) {
    Shapes shapes = new Shapes(parameters);
    long sum = 0;
    for (long round = parameters.get("rounds"); round > 0; round--) {
      shapes.build();
      shapes.dropDead();
      if (!Boolean.getBoolean("skipExplicitGC")) System.gc(); // stands in for DisableExplicitGC
      sum = Workloads.mix(sum, shapes.checksum());
    }
    return sum;
  }

  boolean isDead(int index) { return index * dead % 100 < dead; }

  void build() {
    table = null;
    int nodes = (int) (bytes / NODE_BYTES);
    switch (shape) {
      case TREE:
        table = new Object[nodes / TREE_NODES];
        for (int i = 0; i < table.length; i++) table[i] = makeTree(TREE_DEPTH);
        break;
      case LIST:
        table = new Object[2];
        for (int i = 0; i < nodes; i++) {
          int list = isDead(i) ? 0 : 1;
          table[list] = new Node(i, (Node) table[list], null);
        }
        break;
      case BYTES:
        table = new Object[(int) (bytes / MB)];
        for (int i = 0; i < table.length; i++) {
          byte[] array = new byte[MB];
          array[MB - 1] = (byte) (i & 127);
          table[i] = array;
        }
        break;
      default:
        table = new Object[(int) (bytes / (NODE_BYTES + 4))];
        for (int i = 0; i < table.length; i++) table[i] = new Node(i, null, null);
        if (shape == Shape.GRAPH) linkAtRandom();
    }
  }

  static Node makeTree(int depth) {
    if (depth == 0) return new Node(0, null, null);
    Node left = makeTree(depth - 1);
    Node right = makeTree(depth - 1);
    return new Node(depth, left, right);
  }

  void linkAtRandom() {
    for (int i = 0; i < table.length; i++) {
      Node node = (Node) table[i];
      node.left = (Node) table[random.below(table.length / 100) * 100 + i % 100];
      node.right = (Node) table[random.below(table.length / 100) * 100 + i % 100];
    }
  }

  void dropDead() {
    for (int i = 0; i < table.length; i++) {
      if (isDead(i)) table[i] = null;
    }
    if (dead == 100) table = null;
  }

  long checksum() {
    long sum = 0;
    for (int i = 0; table != null && i < table.length; i++) {
      if (table[i] != null) sum = Workloads.mix(sum, valueOf(table[i]));
    }
    return sum;
  }

  long valueOf(Object entry) {
    if (shape == Shape.BYTES) return ((byte[]) entry)[MB - 1];
    Node node = (Node) entry;
    if (shape == Shape.GRAPH) return Workloads.mix(node.left.id, node.right.id);
    long sum = 0;
    for (; node != null; node = node.left) sum = Workloads.mix(sum, node.id);
    return sum;
  }
}
