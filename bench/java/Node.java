import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A node of Compiler's syntax trees. Each pass is a method, which by default only descends. */
abstract class Node {
  enum Opcode {
    LITERAL, VARIABLE, UNARY, BINARY, CONDITIONAL, CALL, DECLARATION, ASSIGNMENT, IF, WHILE, FOR,
    RETURN, BLOCK, FUNCTION
  }

  enum Operator {
    NEGATE, NOT, ADD, MULTIPLY, XOR, SUBTRACT, LESS;

    boolean commutes() { return this == ADD || this == MULTIPLY || this == XOR; }

    int apply(int a, int b) {
      switch (this) {
        case NEGATE: return -a;
        case NOT: return a == 0 ? 1 : 0;
        case ADD: return a + b;
        case MULTIPLY: return a * b;
        case XOR: return a ^ b;
        case SUBTRACT: return a - b;
        default: return a < b ? 1 : 0;
      }
    }
  }

  static final class Symbol {
    final String name;
    Node definition;
    final int slot;
    int uses;

    Symbol(String name, Node definition, int slot) {
      this.name = name;
      this.definition = definition;
      this.slot = slot;
    }
  }

  static final class Scope implements Consumer<Node> {
    final Scope outer;
    final Map<String, Symbol> symbols = new HashMap<>();

    Scope(Scope outer) { this.outer = outer; }

    @Override public void accept(Node node) { node.resolve(this); }

    Symbol declare(String name, Node definition) {
      Symbol symbol = symbols.get(name);
      if (symbol == null) {
        symbol = new Symbol(name, definition, symbols.size());
        symbols.put(name, symbol);
      }
      return symbol;
    }

    Symbol lookUp(String name) {
      for (Scope scope = this; ; scope = scope.outer) {
        Symbol symbol = scope.symbols.get(name);
        if (symbol != null) return symbol;
      }
    }

    Symbol use(String name) {
      Symbol symbol = lookUp(name);
      symbol.uses++;
      return symbol;
    }
  }

  static final class Profile implements Consumer<Node> {
    private final Workloads.Random random;

    Profile(Workloads.Random random) { this.random = random; }

    @Override public void accept(Node node) { node.reorder(this); }

    boolean advisesSwap() { return random.below(2) == 0; }
  }

  static final class Assembler implements Consumer<Node> {
    private byte[] buffer = new byte[256];
    private int size;

    @Override public void accept(Node node) { node.emit(this); }

    void put(Opcode opcode, int operand) {
      if (size == buffer.length) buffer = Arrays.copyOf(buffer, 2 * size);
      buffer[size++] = (byte) opcode.ordinal();
      buffer[size++] = (byte) operand;
    }

    byte[] assemble(Node node) {
      size = 0;
      node.emit(this);
      return Arrays.copyOf(buffer, size);
    }
  }

  Node parent;

  final Node adopt(Node child) {
    child.parent = this;
    return child;
  }

  void forEachChild(Consumer<Node> visit) {}

  void rewriteChildren(UnaryOperator<Node> rewrite) {}

  Node lower() {
    rewriteChildren(Node::lower);
    return this;
  }

  void resolve(Scope scope) { forEachChild(scope); }

  Node fold() {
    rewriteChildren(Node::fold);
    return this;
  }

  void reorder(Profile profile) { forEachChild(profile); }

  abstract void emit(Assembler out);

  final void emit(Assembler out, Opcode opcode, int operand) {
    forEachChild(out);
    out.put(opcode, operand);
  }

  static final class Literal extends Node {
    final int value;

    Literal(int value) { this.value = value; }

    @Override void emit(Assembler out) { out.put(Opcode.LITERAL, value); }
  }

  static final class Variable extends Node {
    final String name;
    Symbol symbol;

    Variable(String name) { this.name = name; }

    @Override void resolve(Scope scope) { symbol = scope.use(name); }

    @Override void emit(Assembler out) { out.put(Opcode.VARIABLE, symbol.slot); }
  }

  abstract static class WithOneChild extends Node {
    Node child;

    WithOneChild(Node child) { this.child = adopt(child); }

    @Override final void forEachChild(Consumer<Node> visit) { visit.accept(child); }

    @Override final void rewriteChildren(UnaryOperator<Node> rewrite) {
      child = adopt(rewrite.apply(child));
    }
  }

  static final class Unary extends WithOneChild {
    final Operator operator;

    Unary(Operator operator, Node operand) {
      super(operand);
      this.operator = operator;
    }

    @Override Node fold() {
      super.fold();
      return child instanceof Literal ? new Literal(operator.apply(((Literal) child).value, 0)) : this;
    }

    @Override void emit(Assembler out) { emit(out, Opcode.UNARY, operator.ordinal()); }
  }

  static final class Declaration extends WithOneChild {
    final String name;
    Symbol symbol;

    Declaration(String name, Node value) {
      super(value);
      this.name = name;
    }

    @Override void resolve(Scope scope) {
      child.resolve(scope);
      symbol = scope.declare(name, this);
    }

    @Override void emit(Assembler out) { emit(out, Opcode.DECLARATION, symbol.slot); }
  }

  static final class Return extends WithOneChild {
    Return(Node value) { super(value); }

    @Override void emit(Assembler out) {
      int blocksToLeave = 0;
      for (Node node = parent; node != null; node = node.parent) {
        if (node instanceof Block) blocksToLeave++;
      }
      emit(out, Opcode.RETURN, blocksToLeave);
    }
  }

  static final class Function extends WithOneChild {
    byte[] code;

    Function(Node body) { super(body); }

    @Override void emit(Assembler out) { emit(out, Opcode.FUNCTION, 0); }
  }

  abstract static class WithTwoChildren extends Node {
    Node left, right;

    WithTwoChildren(Node left, Node right) {
      this.left = adopt(left);
      this.right = adopt(right);
    }

    @Override final void forEachChild(Consumer<Node> visit) {
      visit.accept(left);
      visit.accept(right);
    }

    @Override final void rewriteChildren(UnaryOperator<Node> rewrite) {
      left = adopt(rewrite.apply(left));
      right = adopt(rewrite.apply(right));
    }
  }

  static final class Binary extends WithTwoChildren {
    final Operator operator;

    Binary(Operator operator, Node left, Node right) {
      super(left, right);
      this.operator = operator;
    }

    @Override Node fold() {
      super.fold();
      if (!(left instanceof Literal && right instanceof Literal)) return this;
      return new Literal(operator.apply(((Literal) left).value, ((Literal) right).value));
    }

    @Override void reorder(Profile profile) {
      super.reorder(profile);
      if (!operator.commutes() || !profile.advisesSwap()) return;
      Node first = left;
      left = right;
      right = first;
    }

    @Override void emit(Assembler out) { emit(out, Opcode.BINARY, operator.ordinal()); }
  }

  static final class Assignment extends WithTwoChildren {
    Assignment(Node target, Node value) { super(target, value); }

    @Override void emit(Assembler out) { emit(out, Opcode.ASSIGNMENT, 0); }
  }

  static final class While extends WithTwoChildren {
    While(Node condition, Node body) { super(condition, body); }

    @Override void emit(Assembler out) { emit(out, Opcode.WHILE, 0); }
  }

  abstract static class Branch extends Node {
    Node condition, then, otherwise;

    Branch(Node condition, Node then, Node otherwise) {
      this.condition = adopt(condition);
      this.then = adopt(then);
      this.otherwise = adopt(otherwise);
    }

    @Override final void forEachChild(Consumer<Node> visit) {
      visit.accept(condition);
      visit.accept(then);
      visit.accept(otherwise);
    }

    @Override final void rewriteChildren(UnaryOperator<Node> rewrite) {
      condition = adopt(rewrite.apply(condition));
      then = adopt(rewrite.apply(then));
      otherwise = adopt(rewrite.apply(otherwise));
    }

    @Override final Node fold() {
      super.fold();
      if (!(condition instanceof Literal)) return this;
      return ((Literal) condition).value != 0 ? then : otherwise;
    }
  }

  static final class Conditional extends Branch {
    Conditional(Node condition, Node then, Node otherwise) { super(condition, then, otherwise); }

    @Override void emit(Assembler out) { emit(out, Opcode.CONDITIONAL, 0); }
  }

  static final class If extends Branch {
    If(Node condition, Node then, Node otherwise) { super(condition, then, otherwise); }

    @Override void reorder(Profile profile) {
      super.reorder(profile);
      if (!profile.advisesSwap()) return;
      boolean isNegated = condition instanceof Unary && ((Unary) condition).operator == Operator.NOT;
      condition = adopt(isNegated ? ((Unary) condition).child : new Unary(Operator.NOT, condition));
      Node first = then;
      then = otherwise;
      otherwise = first;
    }

    @Override void emit(Assembler out) { emit(out, Opcode.IF, 0); }
  }

  /** Lowering leaves none, so no later pass meets one. */
  static final class For extends Node {
    final Node start, condition, step, body;

    For(Node start, Node condition, Node step, Node body) {
      this.start = adopt(start);
      this.condition = adopt(condition);
      this.step = adopt(step);
      this.body = adopt(body);
    }

    @Override Node lower() {
      return new Block(start.lower(), new While(condition.lower(), new Block(body.lower(), step.lower())));
    }

    @Override void emit(Assembler out) { throw new IllegalStateException("a for was not lowered"); }
  }

  abstract static class WithList extends Node {
    final Node[] children;

    WithList(Node[] children) {
      this.children = children;
      for (Node child : children) adopt(child);
    }

    @Override final void forEachChild(Consumer<Node> visit) {
      for (Node child : children) visit.accept(child);
    }

    @Override final void rewriteChildren(UnaryOperator<Node> rewrite) {
      for (int i = 0; i < children.length; i++) children[i] = adopt(rewrite.apply(children[i]));
    }
  }

  static final class Call extends WithList {
    final String name;
    Symbol symbol;

    Call(String name, Node[] arguments) {
      super(arguments);
      this.name = name;
    }

    @Override void resolve(Scope scope) {
      forEachChild(scope);
      symbol = scope.use(name);
    }

    @Override void emit(Assembler out) { emit(out, Opcode.CALL, symbol.slot); }
  }

  static final class Block extends WithList {
    Scope scope;

    Block(Node... statements) { super(statements); }

    @Override void resolve(Scope outer) {
      scope = new Scope(outer);
      forEachChild(scope);
    }

    @Override void emit(Assembler out) { emit(out, Opcode.BLOCK, 0); }
  }
}
