"""Networks: front end, encoders and heads."""
