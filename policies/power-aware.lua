local STEP_W = 25
local lowered = {} ---@type table<integer, number> caps below the user's, by GPU

-- Adds each step by which a GPU's cap could rise, and returns what it needs at the lowest.
---@type fun(cluster: Cluster, gpu: integer, steps: table[]): number
local function list_steps(cluster, gpu, steps)
  local now = cluster:gpu(gpu, cluster:gpu(gpu).min_cap_w)
  local least_w, worth = now.width * (now.power_w - now.idle_w), math.huge
  while now.throttled and now.power_cap_w < now.max_cap_w do
    local raised = cluster:gpu(gpu, math.min(now.power_cap_w + STEP_W, now.max_cap_w))
    local watts = math.max(raised.power_w - now.power_w, 1e-6)
    worth = math.min(worth, (raised.throughput - now.throughput) / watts)
    steps[#steps + 1] = { gpu = gpu, from_w = now.power_cap_w, watts = watts, worth = worth }
    now = raised
  end
  return least_w
end

-- Raises caps from the lowest, in order of work per watt, until the budget is spent.
---@type fun(cluster: Cluster): "done"?
local function spend_budget(cluster)
  if not cluster.power_budget_w then return "done" end
  -- A trifle more, so that rounding never costs a whole watt.
  local steps, spare_w = {}, cluster.power_budget_w - cluster.idle_power_w + 1e-8
  for _, gpu in ipairs(cluster:busy()) do spare_w = spare_w - list_steps(cluster, gpu, steps) end
  table.sort(steps, function(a, b) return a.worth > b.worth end)

  local caps = {}
  for _, step in ipairs(steps) do
    local width = cluster:gpu(step.gpu).width
    if spare_w < step.watts * width and not caps[step.gpu] then
      caps[step.gpu] = step.from_w + math.max(spare_w, 0) // width
    end
    spare_w = spare_w - step.watts * width
  end
  for gpu in pairs(lowered) do cluster:set_power_cap(gpu, caps[gpu] or math.huge) end
  for gpu, cap_w in pairs(caps) do cluster:set_power_cap(gpu, cap_w) end
  lowered = caps
end

-- Of the tightest GPUs and the emptiest, the one where the job adds least energy and throttles no
-- one. Alone, it may throttle itself. Caps that the budget has lowered are left out of this.
---@type fun(option: Option, cluster: Cluster, candidates: integer): integer?
local function cheapest_cool_gpu(option, cluster, candidates)
  local gpus, best, least_energy = cluster:tightest(option), nil, math.huge
  for i = 1, candidates + 1 do
    if i == 2 then gpus = cluster:tightest(option, candidates) end -- seldom needed
    local gpu = gpus[i] or cluster:emptiest(option)[1]
    local after = cluster:forecast(option, gpu, nil, math.huge)
    local is_alone = after.jobs == 1
    if is_alone or not after.throttled then
      local speed = after.speed
      local energy = after.added_power_w / speed
      if energy < least_energy - 1e-6 then best, least_energy = gpu, energy end
      -- Nowhere is cheaper than beside jobs that do not slow it, and only empty GPUs follow one.
      if is_alone or speed >= option.speed - 1e-9 then break end
    end
    if not gpus[i] then break end
  end
  return best
end

---@type Policy
return {
  about = "As mig-offload, but sharing throttles no GPU, and power goes where it buys most work",
  params = {
    alpha = { default = 0.1, min = 0, help = "0 minimises waste; higher favours speed" },
    max_dilation = { default = math.huge, min = 1, help = "The most a slice may stretch a job" },
    candidates = { default = 8, min = 1, help = "How many of the tightest GPUs to compare" },
  },
  wait_for = "best-per-pool",
  max_refusals = 16,

  score = function(_, option, params)
    if option.kind == "mig" then
      if option.speed * params.max_dilation < 1 then return nil end
    elseif option.kind ~= "full" then
      return nil
    end
    return option.speed / (params.alpha + option.mem_waste + option.sm_waste)
  end,

  place = function(_, options, cluster, params)
    for i = 1, #options do
      if options[i].kind == "full" then return options[i] end
      local gpu = cheapest_cool_gpu(options[i], cluster, params.candidates)
      if gpu then return options[i], gpu end
    end
    return nil, "empty" -- or later jobs could keep every GPU too hot for it
  end,

  on_pass = spend_budget,
}
