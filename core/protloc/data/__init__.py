"""What flows through protloc: proteins, labels, features, scores and predictions."""
