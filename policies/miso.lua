-- After Li et al., "MISO" (SoCC 2022, arXiv 2207.11428).
local cut_due_s = {} ---@type table<integer, number> by GPU: when it is next to be re-cut
local refused = {} ---@type table<integer, Job> by GPU: who has not fitted since its last finish

-- For each job, its options of one kind on that GPU.
---@type fun(jobs: Job[], kind: string, gpu: Gpu): Option[][]
local function options_of(jobs, kind, gpu)
  local lists, pool = {}, gpu.pool
  for i, job in ipairs(jobs) do
    local list = {}
    for _, option in ipairs(job.options) do
      if option.kind == kind and option.pool == pool then list[#list + 1] = option end
    end
    lists[i] = list
  end
  return lists
end

-- The smallest of each job's slices; nil where even those do not fit together.
---@type fun(cluster: Cluster, slices: Option[][]): Option[]?
local function least_cut(cluster, slices)
  local cut = {}
  for i, options in ipairs(slices) do
    for _, option in ipairs(options) do
      if not cut[i] or option.share < cut[i].share then cut[i] = option end
    end
    if not cut[i] then return nil end
  end
  return cluster:arrange(cut) and cut
end

-- `cut` with its slices from `first` on grown to the highest sum of speeds, and that sum.
---@type fun(cluster: Cluster, slices: Option[][], cut: Option[], first: integer): Option[], number
local function best_cut(cluster, slices, cut, first)
  local best, best_sum = cut, 0
  for _, option in ipairs(slices[first] or {}) do
    local grown = { table.unpack(cut) }
    grown[first] = option
    if cluster:arrange(grown) then
      local found, sum = best_cut(cluster, slices, grown, first + 1)
      if sum + option.speed > best_sum then best, best_sum = found, sum + option.speed end
    end
  end
  return best, best_sum
end

---@type fun(cluster: Cluster, gpu: Gpu, jobs: Job[])
local function recut(cluster, gpu, jobs)
  local slices = options_of(jobs, "mig", gpu)
  local cut = #jobs == 1 and options_of(jobs, "full", gpu)[1]
    or best_cut(cluster, slices, least_cut(cluster, slices), 1)
  local starts, differs = cluster:arrange(cut) or {}, false
  for i, job in ipairs(jobs) do differs = differs or job.option ~= cut[i] end
  for i = 1, differs and #jobs or 0 do cluster:move(jobs[i], cut[i], gpu.number, starts[i]) end
end

-- Profiles `job` under MPS on the least crowded GPU where every job could then have a slice.
---@type fun(cluster: Cluster, job: Job, settled: Gpu[])
local function join(cluster, job, settled)
  table.sort(settled, function(a, b) return a.jobs < b.jobs end)
  for _, gpu in ipairs(settled) do
    local jobs = refused[gpu.number] ~= job and { job, table.unpack(cluster:jobs(gpu.number)) }
    if jobs and least_cut(cluster, options_of(jobs, "mig", gpu)) then
      for i, options in ipairs(options_of(jobs, "mps", gpu)) do
        cluster:move(jobs[i], options[1], gpu.number)
      end
      cut_due_s[gpu.number] = nil
      return
    end
    refused[gpu.number] = job
  end
end

-- Re-cuts a GPU when that is due, and says whether it may take another job.
---@type fun(cluster: Cluster, gpu: Gpu, profile_s: number): boolean
local function tend(cluster, gpu, profile_s)
  local jobs = cluster:jobs(gpu.number)
  if gpu.width > 1 or gpu.is_fixed or gpu.is_kept or jobs[#jobs].state ~= "running" then
    return false
  end
  local is_profiling = jobs[1].option.kind == "mps"
  if is_profiling and not cut_due_s[gpu.number] then
    cut_due_s[gpu.number] = cluster.time_s + profile_s - 1e-6
    cluster:set_timer(profile_s)
  elseif cluster.time_s >= (cut_due_s[gpu.number] or math.huge) then
    cut_due_s[gpu.number] = nil
    recut(cluster, gpu, jobs)
  end
  return not is_profiling and not cluster:gpu(gpu.number).is_kept
end

---@type Policy
return {
  about = "Re-cuts a GPU for the highest sum of speeds whenever a job joins or leaves it",
  params = { profile_s = { default = 30, min = 0.001, help = "The run under MPS before a cut" } },
  score = function(_, option)
    if option.offload_gib > 0 or option.kind == "timeslice" then return nil end
    return option.kind == "full" and 2 or 1
  end,

  max_refusals = 16,

  -- A job starts from the queue only on a GPU of its own. Otherwise it joins one in on_pass.
  place = function(job, options) return options[1].kind == job.options[1].kind and options[1] end,

  on_finish = function(job, cluster)
    refused[job.gpu] = nil
    if job.option.kind == "mig" then cut_due_s[job.gpu] = cluster.time_s end
  end,

  on_pass = function(cluster, params)
    local settled = {}
    for _, number in ipairs(cluster:busy()) do
      local gpu = cluster:gpu(number)
      if tend(cluster, gpu, params.profile_s) then settled[#settled + 1] = gpu end
    end
    local first = cluster:waiting(1)[1]
    if first and first.gpus == 1 then join(cluster, first, settled) end
  end,
}
