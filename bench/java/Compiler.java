/** The twin of gclab's workload compiler. Node has its trees and passes. */
final class Compiler {
  private static final int VARIABLE_NAMES = 16;
  private static final int STATEMENT_DEPTH = 2;
  private static final int EXPRESSION_DEPTH = 3;
  private static final Node.Operator[] OPERATORS = Node.Operator.values();

  private final int functions;
  private final Workloads.Random random;
  private final Words words = new Words();
  private final Node.Scope globals = new Node.Scope(null);
  private final Node.Assembler assembler = new Node.Assembler();
  private final Node.Profile profile;

  Compiler(int functions, Workloads.Random random) {
    this.functions = functions;
    this.random = random;
    profile = new Node.Profile(random);
  }

  long run(long ops) {
    for (int number = 0; number < VARIABLE_NAMES + functions; number++) {
      globals.declare(words.get(number), null);
    }
    for (int number = 0; number < functions; number++) compile(number);
    for (long op = 0; op < ops; op++) {
      compile(random.below(functions));
      optimise(random.below(functions));
    }
    return checksum();
  }

  private Node.Symbol symbolOf(int function) {
    return globals.lookUp(words.get(VARIABLE_NAMES + function));
  }

  private void compile(int number) {
    Node.Function function = new Node.Function(block(STATEMENT_DEPTH));
    function.lower();
    function.resolve(globals);
    function.fold();
    function.code = assembler.assemble(function);
    symbolOf(number).definition = function;
  }

  private void optimise(int number) {
    Node.Function function = (Node.Function) symbolOf(number).definition;
    function.reorder(profile);
    function.code = assembler.assemble(function);
  }

  private long checksum() {
    long sum = 0;
    for (int number = 0; number < functions; number++) {
      Node.Symbol symbol = symbolOf(number);
      sum = Workloads.mix(sum, Integer.toUnsignedLong(symbol.uses));
      for (byte each : ((Node.Function) symbol.definition).code) {
        sum = Workloads.mix(sum, Byte.toUnsignedInt(each));
      }
    }
    return sum;
  }

  // The parser, with random numbers for its tokens.

  private Node block(int depth) {
    Node[] statements = new Node[1 + random.below(4)];
    for (int i = 0; i < statements.length; i++) statements[i] = statement(depth);
    return new Node.Block(statements);
  }

  private Node statement(int depth) {
    switch (random.below(depth == 0 ? 5 : 8)) {
      case 0: case 1: return declaration();
      case 2: case 3: return assignment();
      case 4: return new Node.Return(expression());
      case 5: return new Node.While(expression(), block(depth - 1));
      case 6: return new Node.If(expression(), block(depth - 1), block(depth - 1));
      default: return new Node.For(declaration(), expression(), assignment(), block(depth - 1));
    }
  }

  private Node declaration() { return new Node.Declaration(variableName(), expression()); }

  private Node assignment() {
    return new Node.Assignment(new Node.Variable(variableName()), expression());
  }

  private String variableName() { return words.get(random.below(VARIABLE_NAMES)); }

  private Node expression() { return expression(EXPRESSION_DEPTH); }

  private Node expression(int depth) {
    int token = random.below(depth == 0 ? 3 : 10);
    if (token == 0) return new Node.Literal(random.below(100));
    if (token < 3) return new Node.Variable(variableName());
    if (token == 3) return call(depth - 1);
    Node first = expression(depth - 1);
    if (token == 4) return new Node.Unary(OPERATORS[random.below(2)], first);
    Node second = expression(depth - 1);
    if (token < 9) return new Node.Binary(OPERATORS[2 + random.below(5)], first, second);
    return new Node.Conditional(first, second, expression(depth - 1));
  }

  private Node call(int depth) {
    String name = words.get(VARIABLE_NAMES + Words.zipfBelow(random, functions));
    Node[] arguments = new Node[random.below(4)];
    for (int i = 0; i < arguments.length; i++) arguments[i] = expression(depth);
    return new Node.Call(name, arguments);
  }
}
