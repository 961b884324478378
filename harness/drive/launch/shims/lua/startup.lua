-- Run by every Lua from 5.1 on through LUA_INIT: applies the pins under a fixed name, so that no traceback holds a path.

local own_path = debug.getinfo(1, "S").source:sub(2)

local function part(name)
  local file = io.open((own_path:gsub("startup%.lua$", name)))
  local source = file:read("*a")
  file:close()
  return (loadstring or load)(source, "=<pin>")
end

if os.getenv("HARNESS_PIN_COMMON") then part("common.lua")() end
return part("seeds.lua")()
