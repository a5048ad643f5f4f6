/*
 * Runs a Lua script: lua_host SCRIPT. The script can call checksum(), whose cost is set when this
 * is compiled: -DPASSES=6 makes it 20% slower.
 */
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>
#include <stdio.h>

#ifndef PASSES
#define PASSES 5
#endif

static int checksum(lua_State *lua)
{
	size_t size;
	const unsigned char *text = (const unsigned char *)luaL_checklstring(lua, 1, &size);
	unsigned sum = 0;

	for (int pass = 0; pass < PASSES; pass++)
		for (size_t i = 0; i < size; i++)
			sum = (sum ^ text[i]) * 16777619;
	lua_pushinteger(lua, sum);
	return 1;
}

int main(int argc, char **argv)
{
	lua_State *lua = luaL_newstate();

	luaL_openlibs(lua);
	lua_register(lua, "checksum", checksum);
	if (argc != 2 || luaL_dofile(lua, argv[1])) {
		fprintf(stderr, "%s\n",
		        argc != 2 ? "usage: lua_host SCRIPT" : lua_tostring(lua, -1));
		return 1;
	}
	lua_close(lua);
	return 0;
}
