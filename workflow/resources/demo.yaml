# What the `demo` target changes: two real sets that aeon bundles, simulated CDFs, and less work.
datasets: [GunPoint, ItalyPowerDemand, MMS]
metrics: [CID, EUCL]
trials: 2
mms: injected
paper: {schedule: {max_epochs: 10}}
kshape: {max_iter: 3}
bootstrap: {samples: 200, permutations: 200}
