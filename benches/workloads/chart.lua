local floor = math.floor

local ELEMENTS = {
  "Fire", "Water", "Wood", "Stone", "Wind", "Frost", "Spark", "Metal", "Venom", "Light", "Shadow",
  "Sand", "Beast", "Spirit", "Sound", "Star",
}
local EFFECT = {
  { 200, 100, 100, 100, 100, 50, 100, 200, 0, 100, 50, 0, 50, 100, 50, 200 },
  { 50, 50, 100, 200, 100, 100, 200, 50, 50, 200, 200, 100, 100, 100, 0, 100 },
  { 200, 100, 50, 50, 200, 100, 100, 50, 100, 50, 100, 50, 100, 50, 150, 100 },
  { 50, 100, 50, 50, 0, 50, 50, 100, 100, 100, 100, 200, 100, 150, 100, 150 },
  { 50, 200, 100, 100, 50, 50, 100, 100, 100, 50, 50, 200, 50, 100, 0, 100 },
  { 50, 100, 100, 100, 100, 150, 200, 100, 0, 100, 100, 50, 0, 200, 50, 150 },
  { 100, 200, 100, 50, 0, 150, 200, 200, 200, 100, 50, 100, 200, 100, 100, 100 },
  { 50, 50, 200, 150, 100, 0, 50, 100, 200, 50, 50, 100, 100, 100, 100, 100 },
  { 0, 150, 150, 100, 50, 0, 100, 50, 100, 100, 200, 150, 50, 100, 100, 100 },
  { 200, 100, 50, 100, 100, 50, 200, 150, 50, 100, 200, 100, 100, 200, 50, 100 },
  { 50, 100, 150, 200, 50, 150, 50, 100, 100, 100, 100, 50, 100, 200, 200, 100 },
  { 100, 200, 150, 100, 50, 100, 200, 50, 100, 100, 200, 100, 100, 50, 50, 0 },
  { 100, 200, 100, 100, 150, 200, 100, 100, 0, 200, 100, 50, 50, 150, 100, 200 },
  { 50, 100, 150, 100, 200, 50, 100, 50, 200, 100, 100, 50, 50, 50, 100, 100 },
  { 100, 100, 50, 100, 50, 150, 50, 150, 100, 100, 50, 50, 100, 100, 200, 50 },
  { 100, 50, 150, 100, 150, 100, 200, 100, 100, 200, 200, 50, 100, 200, 100, 0 },
}
local LEVEL_ENDS = {
  25, 70, 135, 220, 325, 450, 595, 760, 945, 1150, 1375, 1620, 1885, 2170, 2475, 2800, 3145, 3510,
  3895, 4300, 4725, 5170, 5635, 6120, 6625, 7150, 7695, 8260, 8845, 9450, 10075, 10720, 11385,
  12070, 12775, 13500, 14245, 15010, 15795, 16600, 17425, 18270, 19135, 20020, 20925, 21850, 22795,
  23760, 24745,
}

-- A binary search that needs no division: LuaJIT has no `//`, and `floor` is a call in Lua 5.4.
local STEPS = { 32, 16, 8, 4, 2, 1 }
local function level(experience)
  local passed = 0
  for i = 1, #STEPS do
    local further = passed + STEPS[i]
    local ends = LEVEL_ENDS[further]
    if ends and ends <= experience then passed = further end
  end
  return passed + 1
end

local function prepare(monsters)
  local number = {}
  for i, name in ipairs(ELEMENTS) do number[name] = i end
  for _, m in ipairs(monsters) do m.attack, m.body, m.shell = number[m.attack], number[m.body], number[m.shell] end
  return monsters
end

local function solve(monsters)
  local total = 0
  for i = 1, #monsters do
    local by = monsters[i]
    local effect = EFFECT[by.attack]
    for j = 1, #monsters do
      local to = monsters[j]
      total = total + floor(level(by.experience + to.experience) * effect[to.body] * effect[to.shell] / 1000)
    end
  end
  return total
end

return { prepare = prepare, solve = solve }
