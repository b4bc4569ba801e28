// The compiler's data: syntax trees with parent pointers, and scopes of symbols.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include <gclab/workloads/programs/library/hash_maps.hpp>

namespace gclab::programs::compiler {

enum class Kind : std::uint8_t {
  literal,
  variable,
  unary,
  binary,
  conditional,
  call,
  declaration,
  assignment,
  if_else,
  while_loop,
  for_loop,
  return_value,
  block,
  function,
};

// The value of a unary or binary node.
enum Operator : std::uint8_t { negate, logical_not, add, multiply, exclusive_or, subtract, less };

// A node's references are its parent, its children, and then any others. Its data is its Kind, and
// then any value.
struct Layout {
  const char* type;
  std::array<const char*, 4> references;  // after the parent
  std::size_t children = 0;
  bool has_value = false;
  std::size_t name = 0;  // the index of that reference, which its symbol follows; 0 if it has none
  std::size_t list = 0;  // likewise, of an array of further children
};

inline constexpr auto layouts = std::to_array<Layout>({
    {.type = "Literal", .references = {}, .has_value = true},
    {.type = "Variable", .references = {"name", "symbol"}, .name = 1},
    {.type = "Unary", .references = {"operand"}, .children = 1, .has_value = true},
    {.type = "Binary", .references = {"left", "right"}, .children = 2, .has_value = true},
    {.type = "Conditional", .references = {"condition", "then", "otherwise"}, .children = 3},
    {.type = "Call", .references = {"arguments", "name", "symbol"}, .name = 2, .list = 1},
    {.type = "Declaration", .references = {"value", "name", "symbol"}, .children = 1, .name = 2},
    {.type = "Assignment", .references = {"target", "value"}, .children = 2},
    {.type = "If", .references = {"condition", "then", "otherwise"}, .children = 3},
    {.type = "While", .references = {"condition", "body"}, .children = 2},
    {.type = "For", .references = {"start", "condition", "step", "body"}, .children = 4},
    {.type = "Return", .references = {"value"}, .children = 1},
    {.type = "Block", .references = {"statements", "scope"}, .list = 1},
    {.type = "Function", .references = {"body", "code"}, .children = 1},
});
inline constexpr std::size_t scope_of_block = 2;
inline constexpr std::size_t code_of_function = 2;

// A node owns its children, its name, and its scope or code. A scope owns its symbols.
template <class M>
class SyntaxTrees {
 public:
  using NodeRef = RefIn<M, void>;
  using Held = RootIn<M, void>;
  using List = RefsIn<M, void>;
  using NameRef = RefIn<M, StringIn<M>>;
  struct Symbol {
    FieldIn<M, StringIn<M>> name;
    FieldIn<M, void> definition;
    std::uint32_t slot, uses;
  };
  struct Scope {
    FieldIn<M, Scope> outer;
    FieldIn<M, typename HashMaps<M, Symbol>::Map> symbols;
  };
  using SymbolRef = RefIn<M, Symbol>;
  using ScopeRef = RefIn<M, Scope>;

  SyntaxTrees(M& model, Strings<M>& strings) : m_(model), strings_(strings) {
    for (const Layout& layout : layouts) {
      TypeDescription type{layout.type, {"parent"}, (layout.has_value ? 2 : 1) * value_offset};
      for (const char* reference : layout.references) {
        if (reference != nullptr) type.references.emplace_back(reference);
      }
      types_.push_back(m_.define(type));
    }
  }

  // `parts` are Roots of its first references after the parent.
  template <class... Parts>
  NodeRef make(Kind kind, const Parts&... parts) {
    const NodeRef node = m_.make(types_[static_cast<std::size_t>(kind)]);
    *m_.data(node) = static_cast<std::byte>(kind);
    [[maybe_unused]] std::size_t index = 1;
    (set(node, index++, parts.get()), ...);
    for (std::size_t i = 0; i < child_count(node); ++i) set(m_.load(child(node, i)), 0, node);
    return node;
  }
  template <class... Parts>
  NodeRef make_with_value(Kind kind, std::int32_t value, const Parts&... parts) {
    const NodeRef node = make(kind, parts...);
    std::memcpy(m_.data(node) + value_offset, &value, sizeof value);
    return node;
  }
  template <class... Statements>
  NodeRef make_block(const Statements&... statements) {
    const RootIn<M, List> list{m_, m_.template make_array<FieldIn<M, void>>(sizeof...(statements))};
    std::size_t index = 0;
    (m_.store(list->at(index++), statements.get()), ...);
    return make(Kind::block, list);
  }

  [[gnu::always_inline]] Kind kind(NodeRef node) const { return static_cast<Kind>(*m_.data(node)); }
  [[gnu::always_inline]] const Layout& layout(NodeRef node) const {
    return layouts[static_cast<std::size_t>(kind(node))];
  }
  std::int32_t value(NodeRef node) const {
    std::int32_t value = 0;
    std::memcpy(&value, m_.data(node) + value_offset, sizeof value);
    return value;
  }

  template <class T = void>
  [[gnu::always_inline]] RefIn<M, T> get(NodeRef node, std::size_t index) const {
    return M::template cast<T>(m_.load(m_.fields(node)[index]));
  }
  [[gnu::always_inline]] void set(NodeRef node, std::size_t index, RefIn<M, void> value) {
    m_.store(m_.fields(node)[index], value);
  }
  NodeRef parent(NodeRef node) const { return get(node, 0); }
  NameRef name(NodeRef node) const { return get<StringIn<M>>(node, layout(node).name); }
  SymbolRef symbol(NodeRef node) const { return get<Symbol>(node, layout(node).name + 1); }
  void set_symbol(NodeRef node, SymbolRef symbol) { set(node, layout(node).name + 1, symbol); }

  // Children are numbered from 0, whether they lie in fields or in a list.
  [[gnu::always_inline]] std::size_t child_count(NodeRef node) const {
    const Layout& shape = layout(node);
    return shape.list != 0 ? get<List>(node, shape.list)->size() : shape.children;
  }
  [[gnu::always_inline]] NodeRef child_at(NodeRef node, std::size_t index) const {
    return m_.load(child(node, index));
  }
  [[gnu::always_inline]] void set_child(NodeRef node, std::size_t index, NodeRef fresh) {
    m_.store(child(node, index), fresh);
    set(fresh, 0, node);
  }
  // For a node that is about to be released.
  NodeRef take_child(NodeRef node, std::size_t index) {
    const NodeRef taken = child_at(node, index);
    if (M::frees) m_.store(child(node, index), nullptr);
    return taken;
  }

  template <class Visit>
  void for_each_child(const Held& node, Visit visit) {
    for (std::size_t i = 0, count = child_count(node.get()); i < count; ++i) {
      visit(child_at(node.get(), i));
    }
  }
  template <class Rewrite>
  void rewrite_children(const Held& node, Rewrite rewrite) {
    for (std::size_t i = 0, count = child_count(node.get()); i < count; ++i) {
      const NodeRef fresh = rewrite(child_at(node.get(), i));
      set_child(node.get(), i, fresh);
    }
  }

  ScopeRef make_scope(const RootIn<M, Scope>& outer) {
    const auto symbols = maps_.make();
    return m_.make(scope_, outer.get(), symbols);
  }

  // A name that is declared twice in a scope keeps its symbol.
  SymbolRef declare(const RootIn<M, Scope>& scope, NameRef name, NodeRef definition) {
    if (const SymbolRef known = maps_.find(m_.load(scope->symbols), name)) return known;
    const std::uint32_t slot = m_.load(scope->symbols)->size;
    const RootIn<M, Symbol> symbol{m_, m_.make(symbol_, name, definition, slot)};
    maps_.insert(m_.load(scope->symbols), m_.load(symbol->name), symbol.get());
    return symbol.get();
  }

  // The name is declared in `scope`, or in one around it.
  SymbolRef look_up(ScopeRef scope, NameRef name) {
    for (;; scope = m_.load(scope->outer)) {
      if (const SymbolRef symbol = maps_.find(m_.load(scope->symbols), name)) return symbol;
    }
  }

  void release(NodeRef node) {
    if (!M::frees || !node) return;
    for (std::size_t i = 0; i < child_count(node); ++i) release(child_at(node, i));
    if (layout(node).name != 0) strings_.release(name(node));
    if (layout(node).list != 0) m_.release(get(node, layout(node).list));
    if (kind(node) == Kind::function) m_.release(get(node, code_of_function));
    if (kind(node) == Kind::block) {
      const ScopeRef scope = get<Scope>(node, scope_of_block);
      maps_.release_with_values(m_.load(scope->symbols));
      m_.release(scope);
    }
    m_.release(node);
  }

 private:
  static constexpr std::size_t value_offset = sizeof(std::int32_t);

  [[gnu::always_inline]] FieldIn<M, void>& child(NodeRef node, std::size_t index) const {
    const std::size_t list = layout(node).list;
    return list != 0 ? get<List>(node, list)->at(index) : m_.fields(node)[1 + index];
  }

  M& m_;
  Strings<M>& strings_;
  HashMaps<M, Symbol> maps_{m_, strings_};
  std::vector<TypeIn<M, void>> types_;  // by Kind
  const TypeIn<M, Symbol> symbol_ = m_.template define<Symbol>("Symbol", {"name", "definition"});
  const TypeIn<M, Scope> scope_ = m_.template define<Scope>("Scope", {"outer", "symbols"});
};

}  // namespace gclab::programs::compiler
