#include "system/interruption.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <string_view>

namespace gclab {
namespace {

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
