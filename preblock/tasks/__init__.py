"""What is learned, and how: Lightning tasks, losses and scikit-learn probes."""
