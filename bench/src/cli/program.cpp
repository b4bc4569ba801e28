#include <gclab/bench/program.hpp>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

#include <gclab/heap/errors.hpp>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "system/interruption.hpp"

// Under a cap on address space, jemalloc crashes in a new thread for which it cannot make an arena.
// So a program's threads share the first. Those of the jemalloc peer each make their own. Weak, so
// that a program may have settings of its own.
extern "C" {
[[gnu::weak]] const char* malloc_conf = "narenas:1";
}

namespace gclab {
namespace {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_run_command());
  commands.push_back(make_compare_command());
  commands.push_back(make_report_command());
  commands.push_back(make_min_heap_command());
  commands.push_back(make_list_command());
  return commands;
}

// Ctrl-C can make a write or a child fail, and is then the cause to report.
ExitStatus execute_unless_interrupted(Command& command, const Registry& registry) {
  try {
    const ExitStatus status = command.execute(registry);
    Interruption::check();
    return status;
  } catch (const std::exception&) {
    Interruption::check();
    throw;
  }
}

ExitStatus execute_words(const Registry& registry, const std::vector<std::string>& words) {
  const auto commands = all_commands();
  std::vector<Syntax> syntaxes;
  syntaxes.reserve(commands.size());
  for (const auto& command : commands) syntaxes.push_back(command->syntax());
  const auto chosen = parse_command_line(syntaxes, words);
  const ExitStatus status =
      chosen ? execute_unless_interrupted(*commands[*chosen], registry) : ExitStatus::done;
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
  return status;
}

ExitStatus fail_with(ExitStatus status, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "gclab: %s\n", message);
  return status;
}

ExitStatus execute_and_report(const Registry& registry, const std::vector<std::string>& words) {
  try {
    return execute_words(registry, words);
  } catch (const Interrupted& interrupted) {
    std::fflush(stdout);
    end_interrupted(interrupted.signal);
  } catch (const BadInput& error) {
    return fail_with(ExitStatus::bad_input, error.what());
  } catch (const OutOfMemory& error) {
    return fail_with(ExitStatus::out_of_memory, error.what());
  } catch (const HeapDamaged& error) {
    return fail_with(ExitStatus::damaged, error.what());
  } catch (const std::bad_alloc&) {
    return fail_with(ExitStatus::failed,
                     "the system refused memory outside the heap; raise its limit or lower -Xmx");
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe) return ExitStatus::failed;  // as after `| head`
    return fail_with(ExitStatus::failed, error.what());
  } catch (const std::exception& error) {
    return fail_with(ExitStatus::failed, error.what());
  }
}

// A collection cannot be unwound, and oneTBB starts workers where nothing can catch a refusal.
[[noreturn]] void end_without_unwinding() {
  if (!std::current_exception()) std::abort();
  try {
    throw;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr,
                 "gclab: cannot go on (%s); if the process's memory or threads are limited, raise "
                 "the limit, or lower -Xmx or -XX:ParallelGCThreads\n",
                 error.what());
  }
  std::_Exit(static_cast<int>(ExitStatus::failed));
}

}  // namespace

int run_program(const Registry& registry, int argc, const char* const* argv) {
  // A closed pipe or a file size limit is then a failed write, which unwinds. Unlike SIG_IGN, a
  // handler is not inherited by the programs that gclab starts.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  std::set_terminate(end_without_unwinding);
  return static_cast<int>(execute_and_report(registry, {argv + 1, argv + argc}));
}

}  // namespace gclab
