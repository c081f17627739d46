local byte = string.byte

local function dart(game)
  local total, previous, current, number = 0, 0, 0, 0
  for i = 1, #game do
    local c = byte(game, i)
    if c >= 68 then -- a ring closes the number
      total, previous = total + previous, current
      if c == 83 then current = number -- S
      elseif c == 68 then current = number * number -- D
      else current = number * number * number end
      number = 0
    elseif c >= 48 then number = number * 10 + c - 48
    elseif c == 42 then previous, current = previous * 2, current * 2 -- *
    else current = -current end
  end
  return total + previous + current
end

return { solve = dart }
