-- The emptiest GPU on which no job would be too slow, and how many jobs it would then have.
---@param option Option
---@param cluster Cluster
---@param params Params
---@return integer? gpu, integer? jobs
local function emptiest_bearable(option, cluster, params)
  local gpus = cluster:emptiest(option)
  for i = 1, params.candidates do
    if i == 2 then gpus = cluster:emptiest(option, params.candidates) end -- seldom needed
    if not gpus[i] then return nil end
    local after = cluster:forecast(option, gpus[i])
    local jobs = after.jobs
    if jobs > params.max_clients then return nil end
    -- A job that is too slow even alone has nothing better to wait for.
    if jobs == 1 or after.slowest_speed * params.max_dilation >= 1 then return gpus[i], jobs end
  end
end

---@type Policy
return {
  about = "MPS on the emptiest GPU where memory fits and no job slows too much",
  params = {
    max_clients = { default = 7, min = 1, help = "The most jobs on one GPU" },
    max_dilation = { default = 2, min = 1, help = "The most that sharing may stretch a job" },
    candidates = { default = 8, min = 1, help = "How many of the emptiest GPUs to try" },
  },

  -- `full` serves jobs on several GPUs, and those that leave no room for a context.
  placements = { "mps", "full" },
  wait_for = "best-per-pool",
  max_refusals = 16,
  score = function(_, option) return option.kind == "mps" and 1 or 0 end,

  place = function(_, options, cluster, params)
    local best, best_gpu, fewest_jobs = nil, nil, math.huge
    for i = 1, #options do
      if options[i].kind == "full" then return options[i] end
      local gpu, jobs = emptiest_bearable(options[i], cluster, params)
      if gpu and jobs < fewest_jobs then best, best_gpu, fewest_jobs = options[i], gpu, jobs end
    end
    return best, best_gpu or "empty" -- or later jobs could keep every GPU too crowded for it
  end,
}
