---@type Policy
return {
  about = "Time-slicing on the emptiest GPU where memory fits",
  params = { max_clients = { default = 7, min = 1, help = "The most jobs on one GPU" } },

  -- `full` serves jobs on several GPUs, and those that leave no room for a context.
  placements = { "timeslice", "full" },
  wait_for = "best-per-pool",
  max_refusals = 16,
  score = function(_, option) return option.kind == "timeslice" and 1 or 0 end,

  place = function(_, options, cluster, params)
    local best, best_gpu, fewest_jobs = nil, nil, params.max_clients
    for _, option in ipairs(options) do
      if option.kind == "full" then return option end
      local gpu = cluster:emptiest(option)[1]
      local jobs = cluster:gpu(gpu).jobs
      if jobs < fewest_jobs then best, best_gpu, fewest_jobs = option, gpu, jobs end
    end
    return best, best_gpu
  end,
}
