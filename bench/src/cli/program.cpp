#include <gclab/bench/program.hpp>

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

#include <gclab/heap/errors.hpp>

#include "cli/commands.hpp"
#include "system/process.hpp"

// Under a cap on address space, jemalloc crashes in a new thread for which it cannot make an arena.
// So a program's threads share the first. Those of the jemalloc peer each make their own. Weak, so
// that a program may have settings of its own.
extern "C" {
[[gnu::weak]] const char* malloc_conf = "narenas:1";
}

namespace gclab {
namespace {

// Ctrl-C can make a write or a child fail, and is then the cause to report.
ExitStatus execute_unless_interrupted(const Registry& registry,
                                      const std::vector<std::string>& words) {
  try {
    const ExitStatus status = execute_command_line(registry, words);
    Interruption::check();
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return status;
  } catch (const std::exception&) {
    Interruption::check();
    throw;
  }
}

ExitStatus fail_with(ExitStatus status, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "gclab: %s\n", message);
  return status;
}

ExitStatus execute_and_report(const Registry& registry, const std::vector<std::string>& words) {
  try {
    return execute_unless_interrupted(registry, words);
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
    if (error.code() == std::errc::resource_unavailable_try_again) {
      return fail_with(ExitStatus::failed,
                       "the system refused a thread or process; raise its limit");
    }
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
                 "gclab: cannot go on (%s); if the system refused memory or a thread, raise "
                 "the limit, or lower -Xmx or -XX:ParallelGCThreads\n",
                 error.what());
  }
  std::_Exit(static_cast<int>(ExitStatus::failed));
}

}  // namespace

Registry built_ins() { return {builtin_collectors(), builtin_workloads()}; }

int run_program(const Registry& registry, int argc, const char* const* argv) {
  // jemalloc has read this before main, and no result would show it. Only a fresh start undoes it.
  if (unset_variables("MALLOC_CONF=")) {
    std::vector<const char*> words(argv, argv + argc);
    words.push_back(nullptr);
    execv("/proc/self/exe", const_cast<char* const*>(words.data()));
  }
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, a child's status is lost
  // A closed pipe or a file size limit is then a failed write, which unwinds. Unlike SIG_IGN, a
  // handler is not inherited by the programs that gclab starts.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  std::set_terminate(end_without_unwinding);
  return static_cast<int>(execute_and_report(registry, {argv + 1, argv + argc}));
}

}  // namespace gclab
