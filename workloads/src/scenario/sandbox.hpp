// A Lua state that cannot reach files, processes or the environment, and that can be stopped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include <gclab/workloads/scenario.hpp>

#include "scenario/lua_api.hpp"

namespace gclab {

class Sandbox {
 public:
  // A function for scripts. It may raise Lua errors and throw. pcall catches a full heap; any other
  // exception ends the script, whatever it catches, and leaves run() as it was thrown.
  using Function = std::function<int(lua_State*)>;

  explicit Sandbox(const ScenarioHost& host);

  lua_State* state() const { return state_.get(); }

  // Pushes `function`, which must live as long as scripts run.
  void push(const Function& function);

  // Throws BadInput with the file and line of an error, and OutOfMemory if it was not caught.
  // If the host has an `at_end`, the script's outermost local variables outlive the call.
  void run(const std::string& source, const std::string& path);

  // Runs the finalizers of all that the script can no longer reach.
  void collect_garbage();

 private:
  static Sandbox& of(lua_State* lua);
  static void* reallocate(void* self, void* block, std::size_t old_bytes, std::size_t new_bytes);
  static void hook(lua_State* lua, lua_Debug* event);
  static int call(lua_State* lua);

  void open_libraries();
  void check_for_stop(lua_State* lua);
  int print_arguments(lua_State* lua);
  [[noreturn]] void throw_error(int status);

  const ScenarioHost& host_;
  std::string path_;
  std::uintptr_t stack_limit_ = 0;  // no call may begin below it
  std::size_t used_bytes_ = 0;
  bool system_refused_ = false;  // memory that was within the limit
  Function print_;
  std::exception_ptr fatal_;      // once set, every instruction raises an error
  std::string out_of_memory_;     // the latest such message
  lua_State* running_ = nullptr;  // the coroutine whose call is being served, if any
  std::unique_ptr<lua_State, decltype(&lua_close)> state_;  // last: closing it uses the others
};

}  // namespace gclab
