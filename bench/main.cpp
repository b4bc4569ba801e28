#include <gclab/bench/program.hpp>

int main(int argc, char** argv) { return gclab::run_program(gclab::built_ins(), argc, argv); }
