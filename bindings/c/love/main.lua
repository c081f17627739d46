-- Draws the game's view and passes on clicks. It knows no rule: those are all in bridge.rules.

local houserules = require("houserules")

local SCRIPT = "bridge.rules"
local RELOAD_SECONDS = 0.25
local CARD = { width = 140, height = 170, gap = 16, top = 250 }
local INK, DIM, PAPER = { 0.93, 0.91, 0.86 }, { 0.6, 0.62, 0.68 }, { 0.2, 0.23, 0.3 }
local RED, GOLD = { 0.85, 0.36, 0.33 }, { 0.95, 0.76, 0.3 }

local source, rules, game, view, fonts
local log, notice, waited = {}, "", 0

-- Any call that fails leaves the game as it was, so there is only a message to show.
local function try(answer, failure)
  if failure then notice = failure.text end
  return answer
end

local function show(next_game)
  game, view = next_game, try(next_game:view()) or view
end

local function start()
  local fresh = try(rules:start(love.math.random(2 ^ 31 - 1)))
  if fresh then log = {}; show(fresh) end
end

-- Carries the game over to the edited script. If that does not compile or fit, the old rules stay.
local function reload()
  local text = love.filesystem.read(SCRIPT)
  if not text or text == source then return end
  source = text
  local edited = try(houserules.compile(text, SCRIPT))
  if not edited then return end
  rules = edited
  if not game then return start() end
  local resumed = try(edited:resume(game:save()))
  if resumed then notice = "Reloaded " .. SCRIPT; show(resumed) end
end

local function play(button)
  local fired = try(game:play('"' .. button.card .. '"'))
  if not fired then return end
  log, notice = {}, ""
  for _, step in ipairs(fired.steps) do
    for _, change in ipairs(step.changes) do
      if type(change.after) == "number" and change.after ~= change.before then
        log[#log + 1] = ("%s: %s %s to %s"):format(step.rules[1], change.place, change.before, change.after)
      end
    end
  end
  show(game)
end

local function left_of(index)
  local pitch = CARD.width + CARD.gap
  return (love.graphics.getWidth() - #view.buttons * pitch + CARD.gap) / 2 + (index - 1) * pitch
end

local function button_at(x, y)
  for index, button in ipairs(view.buttons) do
    local across, down = x - left_of(index), y - CARD.top
    if across >= 0 and across < CARD.width and down >= 0 and down < CARD.height then return button end
  end
end

local function write(text, font, colour, x, y, width)
  love.graphics.setColor(colour)
  love.graphics.printf(text, fonts[font], x, y, width, "center")
end

local function box(colour, mode, x, y, width, height)
  love.graphics.setColor(colour)
  love.graphics.rectangle(mode, x, y, width, height, math.min(8, width / 2))
end

function love.load()
  fonts = { small = love.graphics.newFont(14), large = love.graphics.newFont(24) }
  love.graphics.setBackgroundColor(0.11, 0.12, 0.16)
  reload()
end

function love.update(seconds)
  waited = waited + seconds
  if waited >= RELOAD_SECONDS then waited = 0; reload() end
end

function love.mousepressed(x, y)
  if not view then return end
  if game:over() then return start() end
  local button = button_at(x, y)
  if button then play(button) end
end

function love.draw()
  local width = love.graphics.getWidth()
  write(notice, "small", GOLD, 20, 440, width - 40)
  if not view then return end
  for index, fighter in ipairs(view.fighters) do
    local x = index == 1 and 48 or width - 288
    write(fighter.name, "large", INK, x, 40, 240)
    box(PAPER, "fill", x, 82, 240, 26)
    box(RED, "fill", x, 82, 240 * fighter.health / fighter.most, 26)
    write(fighter.health .. " / " .. fighter.most, "small", INK, x, 87, 240)
    write(fighter.note, "small", DIM, x, 118, 240)
  end
  write(table.concat(log, "\n"), "small", DIM, 300, 60, width - 600)
  write(view.status .. (game:over() and ". Click to play again" or ""), "large", GOLD, 0, 195, width)
  local pointed = button_at(love.mouse.getPosition())
  for index, button in ipairs(view.buttons) do
    local x = left_of(index)
    box(PAPER, "fill", x, CARD.top, CARD.width, CARD.height)
    box(button == pointed and GOLD or DIM, "line", x, CARD.top, CARD.width, CARD.height)
    write(button.card, "large", INK, x, CARD.top + 24, CARD.width)
    write(button.text, "small", INK, x, CARD.top + 78, CARD.width)
    write("costs " .. button.cost, "small", GOLD, x, CARD.top + 134, CARD.width)
  end
end
