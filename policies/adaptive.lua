-- Each job takes the slice with the least (1 + price * size) / speed. The 1 is its own time, and
-- the rest is the time that it costs the others, which is nothing on an empty cluster.

-- The price rises with the queue, and just ahead of it as the last SMs are taken.
local PRICE_PER_WAITING_JOB_PER_GPU = 4
local PRICE_WHEN_FULL, STEEPNESS = 4, 8

-- Size counts for more than its share: more, smaller slices let short jobs past long ones.
local SIZE_EXPONENT = 1.3

-- How much dearer than the ideal slice one that is free now may be. The longer the queue, the
-- worse it is to leave a slice empty.
local SLACK, SLACK_UNDER_PRESSURE = 0.2, 0.5

local sizes = setmetatable({}, { ---@type table<number, number> by share
  __index = function(known, share)
    known[share] = share ^ SIZE_EXPONENT
    return known[share]
  end,
})

---@type fun(options: Option[], price: number): Option, number
local function cheapest(options, price)
  local best, least_cost = nil, math.huge
  for i = 1, #options do
    local option = options[i]
    local slowness = 1 / option.speed
    if slowness >= least_cost then break end -- the rest are slower still
    local cost = (1 + price * sizes[option.share]) * slowness
    if cost < least_cost then best, least_cost = option, cost end
  end
  return best, least_cost
end

---@type Policy
return {
  about = "Fast slices on an empty cluster and dense ones on a full one, with nothing to tune",
  max_refusals = 16,

  score = function(_, option)
    if option.kind == "mig" or option.kind == "full" then return option.speed end
  end,

  place = function(job, options, cluster)
    local waiting_per_gpu = (cluster.queue_length - 1) / cluster.gpus
    local price = PRICE_PER_WAITING_JOB_PER_GPU * waiting_per_gpu
      + PRICE_WHEN_FULL * (1 - cluster.free_sms / cluster.sms) ^ STEEPNESS
    local option, cost = cheapest(options, price)

    local all_options = job.options
    if #all_options == #options then return option end
    local ideal, ideal_cost = cheapest(all_options, price)
    -- What it would leave empty on another pool cannot be cut into the denser slices it wants.
    if ideal.pool ~= option.pool and ideal.speed <= option.speed then return option end
    local slack = SLACK + SLACK_UNDER_PRESSURE * waiting_per_gpu / (1 + waiting_per_gpu)
    if cost <= ideal_cost * (1 + slack) then return option end
    return nil, ideal
  end,
}
