"""What is learned, and how it is scored: one base class, then a file or folder a task."""
