local floor, max = math.floor, math.max

local CRIT_FACTOR = 1.5
local SLACK = 1e-9 -- so that a whole number which a double just misses is not rounded down

local function damage(by, to)
  local raw = by.attack * (1 + by.level * 0.02) * (1 + by.crit * (CRIT_FACTOR - 1))
  local taken = raw * 100 / (100 + to.armor) * (1 - to.resistance)
  return max(1, floor((by.level > to.level and taken * 1.25 or taken) + SLACK))
end

local function solve(units)
  local total = 0
  for i = 1, #units do
    local by = units[i]
    for j = 1, #units do total = total + damage(by, units[j]) end
  end
  return total
end

return { solve = solve }
