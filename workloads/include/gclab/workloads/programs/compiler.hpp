// A compiler that keeps a whole program, as an editor's does. Each step compiles one function
// anew, and optimises another in place. Compiler.java is its twin.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gclab/workloads/programs/compiler/parser.hpp>
#include <gclab/workloads/programs/compiler/passes.hpp>

namespace gclab::programs {

template <class M>
class Compiler {
 public:
  static Workload describe() {
    return {
        "compiler",
        "syntax trees of 14 kinds of node, symbol tables, and passes that rewrite them",
        {{"functions", 12'000, 1, 10'000'000, "in the program, of about 90 nodes each"},
         {"ops", 50'000, 0, max_operations, "functions compiled anew"}},
        [](const Arguments& given) { return 6'000 * static_cast<double>(given.at("functions")); }};
  }

  Compiler(M& model, const Member& member)
      : m_(model),
        functions_(member.count("functions")),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    globals_ = trees_.make_scope(globals_);
    for (std::size_t number = 0; number < compiler::variable_names + functions_; ++number) {
      trees_.declare(globals_, strings_.word(number), nullptr);
    }
    for (std::size_t number = 0; number < functions_; ++number) compile(number);
    for (std::size_t op = 0; op < ops_; ++op) {
      compile(random_.below(functions_));
      optimise(random_.below(functions_));
    }
    return checksum();
  }

 private:
  using Trees = compiler::SyntaxTrees<M>;
  using SymbolRef = typename Trees::SymbolRef;
  using Held = RootIn<M, void>;

  SymbolRef symbol_of(std::size_t function) {
    const auto name = strings_.word(compiler::variable_names + function);
    const SymbolRef symbol = trees_.look_up(globals_.get(), name);
    strings_.release(name);
    return symbol;
  }

  void compile(std::size_t number) {
    Held function{m_, passes_.lower(parser_.function())};
    passes_.resolve(function.get(), globals_);
    function = passes_.fold(function.get());
    generate_code(function);
    const SymbolRef symbol = symbol_of(number);
    trees_.release(m_.load(symbol->definition));
    m_.store(symbol->definition, function.get());
  }

  void optimise(std::size_t number) {
    const Held function{m_, m_.load(symbol_of(number)->definition)};
    passes_.reorder(function.get(), random_);
    generate_code(function);
  }

  void generate_code(const Held& function) {
    buffer_.clear();
    passes_.emit(function.get(), buffer_);
    const auto code = m_.template make_array<std::uint8_t>(buffer_.size());
    std::ranges::copy(buffer_, code->begin());
    m_.release(trees_.get(function.get(), compiler::code_of_function));
    trees_.set(function.get(), compiler::code_of_function, code);
  }

  std::uint64_t checksum() {
    std::uint64_t sum = 0;
    for (std::size_t number = 0; number < functions_; ++number) {
      const SymbolRef symbol = symbol_of(number);
      sum = mix(sum, symbol->uses);
      const auto code =
          trees_.template get<BytesIn<M>>(m_.load(symbol->definition), compiler::code_of_function);
      for (const std::uint8_t byte : *code) sum = mix(sum, byte);
    }
    return sum;
  }

  M& m_;
  const std::size_t functions_;
  const std::size_t ops_;
  Random random_;
  Strings<M> strings_{m_};
  Trees trees_{m_, strings_};
  compiler::Parser<M> parser_{m_, strings_, trees_, random_, functions_};
  compiler::Passes<M> passes_{m_, trees_};
  RootIn<M, typename Trees::Scope> globals_{m_};
  std::vector<std::uint8_t> buffer_;
};

}  // namespace gclab::programs
