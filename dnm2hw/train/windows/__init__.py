"""Training on windows of samples: choosing a front end, and making of its features a table for the other stages."""
