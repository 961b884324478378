-- Seeds math.random, then runs the case's own start-up code.

local error, pcall, select = error, pcall, select
local randomseed = math.randomseed
local root = tonumber(os.getenv("HARNESS_PIN_RANDOM_32") or "")

local function pin_reseeding()
  local reseeds = 0

  local function checked(succeeded, ...)
    if succeeded then return ... end
    error((...):gsub("'%?'", "'randomseed'"), 2)
  end

  function math.randomseed(...)
    if select("#", ...) > 0 then return checked(pcall(randomseed, ...)) end
    -- Later streams differ, or a game that reseeds in each round would deal one hand for ever.
    reseeds = reseeds + 1
    return randomseed(root + (reseeds - 1) * 0x100000000)
  end
end

if root then
  if _VERSION >= "Lua 5.4" then
    randomseed(root)
    pin_reseeding()
  else
    -- These versions start from a fixed seed, and goldens hold its numbers, so the default seed keeps them.
    -- To the C library, 0 and 1 both mean that fixed seed.
    if root ~= 0 then randomseed(root + 2) end
  end
end

local name = "LUA_INIT_" .. _VERSION:sub(5):gsub("%.", "_")
if not os.getenv("HARNESS_PIN_" .. name) then name = "LUA_INIT" end
local own = os.getenv("HARNESS_PIN_" .. name)
if own then
  local chunk, fault
  if own:sub(1, 1) == "@" then
    chunk, fault = loadfile(own:sub(2))
  else
    chunk, fault = (loadstring or load)(own, "=" .. name)
  end
  if not chunk then error(fault, 0) end
  return chunk()
end
