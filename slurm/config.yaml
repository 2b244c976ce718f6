# snakemake --profile slurm all
# A site sets only these two, and only where its defaults will not do:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

executor: slurm
jobs: 100
cores: 8 # the most that one submission, a group of short jobs, runs side by side
local-cores: 2
retries: 2 # each with twice the memory and time
rerun-incomplete: true
latency-wait: 60

# squeue needs no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# How many independent chains of jobs share one submission.
group-components:
  prepare: 16
  train: 10
  baselines: 32
  score: 16
  report: 8
  benchmark: 8
  scan: 8
