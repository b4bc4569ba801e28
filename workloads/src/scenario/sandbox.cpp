// Lua may be built as C, whose errors are longjmps, or as C++, whose errors are exceptions of no
// standard type. So no object with a destructor is alive across a call that can raise a Lua error,
// no C++ exception crosses a Lua frame, and nothing here catches (...).
#include "scenario/sandbox.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

constexpr int instructions_between_checks = 10'000;

std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

// Lua counts its nested C calls, but loses the count in coroutine.close, and knows nothing of a
// small stack. So each call is checked against an address. Half of the stack that is left is kept
// for what runs between two calls, such as a collection.
std::uintptr_t lowest_stack_position() {
  std::size_t allowed_bytes = 1 * MB;  // twice what Lua's own limit of 200 calls can take
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* end = nullptr;
    std::size_t bytes = 0;
    pthread_attr_getstack(&attributes, &end, &bytes);
    pthread_attr_destroy(&attributes);
    allowed_bytes =
        std::min(allowed_bytes, (stack_position() - reinterpret_cast<std::uintptr_t>(end)) / 2);
  }
  return stack_position() - allowed_bytes;
}

// Finalizers run without hooks, so they could not be stopped, and could revive released handles.
int set_metatable_without_finalizer(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_argexpected(lua, lua_istable(lua, 2) || lua_isnil(lua, 2), 2, "nil or table");
  if (luaL_getmetafield(lua, 1, "__metatable") != LUA_TNIL) {
    return luaL_error(lua, "cannot change a protected metatable");
  }
  if (lua_istable(lua, 2)) {
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "a scenario cannot have __gc finalizers");
  }
  lua_settop(lua, 2);
  lua_setmetatable(lua, 1);
  return 1;
}

// The message handler: assert(false, "text") and error({}) do not say where they were raised.
int add_position(lua_State* lua) {
  const std::string_view message = luaL_tolstring(lua, 1, nullptr);
  lua_Debug frame;
  for (int level = 1; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (frame.currentline <= 0) continue;
    if (!message.starts_with(frame.short_src)) {
      lua_pushfstring(lua, "%s:%d: %s", frame.short_src, frame.currentline, message.data());
    }
    break;
  }
  return 1;
}

// Names in parentheses are temporaries, which may be stale.
void keep_local_variables(lua_State* lua, const lua_Debug* frame) {
  lua_newtable(lua);
  for (int index = 1; const char* name = lua_getlocal(lua, frame, index); ++index) {
    if (name[0] == '(') {
      lua_pop(lua, 1);
    } else {
      lua_rawseti(lua, -2, index);
    }
  }
  lua_setfield(lua, LUA_REGISTRYINDEX, "last variables");
}

}  // namespace

Sandbox::Sandbox(const ScenarioHost& host)
    : host_(host),
      print_([this](lua_State* lua) { return print_arguments(lua); }),
      state_(lua_newstate(reallocate, this), lua_close) {
  if (!state_) throw std::bad_alloc();
  open_libraries();
  const int events = LUA_MASKCOUNT | LUA_MASKCALL | (host.at_end ? LUA_MASKRET : 0);
  lua_sethook(state(), hook, events, instructions_between_checks);
}

void Sandbox::open_libraries() {
  lua_State* lua = state();
  for (const luaL_Reg library : {luaL_Reg{LUA_GNAME, luaopen_base},
                                 {LUA_COLIBNAME, luaopen_coroutine},
                                 {LUA_TABLIBNAME, luaopen_table},
                                 {LUA_STRLIBNAME, luaopen_string},
                                 {LUA_MATHLIBNAME, luaopen_math},
                                 {LUA_UTF8LIBNAME, luaopen_utf8}}) {
    luaL_requiref(lua, library.name, library.func, 1);
  }
  lua_settop(lua, 0);
  lua_register(lua, "setmetatable", set_metatable_without_finalizer);
  push(print_);
  lua_setglobal(lua, "print");
  const std::string prelude =
      fmt::format("load, loadfile, dofile, string.dump = nil; math.randomseed(0x{:x})",
                  static_cast<std::uint64_t>(host_.seed));
  if (luaL_dostring(lua, prelude.c_str())) throw std::bad_alloc();
}

Sandbox& Sandbox::of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Sandbox*>(self);
}

void* Sandbox::reallocate(void* self, void* block, std::size_t old_bytes, std::size_t new_bytes) {
  auto& sandbox = *static_cast<Sandbox*>(self);
  const std::size_t others = sandbox.used_bytes_ - (block ? old_bytes : 0);  // else it is a type
  if (new_bytes == 0) {
    std::free(block);
    sandbox.used_bytes_ = others;
    return nullptr;
  }
  if (new_bytes > sandbox.host_.max_lua_bytes - others) return nullptr;
  void* moved = std::realloc(block, new_bytes);
  if (moved) sandbox.used_bytes_ = others + new_bytes;
  sandbox.system_refused_ |= moved == nullptr;
  return moved;
}

void Sandbox::hook(lua_State* lua, lua_Debug* event) {
  Sandbox& sandbox = of(lua);
  lua_Debug caller;
  if (event->event == LUA_HOOKCOUNT) {
    sandbox.check_for_stop(lua);
  } else if (event->event != LUA_HOOKRET) {
    if (!sandbox.fatal_ && stack_position() < sandbox.stack_limit_) {
      sandbox.fatal_ = std::make_exception_ptr(BadInput(
          sandbox.path_ + ": C stack overflow: calls or closing coroutines are nested too deeply"));
    }
    if (sandbox.fatal_) sandbox.check_for_stop(lua);
  } else if (lua == sandbox.state() && lua_getstack(lua, 1, &caller) == 0) {
    keep_local_variables(lua, event);
  }
}

void Sandbox::check_for_stop(lua_State* lua) {
  try {
    if (!fatal_) return host_.poll();
  } catch (const std::exception&) {
    fatal_ = std::current_exception();
  }
  // The first instruction after a pcall that catches this raises it again.
  lua_sethook(lua, hook, LUA_MASKCOUNT | LUA_MASKCALL, 1);
  luaL_error(lua, "stopped");
}

void Sandbox::push(const Function& function) {
  lua_pushlightuserdata(state(), const_cast<Function*>(&function));
  lua_pushcclosure(state(), call, 1);
}

int Sandbox::call(lua_State* lua) {
  Sandbox& sandbox = of(lua);
  sandbox.check_for_stop(lua);
  sandbox.running_ = lua;
  try {
    return (*static_cast<const Function*>(lua_touserdata(lua, lua_upvalueindex(1))))(lua);
  } catch (const SystemRefusal&) {
    sandbox.fatal_ = std::current_exception();
  } catch (const OutOfMemory& error) {
    sandbox.out_of_memory_ = error.what();
  } catch (const std::exception&) {
    sandbox.fatal_ = std::current_exception();
  }
  sandbox.check_for_stop(lua);
  return luaL_error(lua, "%s", sandbox.out_of_memory_.c_str());
}

int Sandbox::print_arguments(lua_State* lua) {
  const int count = lua_gettop(lua);
  luaL_Buffer line;
  luaL_buffinit(lua, &line);
  for (int i = 1; i <= count; ++i) {
    if (i > 1) luaL_addstring(&line, "\t");
    luaL_tolstring(lua, i, nullptr);
    luaL_addvalue(&line);
  }
  luaL_addstring(&line, "\n");
  luaL_pushresult(&line);
  host_.print(std::string(lua_tostring(lua, -1), lua_rawlen(lua, -1)));
  return 0;
}

void Sandbox::collect_garbage() { lua_gc(running_ ? running_ : state(), LUA_GCCOLLECT); }

void Sandbox::run(const std::string& source, const std::string& path) {
  lua_State* lua = state();
  path_ = path;
  stack_limit_ = lowest_stack_position();
  lua_pushcfunction(lua, add_position);
  int status = luaL_loadbufferx(lua, source.data(), source.size(), ('@' + path).c_str(), "t");
  if (status == LUA_OK) status = lua_pcall(lua, 0, 0, -2);
  running_ = nullptr;
  if (fatal_) std::rethrow_exception(fatal_);
  if (status != LUA_OK) throw_error(status);
}

void Sandbox::throw_error(int status) {
  if (status == LUA_ERRMEM && system_refused_) throw std::bad_alloc();
  if (status == LUA_ERRMEM) {
    throw BadInput(fmt::format(
        "{}: Lua's own memory is exhausted (its limit is {}); keep objects in refs() arrays "
        "instead of tables",
        path_, format_size(host_.max_lua_bytes)));
  }
  const char* text = lua_tostring(state(), -1);
  std::string message = text ? text : "an error that is not a string";
  if (status == LUA_ERRSYNTAX && message.find("near '<\\") != std::string::npos) {
    message += "; outside comments and strings, use ASCII letters, punctuation and spaces";
  }
  if (!out_of_memory_.empty() && message.ends_with(out_of_memory_)) throw OutOfMemory(message);
  const bool names_file = message.starts_with(path_) || message.starts_with("...");
  throw BadInput(names_file ? message : path_ + ": " + message);
}

}  // namespace gclab
