// Requests that arrive at a set rate, served by several mutators over one table of sessions.
//
// The schedule never waits for the server, and a request's latency counts from when it was due. So
// a pause charges every request that falls due in it, and those that queue behind them.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

template <class M>
class Server {
 public:
  static Workload describe() {
    return {"server",
            "requests at a set rate over shared sessions: what pauses do to latency",
            {{"rate", 50'000, 1, 1'000'000'000, "requests a second, over all mutators"},
             {"requests", 50'000, 0, 100'000'000, "in all"},
             {"sessions", 100'000, 1, max_array_length, "shared; each request renews one"},
             {"request_kb", 16, 0, MB, "that a request allocates, and drops when it ends"},
             {"mutators", 2, 1, Safepoint::max_mutators, "threads that take requests in turn"}},
            [](const Arguments& given) {
              return 320 * static_cast<double>(given.at("sessions")) /
                         static_cast<double>(given.at("mutators")) +
                     static_cast<double>(given.at("request_kb")) * KB;
            }};
  }

  Server(M& model, const Member& member)
      : m_(model),
        member_(member),
        seed_(Random{static_cast<std::uint64_t>(member.argument("seed"))}.next()),
        interval_ms_(1000 / static_cast<double>(member.argument("rate"))),
        requests_(member.count("requests")),
        sessions_(member.count("sessions")),
        parts_(member.count("request_kb") * KB / mean_part_bytes),
        shared_(member.team.shared<Shared>()) {}

  // The checksum does not depend on who served which request, nor in what order.
  std::uint64_t run() {
    if (member_.index == 0) open();
    member_.team.meet(m_);
    table_ = shared_.table.get(m_);
    std::call_once(shared_.started, [this] { shared_.clock = {}; });
    std::uint64_t sum = 0;
    for (std::size_t number = shared_.next++; number < requests_; number = shared_.next++) {
      const double due_ms = static_cast<double>(number) * interval_ms_;
      sleep_until(due_ms);
      sum += serve(Random{Random{seed_ + number}.next()});
      shared_.latencies_ms[number] = shared_.clock.now_ms() - due_ms;
    }
    member_.team.meet(m_);
    return member_.index == 0 ? sum + close() : sum;
  }

 private:
  static constexpr std::size_t mean_part_bytes = 64;

  struct Session {
    FieldIn<M, BytesIn<M>> profile;
    std::uint64_t balance;
  };
  struct Part {
    FieldIn<M, Part> next;
    FieldIn<M, BytesIn<M>> text;
  };
  using SessionRef = RefIn<M, Session>;

  struct Shared {
    GlobalIn<M, RefsIn<M, Session>> table;
    std::array<std::mutex, 64> locks;  // over the table's slots; no holder reaches a safepoint
    std::once_flag started;
    Clock clock;
    std::atomic<std::size_t> next = 0;  // the first request that nobody has taken
    std::vector<double> latencies_ms;
  };

  void open() {
    table_ = m_.template make_array<FieldIn<M, Session>>(sessions_);
    Random random{seed_};
    for (std::size_t i = 0; i < sessions_; ++i) {
      const SessionRef session = make_session(random);
      m_.store(table_->at(i), session);
    }
    shared_.table.set(m_, table_.get());
    shared_.latencies_ms.resize(requests_);
  }

  std::uint64_t close() {
    member_.team.note_latencies(std::move(shared_.latencies_ms));
    std::uint64_t sum = 0;
    for (const auto& slot : *table_.get()) sum = mix(sum, m_.load(slot)->balance);
    return sum;
  }

  void sleep_until(double due_ms) {
    const std::chrono::duration<double, std::milli> wait{due_ms - shared_.clock.now_ms()};
    if (wait.count() > 0) {
      [[maybe_unused]] const typename M::Blocking blocking{m_};
      std::this_thread::sleep_for(wait);
    }
    m_.poll();
  }

  // Builds a response, and renews a session while the response is alive.
  std::uint64_t serve(Random random) {
    RootIn<M, Part> response{m_};
    for (std::size_t i = 0; i < parts_; ++i) {
      const auto text = m_.template make_array<std::uint8_t>(5 + random.below(64));
      text->at(0) = i & 127;
      response = m_.make(part_, response.get(), text);
    }
    const std::size_t index = random.below(sessions_);
    renew(index, make_session(random));
    return send(response.get());
  }

  SessionRef make_session(Random& random) {
    const auto profile = m_.template make_array<std::uint8_t>(32 + random.below(480));
    return m_.make(session_, profile, random.next());
  }

  void renew(std::size_t index, SessionRef fresh) {
    const std::lock_guard lock(shared_.locks[index % shared_.locks.size()]);
    const SessionRef stale = m_.load(table_->at(index));
    fresh->balance += stale->balance;
    m_.store(table_->at(index), fresh);
    m_.release(m_.load(stale->profile));
    m_.release(stale);
  }

  std::uint64_t send(RefIn<M, Part> part) {
    std::uint64_t sum = 0;
    while (part) {
      const auto text = m_.load(part->text);
      sum = mix(sum, text->size() + text->at(0));
      m_.release(text);
      m_.release(std::exchange(part, m_.load(part->next)));
    }
    return sum;
  }

  M& m_;
  const Member& member_;
  const std::uint64_t seed_;
  const double interval_ms_;
  const std::size_t requests_;
  const std::size_t sessions_;
  const std::size_t parts_;
  Shared& shared_;
  const TypeIn<M, Session> session_ = m_.template define<Session>("Session", {"profile"});
  const TypeIn<M, Part> part_ = m_.template define<Part>("Part", {"next", "text"});
  RootIn<M, RefsIn<M, Session>> table_{m_};
};

}  // namespace gclab::programs
