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

  timer_s = function(params) return params.interval_s end,
  on_timer = function(cluster, params)
    local lacking_gpus = -cluster.vacant_gpus
    for _, job in ipairs(cluster:waiting(cluster.gpus)) do
      if level(job, params) > 1 then break end
      lacking_gpus = lacking_gpus + job.gpus
    end
    if lacking_gpus <= 0 then return end

    local demoted, spare_gpus = {}, cluster.vacant_gpus
    for _, job in ipairs(cluster:jobs()) do
      if job.state == "checkpoint" then
        lacking_gpus, spare_gpus = lacking_gpus - job.gpus, spare_gpus + job.gpus
      elseif job.state == "running" and level(job, params) > 1 then
        demoted[#demoted + 1], spare_gpus = job, spare_gpus + job.gpus
      end
    end
    if spare_gpus < cluster:waiting(1)[1].gpus then return end

    -- Within a level the first to come is the last to go.
    table.sort(demoted, function(a, b) return a.index > b.index end)
    for _, job in ipairs(demoted) do
      if lacking_gpus <= 0 then break end
      cluster:preempt(job)
      lacking_gpus = lacking_gpus - job.gpus
    end
  end,
}
