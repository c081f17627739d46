local SIZE = 4

local function turned(board, clockwise)
  local rows = {}
  for r = 1, SIZE do
    local row = {}
    for c = 1, SIZE do row[c] = clockwise and board[SIZE + 1 - c][r] or board[c][SIZE + 1 - r] end
    rows[r] = row
  end
  return rows
end

local function solve(moves)
  local empty = {}
  for r = 1, SIZE do
    empty[r] = {}
    for c = 1, SIZE do empty[r][c] = 0 end
  end
  local board, score = empty, 0
  for move = 1, #moves do
    local rows, slid = turned(board, moves[move]), {}
    for r = 1, SIZE do
      local row, merged, count, open = rows[r], {}, 0, 0
      for c = 1, SIZE do
        local tile = row[c]
        if tile > 0 then
          if tile == open then
            merged[count], score, open = 2 * tile, score + 2 * tile, 0
          else
            count, open = count + 1, tile
            merged[count] = tile
          end
        end
      end
      for c = count + 1, SIZE do merged[c] = 0 end
      slid[r] = merged
    end
    board = empty
    for r = 1, SIZE do
      if slid[r][SIZE] == 0 then
        slid[r][SIZE], board = 2, slid
        break
      end
    end
  end
  return score
end

return { solve = solve }
