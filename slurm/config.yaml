# snakemake --profile slurm all
# A site sets only these two, and only where its defaults will not do:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

__use_yte__: true # values that start with ? are Python
executor: slurm
jobs: 100
cores: 8 # the most that one submission, a group of short jobs, runs side by side
local-cores: 2
retries: 2 # each with twice the memory and time
rerun-incomplete: true
latency-wait: 60

# squeue needs no accounting database, but forgets a job MinJobAge seconds after its end. The
# executor's polls back off to 180 s, and it would wait for ever for a job whose end it missed.
# It also turns to sacct by itself where MinJobAge is 0, which means never.
__definitions__:
  - import subprocess, sys
  - from snakemake_executor_plugin_slurm.job_status_query import get_min_job_age
  - |
    def status_command():
        if (age := get_min_job_age()) is None or age >= 240:
            return "squeue"
        if subprocess.run("sacct --allocations --jobs 1", shell=True, capture_output=True).returncode:
            sys.exit(f"Error: this Slurm has MinJobAge={age} and no working sacct, so the end of a "
                     "job could be missed. It needs accounting, or a MinJobAge of 240 or more.")
        return "sacct"
slurm-status-command: ?status_command()
slurm-init-seconds-before-status-checks: 10

# Short jobs share submissions. Connected jobs of one group form a chain.
groups:
  prepare_ucr: prepare
  prepare_mms: prepare
  prepare_file: prepare
  pretrain: train
  fit_paper: train
  fit_recipe: train
  cluster_file: train
  map_paper: train
  map_transient: train
  fit_linkage: baselines
  fit_kshape: baselines
  detect: baselines
  score: score
  compare: report
  tabulate_trust: report
  plot_figure3: report
  plot_figure4: report
  report_results: report
  merge_scan: report
  tabulate: report
  benchmark_ours: benchmark
  benchmark_guided: benchmark
  tabulate_guided: report
  benchmark_peers: benchmark
  benchmark_field: benchmark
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
