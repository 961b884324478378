-- Has math.random draw from the stream that all languages share. Goldens hold its numbers.

local error, pcall, select, tonumber = error, pcall, select, tonumber
local floor, open, real_random = math.floor, io.open, math.random
local MODULUS = 2147483647

local state = tonumber(os.getenv("HARNESS_PIN_COMMON")) + 0.0
local log_path = os.getenv("HARNESS_PIN_DRAWS")
local left_to_log = tonumber(os.getenv("HARNESS_PIN_DRAWS_LIMIT") or "0")

local function append(mark)
  local log = open(log_path, "a")
  if log then
    log:write(mark)
    log:close()
  end
end

local function fraction()
  state = state * 48271 % MODULUS
  if left_to_log > 0 then
    left_to_log = left_to_log - 1
    append(".")
  end
  return state / MODULUS
end

if log_path then append("") end

function math.random(...)
  local is_valid, fault = pcall(real_random, ...)
  if not is_valid then error((fault:gsub("'%?'", "'random'")), 2) end
  local count, low, high = select("#", ...), ...
  if count == 0 then return fraction() end
  if count == 1 then low, high = 1, low end
  low, high = floor(tonumber(low)), floor(tonumber(high))
  -- To Lua 5.4, math.random(0) means any integer.
  if count == 1 and high == 0 then high = MODULUS end
  local offset = fraction() * (high + 0.0 - low + 1)
  -- An offset this large is no integer to Lua, though the sum is one.
  if offset >= 2 ^ 63 then return floor(low + offset) end
  return low + floor(offset)
end
