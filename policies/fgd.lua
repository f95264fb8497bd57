-- After Weng et al., "Beware of Fragmentation" (ATC 2023), with MIG slices for shares of a GPU.

---@alias Demand { name: string, sms: integer, jobs: integer }
local demands = {} ---@type Demand[] how many jobs have asked for each placement so far
local by_name = {} ---@type table<string, Demand>
local counted = 0

---@param option Option
local function count_demand(option)
  local name = option.placement
  if not by_name[name] then
    by_name[name] = { name = name, sms = option.sms, jobs = 0 }
    demands[#demands + 1] = by_name[name]
  end
  by_name[name].jobs = by_name[name].jobs + 1
  counted = counted + 1
end

-- The free SMs that jobs like a past one, drawn at random, could not use.
---@param gpu Gpu
---@return number
local function fragmentation(gpu)
  local unusable_sms = 0
  for _, demand in ipairs(demands) do
    local usable_sms = gpu:room(demand.name) * demand.sms
    unusable_sms = unusable_sms + demand.jobs * math.max(gpu.free_sms - usable_sms, 0)
  end
  return unusable_sms / counted
end

---@type Policy
return {
  about = "The smallest MIG slice that holds the job, where it adds the least fragmentation",
  params = { candidates = { default = 32, min = 1, help = "How many tightest GPUs to try" } },
  wait_for = "best-per-pool",

  score = function(_, option)
    if option.offload_gib > 0 or (option.kind ~= "mig" and option.kind ~= "full") then
      return nil
    end
    return -option.share
  end,

  place = function(_, options, cluster, params)
    local option = options[1]
    count_demand(option)
    if option.kind == "full" then return option end

    local best_gpu, best_start, least_growth = nil, nil, math.huge
    for _, gpu in ipairs(cluster:tightest(option, params.candidates)) do
      local before = cluster:gpu(gpu)
      local fragmentation_before = fragmentation(before)
      for _, start in ipairs(cluster:starts(option, gpu)) do
        local growth = fragmentation(cluster:forecast(option, gpu, start)) - fragmentation_before
        if growth < least_growth - 1e-9 then
          best_gpu, best_start, least_growth = gpu, start, growth
        end
      end
      if before.jobs == 0 then break end -- the rest are empty too
    end
    return option, best_gpu, best_start
  end,
}
