_target_: torch.optim.Adam
_partial_: true
lr: 5.0e-5
