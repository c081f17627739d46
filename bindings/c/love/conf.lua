function love.conf(settings)
  settings.window.title = "The troll's bridge"
  settings.window.width, settings.window.height = 860, 520
  settings.modules.audio, settings.modules.sound = false, false
end
