# cd examples && sparse-robot train relocate --method ./gentle.yaml --out ../runs/gentle
include: forward-backward
parts:
  effort:
    use: gentle:EffortCost
    weight: 0.2
