// A Lua state that cannot reach files, processes or the environment, and that can be stopped.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include <lua.hpp>

namespace gclab {

class Sandbox {
 public:
  // A function for scripts. It may raise Lua errors and throw. pcall catches OutOfMemory; any other
  // exception ends the script, whatever it catches, and leaves run() as it was thrown.
  using Function = std::function<int(lua_State*)>;

  // `print` takes each line that the script prints. The script ends soon after `stop` is set.
  Sandbox(std::size_t max_bytes, std::function<void(const std::string&)> print,
          const std::atomic<bool>& stop);

  lua_State* state() const { return state_.get(); }

  // Pushes `function`, which must live as long as scripts run.
  void push(const Function& function);

  // Throws BadInput with the file and line of an error, OutOfMemory if the script did not catch it,
  // and Cancelled if it was stopped.
  void run(const std::string& source, const std::string& path);

  // Runs the finalizers of all that the script can no longer reach.
  void collect_garbage();

 private:
  static Sandbox& of(lua_State* lua);
  static void* reallocate(void* self, void* block, std::size_t old_bytes, std::size_t new_bytes);
  static void check_for_stop(lua_State* lua, lua_Debug* where);
  static int call(lua_State* lua);

  void open_libraries();
  int print_arguments(lua_State* lua);
  [[noreturn]] void throw_error(int status, const std::string& path);

  std::size_t max_bytes_;
  std::size_t used_bytes_ = 0;
  std::function<void(const std::string&)> print_line_;
  Function print_;
  const std::atomic<bool>& stop_;
  std::exception_ptr fatal_;      // once set, every instruction raises an error
  std::string out_of_memory_;     // the latest such message
  lua_State* running_ = nullptr;  // the coroutine whose call is being served, if any
  std::unique_ptr<lua_State, decltype(&lua_close)> state_;  // last: closing it uses the others
};

}  // namespace gclab
