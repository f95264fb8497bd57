/* The methods of `cluster` that change it. */
#pragma once

#include <lua.h>

/* Shorter timers would only make a replay crawl. */
#define TIMER_MIN_S 0.001

int action_preempt(lua_State *lua);
int action_move(lua_State *lua);
int action_set_power_cap(lua_State *lua);
int action_set_timer(lua_State *lua);
