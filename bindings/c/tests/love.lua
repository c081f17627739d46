-- Plays the LÖVE example by its callbacks, reads what it draws, and edits its script in the middle of the game.

function love.errorhandler(message)
  print(debug.traceback(message))
  os.exit(1)
end

require("example")

local function screen()
  local texts, printf = {}, love.graphics.printf
  love.graphics.printf = function(text, ...)
    texts[#texts + 1] = text
    printf(text, ...)
  end
  love.draw()
  love.graphics.printf = printf
  return table.concat(texts, "\n")
end

local function shows(wanted)
  assert(screen():find(wanted), wanted .. " is not in:\n" .. screen())
end

local function edit(old, new)
  local text = love.filesystem.read("bridge.rules"):gsub(old, new)
  local file = assert(io.open(love.filesystem.getSource() .. "/bridge.rules", "w"))
  file:write(text)
  file:close()
  love.update(1)
end

local function rest() love.mousepressed(740, 300) end

function love.run()
  love.load()
  shows("30 / 30")
  rest()
  shows("club: hero 30 to")
  local health = screen():match("(%d+) / 30")

  edit("troll_health = 60", "troll_health = 80")
  shows("Reloaded.*" .. health .. " / 30.*60 / 80")
  edit("result troll", "result trol")
  shows("trol.*60 / 80")
  edit("result trol", "result troll")
  edit("troll_health = 80", "troll_health = 50")
  shows("`troll`.*60 / 80")

  while not screen():find("The troll wins") do rest() end
  rest()
  shows("30 / 30.*50 / 50")
  return function() return 0 end
end
