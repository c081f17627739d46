local SEA_LEVEL = 3
local SIDES = { { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } }

-- The cells that wait are kept in two arrays, as a table for each would cost more than the search.
local function flood(land, row, column)
  local rows, columns, waiting, size = { row }, { column }, 1, 0
  land[row][column] = false
  while waiting > 0 do
    row, column = rows[waiting], columns[waiting]
    waiting, size = waiting - 1, size + 1
    for i = 1, 4 do
      local side = SIDES[i]
      local r, c = row + side[1], column + side[2]
      local line = land[r]
      if line and line[c] then
        line[c], waiting = false, waiting + 1
        rows[waiting], columns[waiting] = r, c
      end
    end
  end
  return size
end

local function solve(heights)
  local land, score = {}, 0
  for row = 1, #heights do
    local from, line = heights[row], {}
    for column = 1, #from do line[column] = from[column] > SEA_LEVEL end
    land[row] = line
  end
  for row = 1, #land do
    local line = land[row]
    for column = 1, #line do
      if line[column] then
        local size = flood(land, row, column)
        score = score + size * size
      end
    end
  end
  return score
end

return { solve = solve }
