$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's settings. config.yaml holds their defaults.
type: object
additionalProperties: false
properties:
  datasets: &datasets
    description: UCR set names, MMS, or the groups paper, dev and archive.
    type: array
    items: &name
      description: letters, digits, spaces and the signs _ . - + & % ( ), starting with a letter or digit
      type: string
      pattern: '^[^\W_]([\w .+&%()-]*[\w.+&%)-])?$'
      maxLength: 80
  metrics:
    description: The distances that DTC and complete linkage are run with.
    type: array
    minItems: 1
    items: {type: string, enum: [ACF, CID, COR, EUCL]}
  trials: {description: Runs of each method that draws random numbers., type: integer, minimum: 1, maximum: 1000}
  files:
    description: Your own data sets, by name.
    type: object
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        path: &path {description: a path without braces, type: string, pattern: '^[^{}\n]+$'}
        shards: {<<: *path, description: 'a folder, or a pattern such as data/*.parquet, without braces'}
        refit: {description: Any new value fits the shards' model again., type: [string, integer, boolean]}
        n_clusters: {description: By default the number of classes; without labels it is chosen., type: integer, minimum: 2}
        events: {description: Also run the transient recipe and the simple detectors., type: boolean}
        states: {description: Find the states of one long recording in place of clusters., type: boolean}
        n_states: {description: By default it is chosen., type: integer, minimum: 1}
        min_duration: {description: "Of a segment: 90s, 2h or a number of steps.", type: [string, integer]}
        by: {description: What alike means., type: string} # one of dtc.recipes.LIKENESSES
        examples: *path
        layout: {type: string, enum: [wide, columns, long]}
        header: {type: boolean}
        id_column: &columns {type: [string, integer, array], items: {type: [string, integer]}}
        label_column: &column {type: [string, integer]}
        time_column: *columns
        channel_column: *column
        value_columns: *columns
        sheet: *column
        window: {description: "Cut one recording into series: 1d, 90s or a number of steps.", type: [string, integer]}
        hop: {description: From one window's start to the next., type: [string, integer]}
        stretch: {description: Use times only to order the samples., type: boolean}
        zone: {description: The time zone to show and cut times in., type: string}
        decimal: {type: string, enum: [".", ","]}
        date_format: {type: string}
        encoding: {type: string}
  mirror: &optional_path {<<: *path, type: [string, "null"]}
  outdir: *path
  cache: *path
  gpu:
    description: Train on GPUs. A name is that of the Slurm partition that has them.
    type: [boolean, string]
    pattern: '^[\w.,-]+$'
  mms: {description: Where the MMS windows come from., type: string, enum: [catalogue, injected]}
  events: *optional_path
  window:
    description: The MMS windows.
    type: object
    additionalProperties: false
    properties:
      length: {type: integer, minimum: 16, maximum: 100000}
      seed: {type: integer, minimum: 0}
  normalize: {description: Whether the multiscale recipe z-normalises each series., type: boolean}
  paper:
    description: The two phases of the paper's recipe.
    type: object
    additionalProperties: false
    properties:
      pretraining:
        type: object
        additionalProperties: false
        properties:
          epochs: &count {type: integer, minimum: 1, maximum: 100000}
          rate: &positive {type: number, exclusiveMinimum: 0}
      schedule:
        type: object
        additionalProperties: false
        properties:
          rate: *positive
          tolerance: &not_negative {type: number, minimum: 0}
          max_epochs: *count
  kshape:
    description: The k-Shape baseline.
    type: object
    additionalProperties: false
    properties: {max_iter: *count}
  bootstrap:
    description: Resamples behind each interval, and shuffles behind each null.
    type: object
    additionalProperties: false
    properties: {samples: *count, permutations: *count}
  scan:
    description: The search of continuous MMS data; see docs/mms.md.
    type: object
    additionalProperties: false
    properties:
      probe: &optional_text {type: [string, "null"]}
      start: *optional_text
      end: *optional_text
      folder: *optional_path
      listed: *optional_path
      mode: {type: string, enum: [srvy, brst]}
      top: {type: integer, minimum: 1, maximum: 500}
      min_score: *positive
      min_peak_to_peak: *not_negative
      min_duration: &duration {type: [number, string, "null"]}
      max_duration: *duration
  benchmark:
    description: The benchmark target's cap, in seconds, on a peer's run on one set.
    type: object
    additionalProperties: false
    properties: {cap: *positive}
  speed:
    description: The speed target's sets, the repeats of each timing, and its cap on a peer.
    type: object
    additionalProperties: false
    properties: {datasets: *datasets, repeats: *count, cap: *positive, sharded: {type: integer, minimum: 100}}
  sources:
    description: Where raw files are downloaded from, and how patiently; see docs/data.md.
    type: object
    additionalProperties: false
    properties:
      zenodo: &url {type: string}
      ucr_fallback: *url
      sdc: *url
      spdf: *url
      retries: {type: integer, minimum: 0}
      backoff: *not_negative
      connect_timeout: *positive
      read_timeout: *positive
      longest_wait: *not_negative
