-- Run by every Lua from 5.1 on through LUA_INIT: applies the pin under a fixed name, so that no traceback holds a path.

local file = io.open((debug.getinfo(1, "S").source:sub(2):gsub("startup%.lua$", "seeds.lua")))
local source = file:read("*a")
file:close()
return (loadstring or load)(source, "=<pin>")()
