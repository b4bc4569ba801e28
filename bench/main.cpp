#include <gclab/bench/program.hpp>

// Under a cap on address space, jemalloc crashes in a new thread for which it cannot make an arena.
// So the program's threads share the first. Those of the jemalloc peer each make their own.
const char* malloc_conf = "narenas:1";

int main(int argc, char** argv) { return gclab::run_program(gclab::built_ins(), argc, argv); }
