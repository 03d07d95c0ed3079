"""From a checkpoint to ONNX, Core ML and TFLite files."""
