# Edit this file, or override it: --config trials=2 'datasets=[BeetleFly,MMS]', or --configfile FILE.
# docs/workflow.md describes every key.

# UCR set names, MMS, or a group of sets: paper (these twelve), dev (forty more), archive (all 128).
datasets:
  - BeetleFly
  - BirdChicken
  - Computers
  - Earthquakes
  - MoteStrain
  - PhalangesOutlinesCorrect
  - ProximalPhalanxOutlineCorrect
  - ShapeletSim
  - SonyAIBORobotSurface2
  - SonyAIBORobotSurface1
  - ItalyPowerDemand
  - WormsTwoClass
  - MMS
metrics: [ACF, CID, COR, EUCL]
trials: 5

# Your own series, which join the data sets. For example:
#   files: {THEMIS: {path: windows.csv, label_column: label, events: true}}
# or, for the states of one long recording: {pump: {path: log.csv, states: true}}
# or, for millions of series in many files: {meters: {shards: "data/*.parquet", n_clusters: 8}}
files: {}

mirror: null # a folder to take raw files from, in place of the network
outdir: results
cache: .cache
gpu: false # true trains on GPUs; under Slurm, a partition's name also sends the training there

mms: catalogue # windows around listed events; or injected: simulated pulses in real data
events: null # your own event list, in place of workflow/resources/events.csv
window: {length: 1440, seed: 0} # steps at 16 Hz; the seed draws the injected pulses

normalize: false # multiscale recipe: true removes each series' level and amplitude
paper:
  pretraining: {epochs: 10, rate: 0.01}
  schedule: {rate: 0.1, tolerance: 0.001, max_epochs: 100}
kshape: {max_iter: 100}
bootstrap: {samples: 1000, permutations: 1000}

# The `scan` target: a probe (or all) and a time range in UTC, or a folder of CDF files.
scan: {probe: null, start: null, end: null, folder: null, listed: null, mode: srvy, top: 20}

# The `benchmark` and `speed` targets stop a peer after `cap` seconds on one set.
benchmark: {cap: 120}
speed: {datasets: [paper, dev], repeats: 3, cap: 30, sharded: 10000000} # sharded: the series of speed/shards.csv

sources:
  zenodo: https://zenodo.org
  ucr_fallback: https://timeseriesclassification.com/aeon-toolkit
  sdc: https://lasp.colorado.edu/mms/sdc/public/files/api/v1
  spdf: https://spdf.gsfc.nasa.gov/pub/data/mms
