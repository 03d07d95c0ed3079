_target_: torch.optim.AdamW
_partial_: true
lr: 3.0e-4 # falls along a cosine over trainer.max_epochs
weight_decay: 1.0e-4
