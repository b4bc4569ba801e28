// A Lisp on a gclab heap. The program comes on standard input, and the argument is the heap's
// flags:
//
//   lisp '-Xmx16m -XX:+UseSerialGC' < demo.lisp
#include <iostream>

#include <gclab/collectors/registry.hpp>

#include "evaluator.hpp"
#include "reader.hpp"

struct PauseCounter : gclab::Listener {
  void on_pause(const gclab::Pause& /*pause*/) override { ++collections; }
  int collections = 0;
};

int main(int argc, char** argv) try {
  PauseCounter counter;
  const auto heap = gclab::make_heap(argc > 1 ? argv[1] : "-Xmx16m");
  heap->add_listener(counter);

  lisp::Runtime runtime(*heap);
  lisp::Evaluator evaluator(runtime);
  lisp::Reader reader(runtime, std::cin);
  while (!reader.at_end()) evaluator.evaluate(reader.read());
  std::cerr << counter.collections << " collections\n";
} catch (const std::exception& error) {  // lisp::Error, gclab::OutOfMemory or gclab::BadInput
  std::cerr << "lisp: " << error.what() << '\n';
  return 1;
}
