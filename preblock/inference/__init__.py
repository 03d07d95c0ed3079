"""From an exported model to scores, streams and events, with NumPy and onnxruntime alone."""
