---@type Policy
return {
  about = "One job a GPU",
  placements = { "full" },
  score = function() return 1 end,
}
