---@type Policy
return {
  about = "Every one-GPU job gets the same placement",
  params = { placement = { default = "full", help = "Any placement, as `predict` spells it" } },
  placements = function(params) return { params.placement } end,
  score = function() return 1 end,
}
