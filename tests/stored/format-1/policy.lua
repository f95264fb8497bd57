-- Has every key of a policy, reads every field and calls every method. An unknown one is an error.
local FIELDS = {
  job = [[app gpus gpu_mem_gib sm_activity offload_heat fixed_time id index user submit_s estimate_s
    requested_gpus cpus host_mem_gib start_s stops duration_s remaining_s state held_s gpu
    slice_start option options]],
  option = [[placement gpu pool kind profile sms mem_gib share fits speed throughput runtime_s
    power_w clock_mhz throttled energy_ratio occupancy offload_gib sm_waste mem_waste provenance
    score rank available]],
  gpu = [[number node pool type sms idle_w min_cap_w max_cap_w is_fixed is_kept width jobs free_sms
    free_mem_gib power_w power_cap_w clock_mhz throttled throughput slowest_speed speed
    added_power_w added_throughput]],
  cluster = [[time_s queue_length placed_jobs gpus vacant_gpus sms free_sms power_w idle_power_w
    power_budget_w]],
}

local function read_all(kind, view)
  for name in FIELDS[kind]:gmatch("%S+") do
    local _ = view[name]
  end
end

local function place(job, options, cluster)
  local option = options[1]
  read_all("job", job)
  read_all("option", option)
  read_all("cluster", cluster)
  if job.gpus > 1 then return option, cluster:lowest(option, job.gpus) end
  assert(#cluster:emptiest(option) == 1)
  local gpu = cluster:tightest(option)[1]
  read_all("gpu", cluster:forecast(option, gpu))
  assert(cluster:gpu(gpu):room(option.profile or "full") > 0)
  if option.kind ~= "mig" then return option, gpu end
  cluster:arrange({ option })
  return option, gpu, cluster:starts(option, gpu)[1]
end

-- Stops each one-GPU job once: the first by moving it to where it is, and the others by preemption.
local function on_timer(cluster)
  for _, job in ipairs(cluster:jobs()) do
    if job.state == "running" and job.stops == 0 and job.gpus == 1 then
      if job.index == 0 then cluster:move(job, job.option, job.gpu) else cluster:preempt(job) end
    end
  end
end

return {
  about = "Uses the whole API",
  params = {
    share_weight = { default = 1, min = 0, max = 10, help = "How much a large share costs" },
    kind = { default = "mig" },
    verbose = { default = false },
  },
  placements = { "full", "2g.12gb", "1g.6gb" },
  wait_for = "any",
  per_job = true,
  clairvoyant = true,
  timer_s = 300,
  score = function(_, option, params) return option.speed - params.share_weight * option.share end,
  order = function(job) return job.duration_s end,
  place = place,
  on_timer = on_timer,
  on_finish = function(job, cluster)
    cluster:set_power_cap(job.gpu, cluster:gpu(job.gpu).max_cap_w)
    cluster:set_timer(1)
  end,
  on_pass = function(cluster)
    assert(#cluster:waiting(100) == cluster.queue_length and #cluster:busy() <= cluster.gpus)
  end,
}
