local abs, max = math.abs, math.max

local function distance(a, b) return abs(a.x - b.x) + abs(a.y - b.y) end

local function weakest_in_reach(units, unit)
  local best
  for i = 1, #units do
    local target = units[i]
    if target.team ~= unit.team and target.hp > 0 and distance(unit, target) <= unit.reach
      and (not best or target.hp < best.hp) then
      best = target
    end
  end
  return best
end

local function solve(case)
  local units, total = case.units, 0
  for i = 1, #units do units[i].hp = units[i].max_hp end
  for _ = 1, case.turns do
    for i = 1, #units do
      local unit = units[i]
      local target = unit.hp > 0 and weakest_in_reach(units, unit)
      if target then target.hp = max(0, target.hp - unit.attack) end
    end
  end
  for i = 1, #units do total = total + units[i].hp end
  return total
end

return { solve = solve }
