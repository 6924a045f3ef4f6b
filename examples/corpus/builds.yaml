defaults:
  source_dir: corpus.commons/orchard
  output_base: corpus.commons/orchard/apps

builds:
  grower:
    distillations:
      include: [pruning-plan]
    lenses:
      include: [weekend-grower]

  # For commercial use: leaves out the non-commercial pamphlet.
  nursery:
    max_scope: open
    distillations:
      include: [pruning-plan]
