"""The stages of training. Each is a function of the shared `TrainingRun`, and `pipeline` lists them."""
