#include "system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

[[noreturn]] void throw_cannot_start() {
  throw std::system_error(errno, std::generic_category(), "cannot start a process");
}

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw_cannot_start();
  }
  ~Pipe() {
    for (int& end : ends_) close_end(end);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  int reader() const { return ends_[0]; }  // -1 after the end, which poll() ignores
  int writer() const { return ends_[1]; }
  void close_writer() { close_end(ends_[1]); }

  void read_into(std::string& text) {
    std::array<char, 64 * KB> buffer;
    const ssize_t count = read(reader(), buffer.data(), buffer.size());
    if (count > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      close_end(ends_[0]);
    }
  }

 private:
  static void close_end(int& end) {
    if (end >= 0) close(std::exchange(end, -1));
  }

  std::array<int, 2> ends_{};
};

class ChildProcess {
 public:
  ChildProcess(const std::vector<std::string>& words, std::string_view input) {
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    const int input_file = memfd_create("input", MFD_CLOEXEC);
    pid_ = pwrite(input_file, input.data(), input.size(), 0) == std::ssize(input) ? fork() : -1;
    if (pid_ == 0) become(argv.data(), input_file);
    if (input_file >= 0) close(input_file);
    if (pid_ < 0) throw_cannot_start();
    output_.close_writer();
    errors_.close_writer();
  }
  ~ChildProcess() {
    if (pid_ > 0) reap(/*kill_first=*/true);
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ProcessResult finish(std::optional<double> timeout_seconds) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    while (output_.reader() >= 0 || errors_.reader() >= 0) {
      double wait_seconds = 0.5;  // in case Ctrl-C comes just before the poll
      if (timeout_seconds) {
        const std::chrono::duration<double> elapsed = Clock::now() - start;
        wait_seconds = std::min(wait_seconds, *timeout_seconds - elapsed.count());
      }
      result_.timed_out = wait_seconds <= 0;
      if (result_.timed_out) break;
      read_available(static_cast<int>(wait_seconds * 1000) + 1);
      Interruption::check();
    }
    reap(result_.timed_out);
    Interruption::check();  // a child that Ctrl-C ended has not crashed
    return std::move(result_);
  }

 private:
  // Between fork and exec, with other threads' locks frozen: system calls only.
  [[noreturn]] void become(char* const* argv, int input_file) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output_.writer(), STDOUT_FILENO);
    dup2(errors_.writer(), STDERR_FILENO);
    dup2(input_file, STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0);  // in case the two were one descriptor
    execvp(argv[0], argv);
    _exit(not_started_status);
  }

  void read_available(int wait_ms) {
    constexpr std::size_t errors_kept = 16 * KB;
    std::array<pollfd, 2> pipes{{{output_.reader(), POLLIN, 0}, {errors_.reader(), POLLIN, 0}}};
    if (poll(pipes.data(), pipes.size(), wait_ms) <= 0) return;
    if (pipes[0].revents != 0) output_.read_into(result_.output);
    if (pipes[1].revents != 0) errors_.read_into(result_.errors);
    std::string& errors = result_.errors;
    if (errors.size() > errors_kept) errors.erase(0, errors.size() - errors_kept);
  }

  void reap(bool kill_first) {
    if (kill_first) kill(pid_, SIGKILL);
    int status = 0;
    rusage usage{};
    while (wait4(pid_, &status, 0, &usage) < 0 && errno == EINTR) continue;
    pid_ = 0;
    if (WIFEXITED(status)) result_.exit_status = WEXITSTATUS(status);
    if (WIFSIGNALED(status)) result_.signal = WTERMSIG(status);
    result_.peak_resident_bytes = static_cast<std::size_t>(usage.ru_maxrss) * KB;
  }

  Pipe output_;
  Pipe errors_;
  pid_t pid_ = 0;
  ProcessResult result_;
};

std::string shell_word(const std::string& word) {
  const auto is_harmless = [](unsigned char letter) {
    return std::isalnum(letter) ||
           std::string_view("-_+=:,./@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_harmless)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

// A handler may do little more than post a semaphore, so a watcher thread does the rest.
sem_t watcher_wakeup;
std::atomic<int> received_signal{0};
std::atomic<bool> work_ended{false};

void note_signal(int signal) {
  received_signal = signal;
  sem_post(&watcher_wakeup);
}

void handle_signals_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup, or in a script's background
    action = {};                                 // without SA_RESTART, so a blocked call returns
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
  }
}

void watch_for_signal(const std::function<void()>& stop_work) {
  using namespace std::chrono_literals;
  while (sem_wait(&watcher_wakeup) != 0 && errno == EINTR) continue;
  if (work_ended) return;
  stop_work();
  for (auto waited = 0ms; !work_ended; waited += 5ms) {
    if (waited >= 1s) end_interrupted(received_signal);
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace

std::string ProcessResult::describe_end() const {
  const std::string said = errors + output;  // a JVM complains on either
  const std::string words = said.substr(0, std::min(said.find_last_not_of('\n') + 1, 16 * KB));
  if (exit_status)
    return fmt::format("status {}{}{}", *exit_status, said.empty() ? "" : ", ", words);
  return fmt::format("killed by signal {} ({}){}{}", signal, strsignal(signal),
                     said.empty() ? "" : "\n", words);
}

ProcessResult run_process(const std::vector<std::string>& words,
                          std::optional<double> timeout_seconds, std::string_view input) {
  return ChildProcess(words, input).finish(timeout_seconds);
}

std::string timeout_message(double seconds) { return fmt::format("stopped after {} s", seconds); }

std::string shell_command(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

std::string program_path() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

bool unset_variables(std::string_view prefix) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with(prefix)) names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
  return !names.empty();
}

Interruption::Interruption(std::function<void()> stop_work) {
  work_ended = false;
  sem_init(&watcher_wakeup, 0, 0);
  watcher_ = std::thread(watch_for_signal, std::move(stop_work));
  handle_signals_with(note_signal);
}

Interruption::~Interruption() {
  handle_signals_with(SIG_DFL);
  work_ended = true;
  sem_post(&watcher_wakeup);
  watcher_.join();
}

void Interruption::check() {
  if (const int signal = received_signal) throw Interrupted(signal);
}

void end_interrupted(int signal) {
  // Not through stdio, whose lock the stuck thread may hold.
  constexpr std::string_view message = "gclab: interrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace gclab
