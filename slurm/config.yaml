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

# Short jobs share submissions. Connected jobs of one group form a chain.
groups:
  prepare_ucr: prepare
  prepare_mms: prepare
  prepare_file: prepare
  pretrain: train
  fit_paper: train
  fit_recipe: train
  fit_file: train
  map_paper: train
  map_transient: train
  fit_linkage: baselines
  fit_kshape: baselines
  detect: baselines
  score: score
  compare: report
  plot_benchmark: report
  tabulate_trust: report
  plot_figure3: report
  plot_figure4: report
  report_results: report
  report_clusters: report
  merge_scan: report
  tabulate: report
  plot_speed: report
  benchmark_ours: benchmark
  benchmark_guided: benchmark
  tabulate_guided: report
  benchmark_peers: benchmark
  benchmark_uea: benchmark
  benchmark_simulated: benchmark
  benchmark_states: benchmark
  compare_states: report
  find_states: benchmark
  scan_day: scan

# How many chains share one submission.
group-components:
  prepare: 16
  train: 10
  baselines: 32
  score: 16
  report: 8
  benchmark: 8
  scan: 8
