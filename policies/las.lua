-- After Gu et al., "Tiresias" (NSDI 2019): two queues, split by the GPU time that a job has had.

---@param job Job
---@param params Params
---@return integer
local function level(job, params)
  return job.held_s * job.gpus < params.threshold_gpu_s and 1 or 2
end

---@type Policy
return {
  about = "Whole GPUs; jobs that have had little GPU time preempt those that have had much",
  params = {
    threshold_gpu_s = { default = 3600, min = 0, help = "The GPU time at which a job is demoted" },
    interval_s = { default = 60, min = 1, help = "How often to look for jobs to preempt" },
  },
  placements = { "full" },
  score = function() return 1 end,
  order = level,

  -- A job is demoted between events, so the timer only brings about a pass.
  timer_s = function(params) return params.interval_s end,
  on_timer = function() end,

  on_pass = function(cluster, params)
    local first = cluster:waiting(1)[1]
    if not first or level(first, params) > 1 then return end
    local demoted = {}
    for _, job in ipairs(cluster:jobs()) do
      if job.state == "checkpoint" then return end -- room is being made for it already
      if job.state == "running" and level(job, params) > 1 then demoted[#demoted + 1] = job end
    end
    -- Within a level the first to come is the last to go.
    table.sort(demoted, function(a, b) return a.index > b.index end)
    for _, job in ipairs(cluster:victims(first, demoted) or {}) do cluster:preempt(job) end
  end,
}
