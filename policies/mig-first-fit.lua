-- The driver fills a GPU from the upper half, in this order for every profile.
local DRIVER_STARTS = { 6, 4, 5, 0, 1, 2, 3 }

---@type Policy
return {
  about = "The smallest MIG slice that holds the job, on the first GPU, at the driver's start",
  wait_for = "best-per-pool",

  score = function(_, option)
    if option.offload_gib > 0 or (option.kind ~= "mig" and option.kind ~= "full") then
      return nil
    end
    return -option.share
  end,

  place = function(_, options, cluster)
    local option = options[1]
    if option.kind == "full" then return option end
    local gpu = cluster:lowest(option)[1]
    local is_open = {}
    for _, start in ipairs(cluster:starts(option, gpu)) do is_open[start] = true end
    for _, start in ipairs(DRIVER_STARTS) do
      if is_open[start] then return option, gpu, start end
    end
    return option, gpu
  end,
}
